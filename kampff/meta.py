"""Fit the meta-model, which turns the members' logits into one margin."""

from dataclasses import dataclass

import numpy as np
from sklearn.ensemble import BaggingClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.svm import SVC

from kampff.arrays import Floats, Integers
from kampff.manifest import MetaSpec

FOLDS = 5


@dataclass(frozen=True)
class MetaTable:
    """One row for each held-out text. It holds no text, so a bundle can carry it."""

    logits: Floats  # a column for each member
    labels: Integers
    words: Integers

    def take(self, rows: Integers) -> "MetaTable":
        return MetaTable(self.logits[rows], self.labels[rows], self.words[rows])


def fit_meta_model(table: MetaTable, spec: MetaSpec) -> BaggingClassifier:
    """Its `decision_function` averages the SVCs' margins; `predict_proba` only counts votes."""
    return _unfitted(spec).fit(table.logits, table.labels)


def held_out_margins(table: MetaTable, spec: MetaSpec) -> Floats:
    """Each row's margin from a meta-model that was fitted without it."""
    return np.asarray(
        cross_val_predict(
            _unfitted(spec), table.logits, table.labels, cv=folds(spec), method="decision_function"
        )
    )


def folds(spec: MetaSpec) -> StratifiedKFold:
    return StratifiedKFold(FOLDS, shuffle=True, random_state=spec.seed)


def _unfitted(spec: MetaSpec) -> BaggingClassifier:
    svc = SVC(kernel=spec.kernel, C=spec.c, class_weight="balanced")
    return BaggingClassifier(svc, n_estimators=spec.estimators, random_state=spec.seed)
