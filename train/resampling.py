"""Bootstrap samples, for intervals around figures."""

from collections.abc import Iterator

import numpy as np

from kampff.arrays import Integers

RESAMPLES = 500


def resamples(strata: Integers) -> Iterator[Integers]:
    """Row numbers, seeded. Each row is replaced by one of its own stratum, in its own place."""
    rng = np.random.default_rng(0)
    groups = [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)]
    for _ in range(RESAMPLES):
        rows = np.empty(len(strata), dtype=np.int64)
        for group in groups:
            rows[group] = rng.choice(group, len(group))
        yield rows
