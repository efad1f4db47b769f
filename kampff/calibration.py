"""Turn margins into scores, and place the 0.5 line."""

import math

import numpy as np
from scipy.special import expit
from scipy.stats import binom
from sklearn.linear_model import LogisticRegression

from kampff.arrays import Floats, Integers
from kampff.errors import InputError
from kampff.manifest import Calibration, CalibrationSpec
from kampff.meta import MetaTable


def to_scores(margins: Floats, words: Integers, calibration: Calibration) -> Floats:
    log_odds = calibration.slope * _discount(margins, words, calibration) + calibration.intercept
    return np.asarray(expit(log_odds))


def fit_calibration(margins: Floats, table: MetaTable, spec: CalibrationSpec) -> Calibration:
    """Platt's sigmoid for equally likely classes, lowered if it flags too many of the humans."""
    discounted = _discount(margins, table.words, spec)
    platt = LogisticRegression(C=10, class_weight="balanced").fit(discounted[:, None], table.labels)
    slope, intercept = float(platt.coef_[0, 0]), float(platt.intercept_[0])
    humans = slope * discounted[table.labels == 0]
    allowed = math.floor(spec.max_false_alarms * len(humans))
    if allowed < len(humans):
        intercept = min(intercept, _intercept_flagging(allowed, humans))
    return Calibration.model_validate(dict(spec, slope=slope, intercept=intercept))


def guarantee(
    calibration: Calibration, margins: Floats, words: Integers, share: float, confidence: float
) -> Calibration:
    """Move the line so that it flags at most `share` of the writers that these humans sample.

    If a line truly flags `share`, the count of the sample above it is binomial. So allow the
    highest count that such a line would stay within only with probability 1 - `confidence`.
    """
    require_sample(len(margins), share, confidence)
    chances = binom.cdf(np.arange(len(margins)), len(margins), share)
    allowed = int((chances[1:] <= 1 - confidence).sum())
    humans = calibration.slope * _discount(margins, words, calibration)
    changes = {"intercept": _intercept_flagging(allowed, humans), "max_false_alarms": share}
    return calibration.model_copy(update=changes)


def require_sample(size: int, share: float, confidence: float) -> None:
    needed = math.ceil(math.log1p(-confidence) / math.log1p(-share))
    if size < needed:
        raise InputError(
            f"to promise a rate of {share:g} with confidence {confidence:g} takes {needed} "
            f"different human texts that are long enough to judge, and there are {size}"
        )


def _intercept_flagging(count: int, log_odds: Floats) -> float:
    return -float(np.sort(log_odds)[-count - 1]) - 1e-6


def _discount(margins: Floats, words: Integers, spec: CalibrationSpec) -> Floats:
    # The margin of a short text is noisier, so it counts for less.
    return np.asarray(margins * np.sqrt(np.minimum(words / spec.full_words, 1)))
