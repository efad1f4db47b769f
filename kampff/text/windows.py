"""Cut a text into windows of nearly equal length."""

import math
from collections.abc import Sequence
from itertools import pairwise


def split_evenly(words: Sequence[str], window_words: int) -> list[str]:
    """The fewest windows of at most `window_words` that hold every word once."""
    if not words:
        return []
    count = math.ceil(len(words) / window_words)
    edges = [len(words) * index // count for index in range(count + 1)]
    return [" ".join(words[start:end]) for start, end in pairwise(edges)]


def spread(windows: Sequence[str], limit: int) -> list[str]:
    """At most `limit` windows: the middle one of each equal part of the text."""
    count = min(limit, len(windows))
    return [windows[len(windows) * (2 * part + 1) // (2 * count)] for part in range(count)]
