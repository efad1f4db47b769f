"""Fit the meta-model, which turns the members' logits into one margin."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, logit
from sklearn.model_selection import StratifiedKFold

from kampff.arrays import Floats, Integers
from kampff.learners import fit_learner
from kampff.manifest import MetaSpec

FOLDS = 5
LEAST_PROBABILITY = 1e-3  # trees answer 0 and 1, which have no log-odds


@dataclass(frozen=True)
class MetaTable:
    """One row for each held-out text. It holds no text, so a bundle can carry it."""

    logits: Floats  # a column for each member
    labels: Integers
    words: Integers

    def take(self, rows: Integers) -> "MetaTable":
        return MetaTable(self.logits[rows], self.labels[rows], self.words[rows])


@dataclass(frozen=True)
class MetaModel:
    spec: MetaSpec
    learner: Any  # a fitted scikit-learn classifier

    def margins(self, logits: Floats) -> Floats:
        if not len(logits):
            return np.empty(0)
        features = _features(logits, self.spec)
        # For bagged SVCs this averages the margins, where predict_proba would only count votes.
        if hasattr(self.learner, "decision_function"):
            return np.asarray(self.learner.decision_function(features))
        chances = self.learner.predict_proba(features)[:, 1]
        return np.asarray(logit(chances.clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)))


def fit_meta_model(table: MetaTable, spec: MetaSpec) -> MetaModel:
    return MetaModel(spec, fit_learner(spec, _features(table.logits, spec), table.labels))


def held_out_margins(table: MetaTable, spec: MetaSpec) -> Floats:
    """Each row's margin from a meta-model that was fitted without it."""
    margins = np.empty(len(table.labels))
    for part, left_out in folds(table, spec):
        margins[left_out] = fit_meta_model(part, spec).margins(table.logits[left_out])
    return margins


def folds(table: MetaTable, spec: MetaSpec) -> Iterator[tuple[MetaTable, Integers]]:
    """Each part of the table to fit on, with the rows that it leaves out."""
    splitter = StratifiedKFold(FOLDS, shuffle=True, random_state=spec.seed)
    for kept, left_out in splitter.split(table.logits, table.labels):
        yield table.take(kept), left_out


def _features(logits: Floats, spec: MetaSpec) -> Floats:
    return logits if spec.inputs == "logits" else expit(logits)
