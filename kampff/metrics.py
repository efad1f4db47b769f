"""PAN's metrics, for scores of both classes. Exactly 0.5 is no answer."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import roc_auc_score


def measure(labels: ArrayLike, scores: ArrayLike) -> dict[str, float]:
    """The five metrics, their mean, and the shares of humans flagged and of machines caught."""
    is_machine, score = np.asarray(labels, dtype=bool), np.asarray(scores, dtype=float)
    total, machines = len(score), is_machine.sum()
    caught, flagged = (score[is_machine] > 0.5).sum(), (score[~is_machine] > 0.5).sum()
    missed, cleared = (score[is_machine] < 0.5).sum(), (score[~is_machine] < 0.5).sum()
    unanswered = (score == 0.5).sum()
    five = {
        "roc-auc": roc_auc_score(is_machine, score),
        "brier": 1 - np.mean((score - is_machine) ** 2),
        "c@1": (caught + cleared) / total * (1 + unanswered / total),
        "f1": 2 * caught / (caught + flagged + machines),
        "f05u": 5 * caught / (5 * caught + missed + unanswered + 4 * flagged),
    }
    rates = {"flagged": flagged / (total - machines), "caught": caught / machines}
    figures = {**five, "mean": np.mean(list(five.values())), **rates}
    return {name: float(value) for name, value in figures.items()}
