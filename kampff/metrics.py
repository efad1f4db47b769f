"""PAN's metrics and a few more. Exactly 0.5 is no answer, and an undefined figure is NaN."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import rankdata

PAN_METRICS = ("roc-auc", "brier", "c@1", "f1", "f05u")
Figures = dict[str, float]


def measure(labels: ArrayLike, scores: ArrayLike) -> Figures:
    """The five metrics, their mean, and the shares of humans flagged and of machines caught."""
    is_machine, score = np.asarray(labels, dtype=bool), np.asarray(scores, dtype=float)
    total, machines = len(score), is_machine.sum()
    caught, flagged = (score[is_machine] > 0.5).sum(), (score[~is_machine] > 0.5).sum()
    missed, cleared = (score[is_machine] < 0.5).sum(), (score[~is_machine] < 0.5).sum()
    unanswered = (score == 0.5).sum()
    pairs_in_order = rankdata(score)[is_machine].sum() - machines * (machines + 1) / 2
    five = {
        "roc-auc": _ratio(pairs_in_order, machines * (total - machines)),
        "brier": float(1 - np.mean((score - is_machine) ** 2)),
        "c@1": _ratio((caught + cleared) * (total + unanswered), total**2),
        "f1": _ratio(2 * caught, caught + flagged + machines),
        "f05u": _ratio(5 * caught, 5 * caught + missed + unanswered + 4 * flagged),
    }
    rates = {"flagged": _ratio(flagged, total - machines), "caught": _ratio(caught, machines)}
    return five | {"mean": _pan_mean(five)} | rates


def measure_verdicts(labels: ArrayLike, scores: ArrayLike) -> Figures:
    """The figures of tasks that know no abstention: there, 0.5 is "human"."""
    is_machine, says_machine = np.asarray(labels, dtype=bool), np.asarray(scores) > 0.5
    caught, cleared = (is_machine & says_machine).sum(), (~is_machine & ~says_machine).sum()
    wrong = len(is_machine) - caught - cleared
    return {
        "accuracy": _ratio(caught + cleared, len(is_machine)),
        "precision": _ratio(caught, says_machine.sum()),
        "recall": _ratio(caught, is_machine.sum()),
        "macro-f1": _mean_of_defined([_ratio(2 * n, 2 * n + wrong) for n in (caught, cleared)]),
    }


def caught_at(labels: ArrayLike, scores: ArrayLike, false_alarms: float) -> float:
    """The share caught by the lowest line that flags at most that share of the humans."""
    is_machine, score = np.asarray(labels, dtype=bool), np.asarray(scores, dtype=float)
    humans = np.sort(score[~is_machine])
    if not len(humans):
        return math.nan
    line = humans[-1 - math.floor(false_alarms * len(humans))]
    return _ratio((score[is_machine] > line).sum(), is_machine.sum())


def average(sources: Sequence[Figures]) -> Figures:
    """As on the leaderboard: sources weigh the same, and undefined figures are skipped."""
    means = {name: _mean_of_defined([each[name] for each in sources]) for name in sources[0]}
    return means | {"mean": _pan_mean(means)}


def _pan_mean(figures: Figures) -> float:
    # The official evaluator counts an undefined metric as 0.
    return float(np.nan_to_num([figures[name] for name in PAN_METRICS]).mean())


def _mean_of_defined(values: Sequence[float]) -> float:
    defined = [value for value in values if not math.isnan(value)]
    return _ratio(sum(defined), len(defined))


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else math.nan
