import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kampff.errors import InputError
from kampff.text.reading import Reading
from tests import tiny
from train.augment import augment
from train.corpus import Row, read_corpus
from train.recipe import Augmentation, Curation, HeldOut, Sampling
from train.sampling import CropSampler, balance
from train.splits import draw_held_out, split_rows

READING = Reading(min_words=3)


@pytest.fixture
def read(tmp_path):
    def read(records, **curation):
        path = tiny.write_jsonl(tmp_path / "corpus.jsonl", records)
        return read_corpus(path, Curation(**curation), READING)

    return read


def rows_of(count, label, genre="news", source="paper", words=60):
    text = tiny.text(label, words=words)
    return [Row(text, words, label, source, genre, f"{source}{at}") for at in range(count)]


def test_pan_and_coling_records_are_read(read):
    pan = {"id": "a", "text": "one “two” three", "label": 0, "model": "human", "genre": "essays"}
    coling = {"id": 1, "text": "a b c", "label": 1, "source": "m4", "sub_source": "arxiv"}
    rows = read([pan, coling, pan])
    assert [(row.text, row.label, row.genre) for row in rows[:2]] == [
        ("one two three", 0, "essays"),
        ("a b c", 1, "arxiv"),
    ]
    assert rows[0].group == rows[2].group != rows[1].group


def test_curation(read):
    rows = read(
        [
            {"text": "from an old model", "label": 1, "model": "gpt2"},
            {"text": "Sure: human start then the rest", "label": 1, "source": "s", "genre": "qa"},
            {"text": "too short", "label": 0},
        ],
        drop={"model": ["gpt2"]},
        cut_openings=["Sure:"],
        skip_words={"s": 2},
        merge_genres={"qa": "essay"},
    )
    assert [(row.text, row.genre) for row in rows] == [("then the rest", "essay")]


@pytest.mark.parametrize(
    ("record", "cause"),
    [({"text": "t", "label": 2}, '"label" must be'), ({"label": 1}, '"text"'), ([], "not a JSON")],
)
def test_a_bad_record_is_named(read, record, cause):
    with pytest.raises(InputError, match=f"corpus.jsonl:2: {cause}"):
        read([{"text": "a b c", "label": 0}, record])


@pytest.mark.parametrize("seed", range(5))
def test_a_fifth_of_the_groups_is_held_out(read, seed):
    split = split_rows(read(tiny.corpus(100)), None, (), seed)
    assert (len(split.training), len(split.validation)) == (80, 20)
    assert not {row.group for row in split.training} & {row.group for row in split.validation}


def test_no_source_or_group_that_judges_also_trains(read):
    rows = read(tiny.corpus(100))
    split = split_rows(rows, rows[:11], ["source-3"], 0)
    assert {row.source for row in split.unseen} == {"source-3"}
    assert {row.source for row in split.training} == {"source-0", "source-1", "source-2"}
    assert not {row.group for row in split.training} & {row.group for row in rows[:11]}


def test_one_class_is_not_enough():
    with pytest.raises(InputError, match="40 human and 0 machine texts are left to train on"):
        split_rows(rows_of(50, 0), None, (), 0)


def test_held_out_texts_are_spread_over_classes_and_sources():
    train = [row for label in (0, 1) for row in rows_of(9, label, source="seen")]
    train += rows_of(500, 0, source="big") + rows_of(20, 0, source="small")
    val = rows_of(50, 0, source="val") + rows_of(50, 1, source="val")
    split = split_rows(train, val, ["big", "small"], 0)
    texts = draw_held_out(split, HeldOut(texts=40, unseen_share=0.5), READING, 0)
    drawn = Counter((text.source, text.label) for text in texts)
    assert drawn == {("big", 0): 5, ("small", 0): 5, ("val", 0): 10, ("val", 1): 20}


@given(st.lists(st.integers(1, 40), min_size=5, max_size=5))
def test_no_genre_predicts_the_class(sizes):
    cells = [
        (0, "news", "a"),
        (0, "news", "b"),
        (1, "news", "a"),
        (0, "poem", "c"),
        (1, "poem", "d"),
    ]
    rows = [row for size, cell in zip(sizes, cells, strict=True) for row in rows_of(size, *cell)]
    totals = Counter()
    for row, weight in zip(rows, balance(rows, Sampling(source_weights={"b": 3})), strict=True):
        totals[row.genre, row.label] += weight
    assert totals["news", 0] == pytest.approx(totals["news", 1])
    assert totals["poem", 0] == pytest.approx(totals["poem", 1])


def test_a_batch_is_balanced_of_one_length_and_repeatable():
    sampler = CropSampler(rows_of(3, 0, words=900) + rows_of(90, 1), Sampling(crop_words=(20, 50)))
    crops, labels = sampler.batch(8, "seed")
    assert (sum(labels), len({len(crop.split()) for crop in crops})) == (4, 1)
    assert sampler.batch(8, "seed") == (crops, labels) != sampler.batch(8, "other")


@pytest.mark.parametrize("change", list(Augmentation.model_fields))
def test_each_augmentation_changes_the_text_but_not_its_length(change):
    text = " ".join(f"Sentence number {number}, written plainly." for number in range(60))
    changed = augment(text, Augmentation(**{change: 1}), random.Random(0))
    assert changed != text == augment(text, Augmentation(), random.Random(0))
    assert len(changed.split()) == len(text.split())
