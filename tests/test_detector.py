import random

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from kampff import Detector
from kampff.calibration import to_scores
from kampff.members import all_logits, load_member
from kampff.meta import fit_meta_model
from tests import tiny
from tests.test_reading import GERMAN

LABELS = [index % 2 for index in range(40)]
TEXTS = [tiny.text(label, seed, words=20 + 3 * seed) for seed, label in enumerate(LABELS)]


def test_a_tiny_ensemble_learns_the_task(detector):
    assert [int(score > 0.5) for score in detector.score(TEXTS)] == LABELS


def test_scores_are_continuous_not_counts_of_votes(detector):
    assert len(set(detector.score(TEXTS))) == len(TEXTS)


def test_for_each_member_higher_means_machine(detector):
    assert min(roc_auc_score(LABELS, column) for column in detector.weigh(TEXTS).logits.T) > 0.9


def test_a_saved_bundle_gives_the_scores_that_it_gave_before_saving(trained, detector):
    ensemble, _ = trained
    windows = [ensemble.reading.windows(text) for text in TEXTS]
    members = [load_member(*member, "cpu", fast=True) for member in ensemble.members.items()]
    logits = all_logits(members, windows)
    margins = fit_meta_model(ensemble.table, ensemble.meta_spec).margins(logits)
    words = np.array([len(" ".join(text).split()) for text in windows])
    before = to_scores(margins, words, ensemble.calibration)
    assert detector.score(TEXTS) == pytest.approx(before, abs=1e-6)


@pytest.mark.parametrize("text", ["", " \n\t", "one", "x" * 20_000, "\0" * 99, GERMAN], ids=len)
def test_what_cannot_be_judged_gets_exactly_a_half(detector, text):
    assert detector.score([text]) == [0.5]


@pytest.mark.parametrize(
    "oddity",
    [
        "x" * 20_000,
        "\ud800",
        "\0",
        "\u2028",
        "[SEP] [PAD] <s>",
        "a,1" * 13,
        "e" + "\u0301\u0323" * 9999,
    ],
    ids=len,
)
def test_odd_text_is_still_judged(detector, oddity):
    (score,) = detector.score([f"{tiny.text(1)} {oddity} {tiny.text(1)}"])
    assert 0.5 < score <= 1


def test_a_window_of_more_tokens_than_the_model_takes_is_cut(detector):
    assert np.isfinite(all_logits(detector.panel.members.values(), [["the, " * 600]])).all()


def test_a_whole_book_is_judged(detector):
    assert detector.score([tiny.text(0, words=300_000)])[0] < 0.5


def test_exact_reads_the_windows_that_the_default_passes_over(bundle_dir, detector):
    exact = Detector.load(bundle_dir, device="cpu", exact=True)
    body = tiny.text(0, words=270)
    texts = [f"{tiny.text(label, words=30)} {body}" for label in (0, 1)]
    assert np.diff(detector.score(texts)) == pytest.approx(0, abs=1e-6)
    assert np.diff(exact.score(texts)) > 1e-3
    assert exact.bundle.fingerprint(True) != detector.bundle.fingerprint(False)


@pytest.mark.parametrize(("seed", "has_bf16"), [(0, False), (1, False), (2, True)])
def test_a_score_depends_on_no_other_text(bundle_dir, set_bf16, seed, has_bf16):
    set_bf16(has_bf16)
    detector = Detector.load(bundle_dir, device="cpu")
    texts = [*TEXTS, "", GERMAN, tiny.text(1, words=5000)]
    random.Random(seed).shuffle(texts)
    alone = [detector.score([text])[0] for text in texts]
    assert detector.score(iter(texts)) == pytest.approx(alone, abs=1e-5)


def test_a_bare_string_is_not_scored_letter_by_letter(detector):
    with pytest.raises(TypeError, match="list of texts"):
        detector.score("one text")
