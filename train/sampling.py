"""Draw training crops so that neither genre, source size nor length predicts the class."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from hashlib import sha256

from train.augment import augment
from train.corpus import Row
from train.recipe import Sampling


class CropSampler:
    def __init__(self, rows: Sequence[Row], settings: Sampling) -> None:
        self._settings = settings
        self._classes: list[list[Row]] = [[], []]
        self._cumulative_weights: list[list[float]] = [[], []]
        digest = sha256(settings.model_dump_json().encode())
        for row, weight in zip(rows, balance(rows, settings), strict=True):
            self._classes[row.label].append(row)
            totals = self._cumulative_weights[row.label]
            totals.append(weight + (totals[-1] if totals else 0))
            digest.update(repr(row).encode())
        self.fingerprint = digest.hexdigest()

    def batch(self, size: int, seed: str) -> tuple[list[str], list[int]]:
        """Crops of one length with alternating labels. A seed always gives the same batch."""
        rng = random.Random(seed)
        length = rng.randint(*self._settings.crop_words)
        first = rng.randrange(2)
        labels = [(first + index) % 2 for index in range(size)]
        rows = [
            rng.choices(self._classes[label], cum_weights=self._cumulative_weights[label])[0]
            for label in labels
        ]
        crops = [" ".join(crop(row, length, rng)) for row in rows]
        return [augment(text, self._settings.augmentation, rng) for text in crops], labels


def crop(row: Row, length: int, rng: random.Random) -> list[str]:
    start = rng.randint(0, max(row.words - length, 0))
    return row.text.split()[start : start + length]


def balance(rows: Sequence[Row], settings: Sampling) -> list[float]:
    """Row weights under which the classes of a genre weigh the same.

    Genres and sources count by the square root of their size, times the recipe's weight.
    """
    genre_sizes = Counter(row.genre for row in rows)
    source_sizes = Counter((row.genre, row.label, row.source) for row in rows)
    in_class = [
        settings.source_weights.get(row.source, 1)
        / math.sqrt(source_sizes[row.genre, row.label, row.source])
        for row in rows
    ]
    totals: dict[tuple[str, int], float] = defaultdict(float)
    for row, weight in zip(rows, in_class, strict=True):
        totals[row.genre, row.label] += weight
    return [
        settings.genre_weights.get(row.genre, 1)
        * math.sqrt(genre_sizes[row.genre])
        * weight
        / totals[row.genre, row.label]
        for row, weight in zip(rows, in_class, strict=True)
    ]
