"""Score texts with a bundle."""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np

from kampff import devices
from kampff.bundle import Bundle, member_file
from kampff.ensemble import load_meta_model
from kampff.members import Floats, Member, load_member, text_logits
from kampff.meta import to_scores
from kampff.text.reading import count_words

ABSTAIN = 0.5
TEXTS_AT_ONCE = 32


class Detector:
    """Tells machine-written text from human-written text.

    >>> Detector.load().score(["Too short to judge."])
    [0.5]
    """

    def __init__(self, bundle: Bundle, device: str = devices.AUTO, *, exact: bool = False) -> None:
        self.bundle = bundle
        self.exact = exact
        self._wanted_device = device
        self.device = devices.choose_device(device)
        self._meta_model = load_meta_model(bundle)
        try:
            self.members = self._load_members()
        except devices.DEVICE_FAULTS as error:
            self._fall_back(error)

    @classmethod
    def load(
        cls, models: str | Path | None = None, *, device: str = devices.AUTO, exact: bool = False
    ) -> Self:
        """Load the bundle in the folder `models`, or the default one.

        `device` is a torch device, or "auto" for a GPU that works and else the CPU. `exact` reads
        every window of a long text instead of a few spread over it.
        """
        return cls(Bundle.open(models), device, exact=exact)

    @property
    def fingerprint(self) -> str:
        """Equal for two detectors only if they give the same scores."""
        return sha256(f"{self.exact} {self.bundle.manifest.model_dump_json()}".encode()).hexdigest()

    def score(self, texts: Iterable[str]) -> list[float]:
        """A score in [0, 1] for each text, which depends on no other text.

        Above 0.5 is machine and below is human. Exactly 0.5 means that the text is too short or
        in a language that the bundle does not know.
        """
        if isinstance(texts, str):
            raise TypeError("score() takes a list of texts; write score([text])")
        remaining = iter(texts)
        scores = []
        while batch := list(islice(remaining, TEXTS_AT_ONCE)):
            scores += self._score_batch(batch)
        return scores

    def _score_batch(self, texts: Sequence[str]) -> list[float]:
        manifest = self.bundle.manifest
        windows = [manifest.reading.windows(text, every=self.exact) for text in texts]
        scores = np.full(len(texts), ABSTAIN)
        if judged := list(filter(None, windows)):
            margins = self._meta_model.decision_function(self.member_logits(judged))
            words = np.array([count_words(text) for text in judged])
            scores[list(map(bool, windows))] = to_scores(margins, words, manifest.calibration)
        return [float(score) for score in scores]

    def member_logits(self, texts: Sequence[Sequence[str]]) -> Floats:
        """A row for each text, given as its windows, and a column for each member."""
        try:
            return np.column_stack([text_logits(member, texts) for member in self.members])
        except devices.DEVICE_FAULTS as error:
            self._fall_back(error)
        return self.member_logits(texts)

    def _load_members(self) -> list[Member]:
        return [
            load_member(spec, self.bundle.tensors(member_file(spec)), self.device)
            for spec in self.bundle.manifest.members
        ]

    def _fall_back(self, error: Exception) -> None:
        if self.device == "cpu":
            raise error
        self.device = devices.fall_back(self._wanted_device, self.device, error)
        self.members = self._load_members()
