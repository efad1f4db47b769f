"""Labelled texts in suites, and PAN's metrics averaged over the suites as the leaderboard does."""

import random
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import numpy as np

from kampff.arrays import Floats, Integers
from kampff.metrics import average, measure
from kampff.records import read_lines
from train.resampling import resamples


@dataclass(frozen=True)
class Text:
    text: str
    label: int
    suite: str

    def first(self, words: int) -> "Text":
        return replace(self, text=" ".join(self.text.split()[:words]))


def read_texts(path: Path, without_models: Collection[str] = ()) -> list[Text]:
    records = (line.fields for line in read_lines(path))
    return [
        Text(record["text"], record["label"], record.get("source", ""))
        for record in records
        if record.get("model") not in without_models
    ]


def in_equal_pairs(texts: Sequence[Text], pairs: int) -> list[Text]:
    """Random pairs of a human and a machine text, each cut to the shorter one's length."""
    classes = [[text for text in texts if text.label == label] for label in (0, 1)]
    count, rng = min(pairs, *map(len, classes)), random.Random(0)
    return [
        replace(text, suite="").first(min(len(each.text.split()) for each in pair))
        for pair in zip(*(rng.sample(members, count) for members in classes), strict=True)
        for text in pair
    ]


class Suites:
    def __init__(self, texts: Sequence[Text]) -> None:
        self._labels = np.array([text.label for text in texts])
        names = np.array([text.suite for text in texts])
        self.rows = {name: np.flatnonzero(names == name) for name in sorted(set(names.tolist()))}

    def each(self, scores: Floats) -> dict[str, dict[str, float]]:
        return {name: self.measure(scores, rows) for name, rows in self.rows.items()}

    def average(self, scores: Floats) -> dict[str, float]:
        return average(list(self.each(scores).values()))

    def measure(self, scores: Floats, rows: Integers) -> dict[str, float]:
        return measure(self._labels[rows], scores[rows])

    def interval(self, figure: Callable[[Integers], float]) -> str:
        """95% for a figure's average over suites, resampling within each suite and class."""
        strata = self._labels.copy()
        for index, rows in enumerate(self.rows.values()):
            strata[rows] += 2 * index
        draws = [
            fmean(figure(drawn[rows]) for rows in self.rows.values()) for drawn in resamples(strata)
        ]
        return "{:.3f} to {:.3f}".format(*np.quantile(draws, [0.025, 0.975]))
