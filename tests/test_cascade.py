import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kampff import Detector
from kampff.calibration import to_scores
from kampff.cascade import accusing_margins, fit_stage, guess_margins, is_settled
from kampff.errors import BundleError
from kampff.manifest import Calibration, StageSpec
from tests import tiny
from tests.test_bundle import edit_manifest

STAGES = [{"members": ["full", "ngrams"], "windows": 1}, {"members": ["adapted"], "windows": 2}]
CLEAR = [tiny.text(seed % 2, seed, words=90) for seed in range(10)]
# From human to machine, word by word, so that some lie on the line.
MIXED = [
    " ".join(tiny.text(int(at % 30 < share), at, words=1) for at in range(90))
    for share in range(31)
]


@pytest.fixture(scope="module")
def staged_dir(train_with):
    return train_with(cascade=STAGES)[1]


@pytest.fixture
def staged(staged_dir):
    return Detector.load(staged_dir, device="cpu")


def watch(detector):
    """The windows that each member reads from now on."""
    read = {spec.name: [] for spec in detector.panel.members}
    for spec, member in detector.panel.members.items():

        def logits(windows, log=read[spec.name], original=member.logits):
            log.extend(windows)
            return original(windows)

        member.logits = logits
    return read


def noisy_stage(seed, risk=0.05):
    rng = np.random.default_rng(seed)
    margins = rng.normal(0, 3, 400)
    logits = margins[:, None] + rng.normal(size=(400, 2))
    spec = StageSpec(members=("a", "b"), windows=1, risk=risk)
    return fit_stage(spec, logits, margins), logits, margins


def test_clear_texts_are_answered_by_the_first_stage_alone(staged, detector):
    read = watch(staged)
    assert staged.score(CLEAR) == pytest.approx(detector.score(CLEAR), abs=0.1)
    counts = {name: len(windows) for name, windows in read.items()}
    assert counts == {"full": 10, "ngrams": 30, "adapted": 0, "modern": 0}


def test_undecided_texts_reach_every_member_and_no_window_is_read_twice(train_with, detector):
    folder = train_with(cascade=STAGES)[1]
    edit_manifest(folder, lambda m: [s.update(too_low=99, too_high=99) for s in m["cascade"]])
    unsure = Detector.load(folder, device="cpu")
    read = watch(unsure)
    assert unsure.score(CLEAR) == pytest.approx(detector.score(CLEAR), abs=1e-5)
    assert {len(windows) for windows in read.values()} == {30}


def test_exact_takes_no_short_cut(staged_dir, bundle_dir):
    staged, plain = (Detector.load(at, device="cpu", exact=True) for at in (staged_dir, bundle_dir))
    assert staged.score(MIXED) == plain.score(MIXED)


def test_a_score_depends_on_no_other_text_whatever_its_stage(staged):
    texts = [*MIXED, "", *CLEAR]
    assert staged.score(texts) == pytest.approx([staged.score([t])[0] for t in texts], abs=1e-5)


@given(st.integers(0, 1000), st.floats(-5, 5))
def test_wherever_the_line_is_a_stage_overturns_no_more_than_its_risk(seed, intercept):
    stage, logits, margins = noisy_stage(seed)
    line, words = Calibration(slope=2, intercept=intercept), np.ones(400)
    guesses = guess_margins(stage, logits)
    settled = is_settled(stage, guesses, words, line)
    early, whole = (to_scores(each, words, line) > 0.5 for each in (guesses, margins))
    assert settled.mean() > 0.5
    assert (settled & early & ~whole).mean() <= stage.risk >= (settled & ~early & whole).mean()


@given(st.integers(0, 1000), st.floats(-5, 5))
def test_no_stage_flags_a_text_whose_accusing_margin_is_below_the_line(seed, intercept):
    stage, logits, margins = noisy_stage(seed, risk=0.4)
    line, words = Calibration(slope=2, intercept=intercept), np.ones(400)
    guesses = guess_margins(stage, logits)
    answered = np.where(is_settled(stage, guesses, words, line), guesses, margins)
    spared = to_scores(accusing_margins([stage], [logits], margins), words, line) < 0.5
    assert spared.any()
    assert to_scores(answered, words, line)[spared].max() < 0.5


def test_after_calibrate_no_stage_flags_more_than_promised(kampff, staged_dir, tmp_path):
    known = [tiny.text(1, seed) for seed in range(59)]
    source = tiny.write_jsonl(tmp_path / "in.jsonl", [{"text": text} for text in known])
    kampff("calibrate", source, "--fpr", 0.05, "--models", staged_dir, "--out", tmp_path / "b")
    calibrated = Detector.load(tmp_path / "b")
    assert len(calibrated.bundle.manifest.cascade) == 2
    assert max(calibrated.score(known)) < 0.5


def test_adapt_fits_the_stages_anew(kampff, staged_dir, tmp_path):
    opposite = [{"text": tiny.text(at % 2, at), "label": 1 - at % 2} for at in range(60)]
    source = tiny.write_jsonl(tmp_path / "in.jsonl", opposite)
    kampff("adapt", source, "--models", staged_dir, "--out", tmp_path / "b")
    adapted = Detector.load(tmp_path / "b")
    read = watch(adapted)
    first, second = adapted.score(CLEAR[:2])
    assert first > 0.5 > second
    assert not read["modern"]


def test_a_stage_of_a_member_that_was_not_kept_is_left_out(train_with, caplog):
    ensemble, _ = train_with(cascade=[{"members": ["untrained"], "windows": 1}, STAGES[1]])
    assert [stage.members for stage in ensemble.cascade] == [("adapted",)]
    assert "untrained was not kept" in caplog.text


def test_a_stage_that_names_a_stranger_is_refused(train_with):
    folder = train_with(cascade=STAGES)[1]
    edit_manifest(folder, lambda manifest: manifest["cascade"][1].update(members=["nobody"]))
    with pytest.raises(BundleError, match=r"stage \['nobody'\] does not fit"):
        Detector.load(folder)
