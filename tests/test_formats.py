import csv
import json

import pyarrow.parquet
import pytest

from kampff.cases import read_cases
from tests import tiny

HUMAN, MACHINE = tiny.text(0), tiny.text(1)


def test_a_pair_is_answered_with_the_chance_that_text2_is_human(kampff, tmp_path):
    pairs = [(MACHINE, HUMAN), (HUMAN, MACHINE), (HUMAN, HUMAN), ("", HUMAN), (HUMAN, None)]
    records = [{"id": at, "text1": one, "text2": other} for at, (one, other) in enumerate(pairs)]
    result = kampff("predict", tiny.write_jsonl(tmp_path / "pairs.jsonl", records))
    chances = [json.loads(line)["is_human"] for line in result.stdout.splitlines()]
    assert chances[0] == pytest.approx(1 - chances[1])
    assert chances[0] > chances[3] > chances[2] == 0.5 == chances[4]
    assert 'pairs.jsonl:5: "text2" must be a string' in result.stderr


def test_coling_gets_hard_labels_and_an_abstention_accuses_nobody(kampff, tmp_path):
    records = [{"id": at, "text": text} for at, text in enumerate([HUMAN, MACHINE, ""])]
    source = tiny.write_jsonl(tmp_path / "in.jsonl", records)
    lines = kampff("predict", source, "--format", "coling").stdout.splitlines()
    assert lines == ['{"id": 0, "label": 0}', '{"id": 1, "label": 1}', '{"id": 2, "label": 0}']


@pytest.mark.parametrize("texts", [[], [HUMAN, f'{MACHINE},\r\n"the"']], ids=len)
def test_raid_gets_a_list_of_unrounded_scores_from_its_csv(kampff, detector, tmp_path, texts):
    with (tmp_path / "test.csv").open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file).writerows([("id", "generation"), *enumerate(texts)])
    assert kampff("predict", tmp_path / "test.csv", tmp_path, "--format", "raid").exit_code == 0
    assert json.loads((tmp_path / "predictions.json").read_text()) == [
        {"id": str(at), "score": score} for at, score in enumerate(detector.score(texts))
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"b,one,too many", "its number of columns"),
        (b"b", "its number of columns"),
        (b"b,caf\xe9", "not UTF-8"),
        (b'b,"half"quoted', "broken CSV"),
    ],
)
def test_a_bad_csv_row_spoils_no_other(tmp_path, row, cause):
    (tmp_path / "in.csv").write_bytes(b'id,text\na,"two\nlines"\n' + row + b"\nc,last\n")
    first, bad, last = read_cases([tmp_path / "in.csv"])
    assert (first.text, last.text) == ("two\nlines", "last")
    assert bad.place.endswith("in.csv:4")
    assert cause in bad.fault


def test_csv_may_have_a_loose_header_and_empty_rows(tmp_path):
    (tmp_path / "in.csv").write_text('\nID , Text\n,\na, "one, two"\n  \n')
    (case,) = read_cases([tmp_path / "in.csv"])
    assert (case.id, case.text, case.fault) == ('"a"', "one, two", None)


def test_csv_with_another_separator_is_named(kampff, tmp_path):
    (tmp_path / "in.csv").write_text("id;text\na;one, two\n")
    assert "commas must separate the columns" in kampff("predict", tmp_path / "in.csv").stderr


def test_parquet_is_read_like_jsonl(kampff, tmp_path):
    records = [{"id": at, "text": text, "url": "u"} for at, text in enumerate([HUMAN, None])]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), tmp_path / "a.parquet")
    (tmp_path / "b.parquet").write_text("not Parquet")
    result = kampff("predict", tmp_path)
    assert result.stdout == kampff("predict", tiny.write_jsonl(tmp_path / "j", records)).stdout
    assert 'a.parquet: row 2: "text" must be a string' in result.stderr
    assert "b.parquet: Parquet magic bytes" in result.stderr
