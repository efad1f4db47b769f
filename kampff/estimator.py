"""A detector in the shape that scikit-learn's tools expect."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from kampff.arrays import Floats, Integers
from kampff.detector import Detector


class KampffClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Takes a list of texts, and predicts 0 (human, or no answer) or 1 (machine).

    The parameters are those of `Detector.load`. `fit` loads the bundle and learns nothing.
    """

    def __init__(
        self, models: str | Path | None = None, *, device: str = "auto", exact: bool = False
    ) -> None:
        self.models = models
        self.device = device
        self.exact = exact

    def fit(self, X: object = None, y: Iterable[int] | None = None) -> Self:
        if y is not None and not set(y) <= {0, 1}:
            raise ValueError("labels must be 0 (human) or 1 (machine)")
        self.detector_ = Detector.load(self.models, device=self.device, exact=self.exact)
        self.classes_ = np.array([0, 1])
        return self

    def predict_proba(self, X: Iterable[str]) -> Floats:
        check_is_fitted(self)
        if getattr(X, "ndim", 1) != 1:
            raise ValueError("X must be one column of texts, not a table")
        scores = np.array(self.detector_.score(X))
        return np.column_stack([1 - scores, scores])

    def predict(self, X: Iterable[str]) -> Integers:
        return (self.predict_proba(X)[:, 1] > 0.5).astype(np.int64)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.classifier_tags.multi_class = False
        return tags
