import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from kampff.calibration import fit_calibration, to_scores
from kampff.manifest import Calibration, CalibrationSpec, MetaSpec
from kampff.meta import MetaTable, fit_meta_model, held_out_margins


def table_of(rows, seed=0):
    """The first member's logit is the true log-odds, and the second is noise."""
    rng = np.random.default_rng(seed)
    labels = np.arange(rows) % 2
    logits = np.column_stack([rng.normal(4 * labels - 2, 2), rng.normal(size=rows)])
    return MetaTable(logits, labels, rng.integers(40, 400, rows))


def test_scores_come_close_to_the_true_probabilities():
    table, spec, fresh = table_of(1500), MetaSpec(estimators=3), table_of(500, seed=1)
    calibration = fit_calibration(held_out_margins(table, spec), table, CalibrationSpec())
    margins = fit_meta_model(table, spec).margins(fresh.logits)
    errors = to_scores(margins, fresh.words, calibration) - expit(fresh.logits[:, 0])
    assert np.abs(errors).mean() < 0.03


@given(st.integers(0, 1000), st.floats(0, 0.3))
def test_the_line_flags_no_more_humans_than_allowed(seed, allowed):
    table = table_of(200, seed)
    margins, spec = table.logits[:, 0], CalibrationSpec(full_words=150, max_false_alarms=allowed)
    scores = to_scores(margins, table.words, fit_calibration(margins, table, spec))
    assert (scores[table.labels == 0] >= 0.5).mean() <= allowed


def test_a_short_text_needs_a_wider_margin():
    calibration = Calibration(slope=2, intercept=-1.5, full_words=200)
    scores = to_scores(np.ones(3), np.array([50, 200, 9000]), calibration)
    assert scores == pytest.approx(expit([-0.5, 0.5, 0.5]))
