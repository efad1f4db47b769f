"""Figures and paired differences, with bootstrap intervals."""

from dataclasses import dataclass

import numpy as np

from kampff.arrays import Floats, Integers
from kampff.metrics import PAN_METRICS, measure, measure_verdicts
from train.resampling import resamples
from train.study.systems import Systems, Trial

METRICS = ("accuracy", "precision", "recall", *PAN_METRICS, "mean")
PAPERS_KIND = "bagging-svc"


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float  # of the 95% interval
    high: float


Table = dict[str, dict[str, Estimate]]  # by row, then by metric


@dataclass(frozen=True)
class Findings:
    name: str
    texts: int
    members: Table
    ensembles: Table
    differences: Table


def find(trial: Trial, systems: Systems) -> Findings:
    # Every system gets the same resamples, so that their differences are paired.
    samples = [np.arange(len(trial.labels)), *resamples(trial.labels)]

    def draw(scores_by_name: dict[str, Floats]) -> dict[str, Floats]:
        """For each system, a row a sample and a column a metric."""
        return {
            name: np.array([_figures(trial.labels[rows], scores[rows]) for rows in samples])
            for name, scores in scores_by_name.items()
        }

    frozen, full = draw(systems.frozen), draw(systems.full)
    ensembles = {size: draw(by_kind) for size, by_kind in systems.ensembles.items()}
    own, best = ensembles[systems.own_size], systems.best_member
    gains = {name: frozen[name] - full[name] for name in full}
    differences = {
        **{f"{name}: frozen less full": gain for name, gain in gains.items()},
        "all members: frozen less full": np.mean(list(gains.values()), axis=0),
        f"{PAPERS_KIND} less {best}, the best member": own[PAPERS_KIND] - frozen[best],
        **{f"{PAPERS_KIND} less {k}": own[PAPERS_KIND] - own[k] for k in own if k != PAPERS_KIND},
    }
    members = {f"{name}, full": drawn for name, drawn in full.items()} | frozen
    by_name = {
        f"{kind}, top {size}": drawn
        for size, by_kind in ensembles.items()
        for kind, drawn in by_kind.items()
    }
    tables = (dict(sorted(members.items())), by_name, differences)
    return Findings(trial.name, len(trial.labels), *map(_summarise, tables))


def _figures(labels: Integers, scores: Floats) -> list[float]:
    figures = measure(labels, scores) | measure_verdicts(labels, scores)
    return list(np.nan_to_num([figures[name] for name in METRICS]))  # as PAN's mean counts them


def _summarise(draws: dict[str, Floats]) -> Table:
    return {
        name: {
            metric: Estimate(float(values[0]), *np.quantile(values[1:], [0.025, 0.975]).tolist())
            for metric, values in zip(METRICS, drawn.T, strict=True)
        }
        for name, drawn in draws.items()
    }
