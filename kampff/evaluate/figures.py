"""The figures of a run: pooled, by slice, and averaged over sources."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from kampff.arrays import Flags
from kampff.errors import InputError
from kampff.evaluate.join import UNTAGGED, Joined, join
from kampff.metrics import Figures, average, caught_at, measure, measure_verdicts
from kampff.tables import markdown_table

SOURCE = "source"
# These describe machine texts, so a slice that lacks humans is set against all of them.
MACHINE_FIELDS = ("model", "attack")
ALIASES = {"generator": "model"}


@dataclass(frozen=True)
class Evaluation:
    run: Joined
    pooled: Figures
    slices: dict[str, dict[str, Figures]]  # by field, then by its value
    source_average: Figures | None

    @property
    def confusion(self) -> list[list[int]]:
        """Rows are the truth. Here alone, the official evaluator reads 0.5 as "machine"."""
        cells = np.bincount(2 * self.run.labels + (self.run.scores >= 0.5), minlength=4)
        return list(cells.reshape(2, 2).tolist())

    def as_json(self) -> str:
        counts = {"confusion": self.confusion, "missing": self.run.missing}
        parts = {"source-average": self.source_average, "slices": self.slices}
        return json.dumps(_rounded(self.pooled | counts | parts), indent=2)

    def as_text(self) -> str:
        rows = [["all, pooled", *self.pooled.values()]]
        if self.source_average:
            rows.append(["sources, averaged", *self.source_average.values()])
        for field, slices in self.slices.items():
            rows += [[f"{field} {value}", *figures.values()] for value, figures in slices.items()]
        return (
            f"{markdown_table(['', *self.pooled], rows, align=True)}\n\n"
            f"{len(self.run.labels)} cases; {self.run.missing} have no answer and count as 0.5. "
            f"Confusion, with the truth in rows: {self.confusion}"
        )


def evaluate(predictions: Path, truth: Path, by: Sequence[str]) -> Evaluation:
    """Slices are by source, where the truth has one, and by the fields in `by`."""
    wanted = [ALIASES.get(field, field) for field in by]
    run = join(predictions, truth, dict.fromkeys([SOURCE, *wanted]))
    slices = {}
    for field, tags in run.tags.items():
        if set(tags) != {UNTAGGED}:
            slices[field] = {tag: _figures(run, rows) for tag, rows in _slice(run, field)}
        elif field in wanted:
            raise InputError(f'{truth}: no case has a "{field}" to slice by')
    source_average = average(list(slices[SOURCE].values())) if SOURCE in slices else None
    return Evaluation(run, _figures(run, np.full(len(run.labels), True)), slices, source_average)


def _slice(run: Joined, field: str) -> Iterator[tuple[str, Flags]]:
    tags = np.array(run.tags[field], dtype=object)
    for tag in sorted(set(tags)):
        rows = tags == tag
        lacks_humans = field in MACHINE_FIELDS and run.labels[rows].all()
        yield tag, rows | (run.labels == 0) if lacks_humans else rows


def _figures(run: Joined, rows: Flags) -> Figures:
    labels, scores = run.labels[rows], run.scores[rows]
    return {
        **measure(labels, scores),
        "macro-f1": measure_verdicts(labels, scores)["macro-f1"],
        **{f"caught@{share:.0%}": caught_at(labels, scores, share) for share in (0.01, 0.05)},
    }


def _rounded(value: Any) -> Any:
    """As the official evaluator writes figures."""
    if isinstance(value, dict):
        return {name: _rounded(item) for name, item in value.items()}
    if isinstance(value, float):
        return None if math.isnan(value) else round(value, 3)
    return value
