"""The paper's six ensembles, as scikit-learn estimators over the members' outputs."""

from collections.abc import Callable
from typing import Any

from sklearn import ensemble
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from kampff.arrays import Floats, Integers
from kampff.errors import needs_extra
from kampff.manifest import MetaKind, MetaSpec

INNER_FOLDS = 3


def fit_learner(spec: MetaSpec, features: Floats, labels: Integers) -> Any:
    size = {"n_estimators": spec.estimators, "random_state": spec.seed}
    svc = SVC(kernel=spec.kernel, C=spec.c, class_weight="balanced")
    forest = ensemble.RandomForestClassifier(**size)
    # The paper does not say what votes or is stacked; these three err in different ways.
    three = [("linear", LogisticRegression()), ("forest", forest), ("bayes", GaussianNB())]
    builders: dict[MetaKind, Callable[[], Any]] = {
        "bagging-svc": lambda: ensemble.BaggingClassifier(svc, **size),
        "bagging-trees": lambda: ensemble.BaggingClassifier(**size),
        "soft-voting": lambda: ensemble.VotingClassifier(three, voting="soft"),
        "gradient-boosting": lambda: ensemble.GradientBoostingClassifier(**size),
        "stacking": lambda: ensemble.StackingClassifier(three, cv=INNER_FOLDS),
        "weighted-mix": lambda: _weighted_mix(size, features, labels),
    }
    return builders[spec.kind]().fit(features, labels)


def _weighted_mix(size: dict[str, int], features: Floats, labels: Integers) -> Any:
    with needs_extra("boosting"):
        from lightgbm import LGBMClassifier
        from xgboost import XGBClassifier
    parts = {
        "forest": ensemble.RandomForestClassifier(**size),
        "xgboost": XGBClassifier(**size, n_jobs=1),
        "lightgbm": LGBMClassifier(**size, n_jobs=1, verbose=-1),
    }
    accuracies = [
        cross_val_score(part, features, labels, cv=INNER_FOLDS).mean() for part in parts.values()
    ]
    return ensemble.VotingClassifier(list(parts.items()), voting="soft", weights=accuracies)
