"""Fit the meta-model, which turns the members' logits into one margin, and its calibration."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.ensemble import BaggingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.svm import SVC

from kampff.manifest import Calibration, CalibrationSpec, MetaSpec
from kampff.members import Floats

Integers = NDArray[np.int64]
FOLDS = 5


@dataclass(frozen=True)
class MetaTable:
    """One row for each held-out text. It holds no text, so a bundle can carry it."""

    logits: Floats  # a column for each member
    labels: Integers
    words: Integers


def fit_meta_model(table: MetaTable, spec: MetaSpec) -> BaggingClassifier:
    """Its `decision_function` averages the SVCs' margins; `predict_proba` only counts votes."""
    return _unfitted(spec).fit(table.logits, table.labels)


def held_out_margins(table: MetaTable, spec: MetaSpec) -> Floats:
    """Each row's margin from a meta-model that was fitted without it."""
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=spec.seed)
    return np.asarray(
        cross_val_predict(
            _unfitted(spec), table.logits, table.labels, cv=folds, method="decision_function"
        )
    )


def fit_calibration(margins: Floats, table: MetaTable, spec: CalibrationSpec) -> Calibration:
    """Platt's sigmoid for equally likely classes, lowered if it flags too many of the humans."""
    evidence = _evidence(margins, table.words, spec.full_words)
    platt = LogisticRegression(C=10, class_weight="balanced").fit(evidence[:, None], table.labels)
    slope, intercept = float(platt.coef_[0, 0]), float(platt.intercept_[0])
    humans = np.sort(slope * evidence[table.labels == 0])[::-1]
    allowed = math.floor(spec.max_false_alarms * len(humans))
    if allowed < len(humans):
        intercept = min(intercept, -float(humans[allowed]) - 1e-6)
    return Calibration.model_validate(dict(spec, slope=slope, intercept=intercept))


def to_scores(margins: Floats, words: Integers, calibration: Calibration) -> Floats:
    evidence = _evidence(margins, words, calibration.full_words)
    return np.asarray(expit(calibration.slope * evidence + calibration.intercept))


def _evidence(margins: Floats, words: Integers, full_words: int) -> Floats:
    # The margin of a short text is noisier, so it counts for less.
    return np.asarray(margins * np.sqrt(np.minimum(words / full_words, 1)))


def _unfitted(spec: MetaSpec) -> BaggingClassifier:
    svc = SVC(kernel=spec.kernel, C=spec.c, class_weight="balanced")
    return BaggingClassifier(svc, n_estimators=spec.estimators, random_state=spec.seed)
