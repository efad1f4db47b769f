import numpy as np
import pytest

from kampff import Detector
from kampff.bundle import MODEL_CARD
from kampff.calibration import guarantee, to_scores
from kampff.manifest import Calibration
from tests import tiny


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def write_texts(folder, texts, **fields):
    return tiny.write_jsonl(folder / "in.jsonl", [{"text": text, **fields} for text in texts])


def test_the_guarantee_holds_as_often_as_it_promises():
    rng, start = np.random.default_rng(0), Calibration(slope=2, intercept=0)
    # Margins are uniform on [0, 1], so a line's true rate is known.
    lines = [guarantee(start, rng.random(200), np.ones(200), 0.05, 0.9) for _ in range(600)]
    rates = np.array([1 + line.intercept / line.slope for line in lines])
    assert 0.02 < (rates > 0.05).mean() <= 0.1


def test_with_the_fewest_texts_none_of_them_is_flagged():
    margins, words = np.linspace(-1, 3, 299), np.ones(299)
    line = guarantee(Calibration(slope=2, intercept=0), margins, words, 0.01, 0.95)
    assert 0.499 < to_scores(margins, words, line).max() < 0.5


def test_calibrate_spares_writers_that_the_bundle_accused(kampff, detector, bundle_dir, tmp_path):
    before = contents(bundle_dir)
    known, others = ([tiny.text(1, at + first) for at in range(150)] for first in (0, 500))
    result = kampff(
        "calibrate", write_texts(tmp_path, known), "--fpr", 0.1, "--out", tmp_path / "b"
    )
    assert result.exit_code == 0
    assert min(detector.score(others)) > 0.5
    assert 0 < np.mean(np.array(Detector.load(tmp_path / "b").score(others)) > 0.5) <= 0.1
    assert "150 human texts" in (tmp_path / "b" / MODEL_CARD).read_text()
    assert contents(bundle_dir) == before


@pytest.mark.parametrize(
    "texts", [[tiny.text(0)] * 400, [tiny.text(0), *map(str, range(400))]], ids=["copies", "short"]
)
def test_calibrate_says_how_many_texts_it_needs(kampff, tmp_path, texts):
    result = kampff("calibrate", write_texts(tmp_path, texts), "--out", tmp_path / "b")
    assert result.exit_code == 2
    assert "takes 299 different human texts" in result.stderr
    assert "there are 1\n" in result.stderr


def test_adapt_learns_the_users_labels(kampff, bundle_dir, tmp_path):
    before = contents(bundle_dir)
    opposite = [{"text": tiny.text(at % 2, at), "label": 1 - at % 2} for at in range(60)]
    source = tiny.write_jsonl(tmp_path / "in.jsonl", [{"text": "short", "label": 0}, *opposite])
    result = kampff("adapt", source, "--out", tmp_path / "b")
    assert "| before | 0.000 |" in result.stdout
    assert "| after, cross-validated | 1.000 |" in result.stdout
    first, second = Detector.load(tmp_path / "b").score([tiny.text(0, 99), tiny.text(1, 99)])
    assert first > 0.5 > second
    assert contents(bundle_dir) == before


@pytest.mark.parametrize(
    ("command", "fields", "cause"),
    [
        ("calibrate", {"label": 1}, 'in.jsonl:1: "label" must be 0 or absent'),
        ("adapt", {}, 'in.jsonl:1: "label" must be 0 (human) or 1'),
        ("adapt", {"label": 0}, "there are 1 human and 0 machine"),
        ("adapt", {"text": None}, 'in.jsonl:1: "text" must be a string'),
    ],
)
def test_unfit_texts_are_refused(kampff, tmp_path, command, fields, cause):
    source = tiny.write_jsonl(tmp_path / "in.jsonl", [{"text": tiny.text(0), **fields}])
    result = kampff(command, source, "--out", tmp_path / "b")
    assert result.exit_code == 2
    assert cause in result.stderr


@pytest.mark.parametrize("command", ["calibrate", "adapt"])
def test_the_starting_bundle_is_never_the_output(kampff, bundle_copy, corpus_file, command):
    result = kampff(
        command, corpus_file, "--models", bundle_copy, "--out", bundle_copy / "members/.."
    )
    assert result.exit_code == 2
    assert "is the bundle to start from" in result.stderr
