"""Score texts with a bundle."""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np

from kampff import devices
from kampff.arrays import Floats
from kampff.bundle import Bundle, member_file
from kampff.ensemble import load_meta_model
from kampff.evidence import Evidence
from kampff.members import Member, load_member, text_logits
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
        return list(self.weigh(texts).scores(self.bundle.manifest.calibration).tolist())

    def weigh(self, texts: Iterable[str]) -> Evidence:
        """The members' logits and the meta-model's margin for each text that can be judged."""
        if isinstance(texts, str):
            raise TypeError("expected a list of texts; for one text, write [text]")
        reading = self.bundle.manifest.reading
        remaining = (reading.windows(text, every=self.exact) for text in texts)
        words, batches = [], [np.empty((0, len(self.members)))]
        while batch := list(islice(remaining, TEXTS_AT_ONCE)):
            words += [count_words(windows) for windows in batch]
            if judged := list(filter(None, batch)):
                batches.append(self.member_logits(judged))
        logits, counts = np.concatenate(batches), np.array(words, dtype=np.int64)
        margins = self._meta_model.decision_function(logits) if len(logits) else np.empty(0)
        return Evidence(counts > 0, logits, margins, counts[counts > 0])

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
