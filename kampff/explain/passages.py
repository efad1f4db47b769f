"""Find which parts of a text read as machine-written."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kampff.arrays import Floats
from kampff.detector import Detector
from kampff.formats import ABSTAIN
from kampff.text.reading import Reading

# Normalising may drop a few "words", and a passage must stay long enough to judge.
SPARE_WORDS = 5
SWITCH_CHANCE = 0.1  # that the author changes from one passage to the next
_WORD = re.compile(r"\S+\s*")
_SENTENCE_END = re.compile(r"[.!?…][\"'”’»)*_]*\s+$|\n\s*\n")


@dataclass(frozen=True)
class Passage:
    """`text[start:end]` of the original text, in code points."""

    start: int
    end: int
    score: float


def score_passages(detector: Detector, text: str) -> list[Passage]:
    spans = cut_passages(text, detector.bundle.manifest.reading)
    alone = np.array(detector.score(text[start:end] for start, end in spans))
    scores = np.where(alone == ABSTAIN, ABSTAIN, in_context(alone))
    return [Passage(*span, float(score)) for span, score in zip(spans, scores, strict=True)]


def cut_passages(text: str, reading: Reading) -> list[tuple[int, int]]:
    """Spans that tile the text: the shortest runs of sentences that can be judged."""
    shortest = reading.min_words + SPARE_WORDS
    edges, words = [0], 0
    for word in _WORD.finditer(text):
        words += any(map(str.isalnum, word[0]))
        may_end = _SENTENCE_END.search(word[0][-20:]) or words >= reading.window_words
        if words >= shortest and may_end:
            edges.append(word.end())
            words = 0
    if len(edges) > 1 and words < shortest:
        edges.pop()  # the rest joins the last passage
    return list(pairwise([*edges, len(text)]))


def in_context(scores: Floats) -> Floats:
    """Each score given its neighbours', since authors change less often than passages do.

    This is the forward-backward pass over a chain of two states.
    """
    scores = np.clip(scores, 1e-6, 1 - 1e-6)
    odds = scores / (1 - scores)
    combined = odds * _odds_from_earlier(odds) * _odds_from_earlier(odds[::-1])[::-1]
    return np.asarray(combined / (1 + combined))


def _odds_from_earlier(odds: Floats) -> Floats:
    stay, switch = 1 - SWITCH_CHANCE, SWITCH_CHANCE
    priors = np.ones(len(odds))
    for at in range(1, len(odds)):
        previous = priors[at - 1] * odds[at - 1]
        priors[at] = (previous * stay + switch) / (previous * switch + stay)
    return priors
