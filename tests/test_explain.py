import json
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kampff.explain.disguises import find_disguises
from kampff.explain.explainer import verdict_for
from kampff.explain.passages import SWITCH_CHANCE, cut_passages, in_context
from kampff.text.reading import Reading
from tests import tiny
from tests.test_reading import GERMAN


def sentences(label, count):
    return "".join(f"“{tiny.text(label, at, words=16)}.”\r\n" for at in range(count))


@pytest.fixture
def explain(kampff, tmp_path):
    def explain(*texts):
        records = [{"id": at, "text": text} for at, text in enumerate(texts)]
        result = kampff("explain", tiny.write_jsonl(tmp_path / "in.jsonl", records), "--json")
        return result.exit_code, json.loads(result.stdout)

    return explain


def test_the_machine_part_is_found_by_offsets_into_the_original(explain):
    human, machine = "😀 " + sentences(0, 4), sentences(1, 3)
    _, report = explain(human + machine + human)
    (text,) = report["texts"]
    shaded = [text["text"][p["start"] : p["end"]] for p in text["passages"] if p["score"] > 0.5]
    assert "".join(shaded) == machine


def test_each_text_gets_its_score_a_verdict_and_the_votes(explain, detector):
    texts = [tiny.text(0), tiny.text(1), "one", GERMAN]
    code, report = explain(*texts, None)
    human, machine, *_ = found = report["texts"]
    assert [text["score"] for text in found[:4]] == pytest.approx(detector.score(texts), abs=1e-5)
    assert [text["verdict"] for text in found] == [
        "likely human-written",
        "likely machine-written",
        "too short",
        "unknown language",
        "could not be read",
    ]
    assert list(machine["votes"]) == [spec.name for spec in detector.bundle.manifest.members]
    assert all(machine["votes"][name] > vote for name, vote in human["votes"].items())
    assert machine["humans_as_high"] == 0 < human["humans_as_high"] <= report["held_out_humans"]
    assert (code, len(report["faults"])) == (1, 1)


@pytest.mark.parametrize("score", [0.3, 0.5001, 0.7])
def test_a_middling_score_is_not_sure(score):
    assert verdict_for(score) == "not sure"


def test_disguised_characters_are_located():
    found = find_disguises("a cаt\u200b sаt\nна диване")
    assert [(each.code_point, each.read_as, each.offsets) for each in found] == [
        ("U+0430", "a", [3, 8]),
        ("U+200B", "", [5]),
    ]


@given(st.lists(st.sampled_from(["word ", "end. ", "\n\n", "- ", "\u00a0"]), max_size=300))
def test_passages_tile_the_text_and_are_long_enough(pieces):
    text, reading = "".join(pieces), Reading(min_words=5, window_words=20)
    passages = [text[start:end] for start, end in cut_passages(text, reading)]
    assert "".join(passages) == text
    assert len(passages) == 1 or all(map(reading.windows, passages))


@given(st.lists(st.floats(0.01, 0.99), min_size=1, max_size=5))
def test_context_is_the_sum_over_all_sequences_of_authors(scores):
    paths = np.array(list(product([0, 1], repeat=len(scores))))
    chances = np.where(paths, scores, 1 - np.array(scores)).prod(axis=1)
    chances *= np.where(np.diff(paths), SWITCH_CHANCE, 1 - SWITCH_CHANCE).prod(axis=1)
    assert in_context(np.array(scores)) == pytest.approx(chances @ paths / chances.sum())


def test_the_report_never_replaces_the_input(kampff, tmp_path):
    source = tmp_path / "essay.txt"
    source.write_text("mine")
    assert kampff("explain", tmp_path, "--output", source).exit_code == 2
    assert source.read_text() == "mine"
