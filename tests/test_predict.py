import errno
import gzip
import json
import os
import signal
import subprocess
import sys

import pytest
from tira.check_format import _fmt, check_format

from kampff import Detector
from kampff.detector import TEXTS_AT_ONCE
from kampff.journal import JOURNAL, open_journal
from tests import tiny
from tests.conftest import ROOT
from tests.test_bundle import edit_manifest

IDS = ["a", 7, "7", 2.5, 10**30, '"é\ud800\n']
RECORDS = [{"id": id_, "text": tiny.text(at % 2, at), "extra": [1]} for at, id_ in enumerate(IDS)]
MANY = [{"id": at, "text": tiny.text(at % 2, at, words=20)} for at in range(3 * TEXTS_AT_ONCE)]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "new" / "out"


@pytest.fixture
def dataset(tmp_path):
    return tiny.write_jsonl(tmp_path / "in" / "dataset.jsonl", RECORDS)


@pytest.fixture
def scored(monkeypatch):
    """Every text that reaches the detector."""
    texts, score = [], Detector.score
    monkeypatch.setattr(Detector, "score", lambda self, new: texts.extend(new) or score(self, new))
    return texts


def answers(out):
    return [(row["id"], row["label"]) for row in tiny.read_jsonl(out / "predictions.jsonl")]


def expected(detector, records):
    scores = detector.score([record["text"] for record in records])
    return [(r["id"], pytest.approx(s, abs=1e-5)) for r, s in zip(records, scores, strict=True)]


def interrupt_after_one_batch(kampff, *words):
    score, calls = Detector.score, []

    def interrupted(self, texts):
        if calls:
            raise KeyboardInterrupt
        calls.append(texts)
        return score(self, texts)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Detector, "score", interrupted)
        assert kampff("predict", *words).exit_code != 0


def test_answers_keep_their_order_and_the_type_of_their_ids(kampff, detector, dataset, out):
    assert kampff("predict", dataset, out).exit_code == 0
    assert answers(out) == expected(detector, RECORDS)
    assert [type(id_) for id_, _ in answers(out)] == list(map(type, IDS))
    assert [file.name for file in out.iterdir()] == ["predictions.jsonl"]


def test_tira_accepts_the_output_of_a_run_by_variables(kampff, dataset, out):
    assert kampff("predict", inputDataset=dataset.parent, outputDir=out).exit_code == 0
    rules = {"required_fields": ["id", "label"], "minimum_lines": 3}
    assert check_format(out, "*.jsonl", rules)[0] == _fmt.OK


def test_a_folder_is_read_by_name_without_its_other_files(kampff, detector, tmp_path):
    folder = tmp_path / "both"
    tiny.write_jsonl(folder / "a.jsonl", RECORDS[:2])
    last = tiny.write_jsonl(tmp_path / "plain", RECORDS[2:]).read_bytes()
    (folder / "b.JSONL.gz").write_bytes(gzip.compress(last))
    for name in ["._a.jsonl", "a-truth.jsonl", "truth.jsonl", "predictions.jsonl", "notes.txt"]:
        (folder / name).write_text("not to be read")
    assert kampff("predict", folder, folder).exit_code == 0
    assert answers(folder) == expected(detector, RECORDS)
    assert tiny.read_jsonl(folder / "a.jsonl") == RECORDS[:2]


def test_the_input_is_never_overwritten(kampff, out):
    source = tiny.write_jsonl(out / "predictions.jsonl", RECORDS)
    result = kampff("predict", source, out)
    assert (result.exit_code, tiny.read_jsonl(source)) == (2, RECORDS)
    assert "is the input too" in result.stderr


@pytest.mark.parametrize(("name", "cause"), [("gone", "no such file"), ("", "holds no .jsonl")])
def test_missing_input_is_named(kampff, tmp_path, out, name, cause):
    result = kampff("predict", tmp_path / name, out)
    assert result.exit_code == 2
    assert f"{tmp_path / name}: " in result.stderr
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("line", "cause", "answer"),
    [
        (b'{"id": "x", "text": "cut off', "broken JSON", []),
        (b'{"id": "x", "body": "b"}', 'no "text" field among ["id", "body"]', [("x", 0.5)]),
        (b'{"id": "x", "text": null}', '"text" must be a string', [("x", 0.5)]),
        (b'{"id": "x", "text": "caf\xe9"}', "not UTF-8", [("x", 0.5)]),
        (b'{"text": "t"}', 'no "id" field', []),
        (b'{"id": true, "text": "t"}', '"id" must be a string or a number', []),
        (b'{"id": NaN, "text": "t"}', '"id" must be a string or a number', []),
        (b'{"id": "a", "text": "again"}', 'duplicate id "a", first seen at', []),
    ],
)
def test_a_bad_record_costs_no_other_its_answer(
    kampff, detector, dataset, out, line, cause, answer
):
    first, *rest = dataset.read_bytes().splitlines()
    dataset.write_bytes(b"\n".join([first, line, *rest]))
    result = kampff("predict", dataset, out)
    good = expected(detector, RECORDS)
    assert result.exit_code == 1
    assert f"{dataset}:2: {cause}" in result.stderr
    assert answers(out) == good[:1] + answer + good[1:]


def test_an_id_without_a_text_does_not_hide_the_text_that_comes_later(
    kampff, detector, dataset, out
):
    tiny.write_jsonl(dataset.with_name("a-labels.jsonl"), [{"id": "a", "label": 1}])
    assert kampff("predict", dataset.parent, out).exit_code == 1
    assert answers(out) == expected(detector, RECORDS)


def test_an_unreadable_file_costs_no_other_its_answers(kampff, detector, dataset, out):
    dataset.with_name("a.jsonl.gz").write_text("plain")
    result = kampff("predict", dataset.parent, out)
    assert (result.exit_code, answers(out)) == (1, expected(detector, RECORDS))
    assert "a.jsonl.gz: Not a gzipped file" in result.stderr


def test_a_crash_on_one_text_costs_no_other_its_answer(kampff, detector, dataset, out, monkeypatch):
    good, score = expected(detector, RECORDS), Detector.score
    monkeypatch.setattr(
        Detector,
        "score",
        lambda self, new: 1 / 0 if RECORDS[0]["text"] in new else score(self, new),
    )
    result = kampff("predict", dataset, out)
    assert (result.exit_code, answers(out)) == (1, [("a", 0.5), *good[1:]])
    assert f"{dataset}:1: could not be scored: ZeroDivisionError" in result.stderr


def test_empty_texts_and_files_are_not_errors(kampff, tmp_path, out):
    tiny.write_jsonl(tmp_path / "a.jsonl", [])
    tiny.write_jsonl(tmp_path / "b.jsonl", [{"id": 1, "text": ""}])
    assert kampff("predict", tmp_path, out).exit_code == 0
    assert answers(out) == [(1, 0.5)]


def test_a_killed_run_leaves_no_answers_and_the_next_carries_on(
    kampff, detector, bundle_dir, dataset, out, scored
):
    tiny.write_jsonl(out / "predictions.jsonl", [{"id": "from an older run", "label": 1}])
    lines = [json.dumps(record) for record in MANY]
    command = [sys.executable, ROOT / "predict.py", "/dev/stdin", out, "--models", bundle_dir]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        # The broken line's report shows that the batch before it is finished.
        print(*lines[:TEXTS_AT_ONCE], "broken", sep="\n", file=run.stdin, flush=True)
        assert any("broken JSON" in line for line in run.stderr)
        run.send_signal(signal.SIGKILL)
    assert not list(out.glob("*.jsonl"))
    assert kampff("predict", tiny.write_jsonl(dataset, MANY), out).exit_code == 0
    assert scored == [record["text"] for record in MANY[TEXTS_AT_ONCE:]]
    assert answers(out) == expected(detector, MANY)


def test_carrying_on_takes_nothing_from_another_input(kampff, detector, dataset, out):
    interrupt_after_one_batch(kampff, tiny.write_jsonl(dataset, MANY), out)
    other = [{"id": 0, "text": tiny.text(1)}]
    kampff("predict", tiny.write_jsonl(dataset, other), out)
    assert answers(out) == expected(detector, other)


def test_carrying_on_takes_nothing_from_another_bundle(kampff, bundle_copy, dataset, out):
    interrupt_after_one_batch(kampff, tiny.write_jsonl(dataset, MANY), out)
    edit_manifest(bundle_copy, lambda manifest: manifest["calibration"].update(intercept=3))
    kampff("predict", dataset, out, "--models", bundle_copy)
    assert answers(out) == expected(Detector.load(bundle_copy), MANY)


def test_a_full_disk_leaves_no_half_file_and_loses_no_work(kampff, dataset, out, scored):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", full)
        result = kampff("predict", dataset, out)
    assert result.exit_code == 2
    assert "predictions.jsonl: No space left" in result.stderr
    assert [file.name for file in out.iterdir()] == [JOURNAL]
    assert kampff("predict", dataset, out).exit_code == 0
    assert len(scored) == len(answers(out)) == len(RECORDS)


def test_two_runs_cannot_share_a_folder(kampff, dataset, tmp_path):
    with open_journal(tmp_path, "the first run"):
        result = kampff("predict", dataset, tmp_path)
    assert result.exit_code == 2
    assert "another run is writing" in result.stderr


def test_a_folder_of_plain_texts_is_answered_by_file_name(kampff, detector, tmp_path):
    texts = [{"id": "a.txt", "text": tiny.text(0)}, {"id": "b c.MD", "text": tiny.text(1)}]
    for record in texts:
        (tmp_path / record["id"]).write_text(record["text"], encoding="utf-8-sig")
    (tmp_path / "c.txt").write_text("café", encoding="cp1252")
    tiny.write_jsonl(tmp_path / "d.txt", RECORDS)
    for _ in range(2):  # the second run finds the first one's answers in the folder
        result = kampff("predict", tmp_path, tmp_path)
        assert answers(tmp_path) == [*expected(detector, texts), ("c.txt", 0.5), ("d.txt", 0.5)]
    assert "c.txt: not UTF-8" in result.stderr
    assert "d.txt: this is JSONL" in result.stderr


def test_a_piped_text_is_answered_on_standard_output(detector, bundle_dir):
    command = [sys.executable, "-m", "kampff", "predict", "-", "--models", bundle_dir]
    run = subprocess.run(command, input=tiny.text(1), capture_output=True, text=True, cwd=ROOT)
    score = pytest.approx(detector.score([tiny.text(1)])[0], abs=1e-4)
    assert (json.loads(run.stdout), run.stderr) == ({"id": "stdin", "label": score}, "")
