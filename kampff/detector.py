"""Score texts with a bundle."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np

from kampff import devices
from kampff.arrays import Floats, Integers
from kampff.bundle import Bundle
from kampff.calibration import to_scores
from kampff.cascade import glance, guess_margins, is_settled
from kampff.ensemble import load_meta_model
from kampff.evidence import Evidence
from kampff.formats import ABSTAIN
from kampff.members import all_logits
from kampff.panel import Panel
from kampff.text.reading import count_words

TEXTS_AT_ONCE = 32


class Detector:
    """Tells machine-written text from human-written text.

    >>> Detector.load().score(["Too short to judge."])
    [0.5]
    """

    def __init__(self, bundle: Bundle, device: str = devices.AUTO, *, exact: bool = False) -> None:
        self.bundle = bundle
        self.exact = exact
        self._meta_model = load_meta_model(bundle)
        self.panel = Panel(bundle, device, fast=not exact)

    @classmethod
    def load(
        cls, models: str | Path | None = None, *, device: str = devices.AUTO, exact: bool = False
    ) -> Self:
        """Load the bundle in the folder `models`, or the default one.

        `device` is a torch device, or "auto" for a GPU that works and else the CPU. With `exact`,
        every member reads every window in fp32; without it, reading stops once the verdict is
        clear, and a CPU that has bf16 uses it.
        """
        return cls(Bundle.open(models), device, exact=exact)

    def score(self, texts: Iterable[str]) -> list[float]:
        """A score in [0, 1] for each text, which depends on no other text.

        Above 0.5 is machine and below is human. Exactly 0.5 means that the text is too short or
        in a language that the bundle does not know.
        """
        return [
            score
            for batch, words in self._read(texts)
            for score in self._score_batch(batch, words).tolist()
        ]

    def weigh(self, texts: Iterable[str]) -> Evidence:
        """What every member and every stage makes of each text that can be judged."""
        stages = self.bundle.manifest.cascade
        counts, logits = [np.empty(0, np.int64)], [np.empty((0, len(self.panel.members)))]
        glances = [[np.empty((0, len(stage.members)))] for stage in stages]
        for batch, words in self._read(texts):
            counts.append(words)
            if judged := list(filter(None, batch)):
                members = self.panel.convene()
                logits.append(all_logits(members.values(), judged))
                for stage, parts in zip(stages, glances, strict=True):
                    parts.append(glance(stage, members, judged))
        words, table = np.concatenate(counts), np.concatenate(logits)
        margins = self._meta_model.margins(table)
        glanced = [np.concatenate(parts) for parts in glances]
        return Evidence(words > 0, table, glanced, margins, words[words > 0])

    def _read(self, texts: Iterable[str]) -> Iterator[tuple[list[list[str]], Integers]]:
        """Batches of texts as their windows, with the number of words in each text."""
        if isinstance(texts, str):
            raise TypeError("expected a list of texts; for one text, write [text]")
        reading = self.bundle.manifest.reading
        remaining = (reading.windows(text, every=self.exact) for text in texts)
        while batch := list(islice(remaining, TEXTS_AT_ONCE)):
            yield batch, np.array([count_words(windows) for windows in batch])

    def _score_batch(self, texts: Sequence[Sequence[str]], words: Integers) -> Floats:
        manifest, members = self.bundle.manifest, self.panel.convene()
        margins, undecided = np.zeros(len(texts)), np.flatnonzero(words)
        for stage in () if self.exact else manifest.cascade:
            if undecided.size:
                logits = glance(stage, members, [texts[row] for row in undecided.tolist()])
                margins[undecided] = guesses = guess_margins(stage, logits)
                settled = is_settled(stage, guesses, words[undecided], manifest.calibration)
                undecided = undecided[~settled]
        if undecided.size:
            logits = all_logits(members.values(), [texts[row] for row in undecided.tolist()])
            margins[undecided] = self._meta_model.margins(logits)
        return np.where(words > 0, to_scores(margins, words, manifest.calibration), ABSTAIN)
