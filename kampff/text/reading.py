"""Decide what of a text is read, and whether there is enough to judge."""

from collections.abc import Iterable

import py3langid
from pydantic import Field, PositiveInt, field_validator

from kampff.settings import Settings
from kampff.text.normalise import STEPS, normalise
from kampff.text.windows import split_evenly, spread

# One endless word must not use up a window's tokens and hide the words after it.
MAX_WORD_LENGTH = 40


class Reading(Settings):
    """How a bundle reads a text."""

    steps: tuple[str, ...] = tuple(STEPS)
    min_words: int = Field(default=40, ge=2, le=50)
    window_words: PositiveInt = 110
    max_windows: PositiveInt = 4
    languages: tuple[str, ...] | None = None  # ISO 639 codes; None reads any language

    @field_validator("steps")
    @classmethod
    def _steps_exist(cls, steps: tuple[str, ...]) -> tuple[str, ...]:
        if unknown := [step for step in steps if step not in STEPS]:
            raise ValueError(f"unknown steps {unknown}; this release has {list(STEPS)}")
        return steps

    def words(self, text: str) -> list[str]:
        """The text's words after normalising."""
        return [word[:MAX_WORD_LENGTH] for word in normalise(text, self.steps).split()]

    def windows(self, text: str, *, every: bool = False) -> list[str]:
        """The windows to judge the text by; none if it is too short or foreign."""
        windows = split_evenly(self.words(text), self.window_words)
        if self.languages is not None:
            windows = [window for window in windows if language_of(window) in self.languages]
        if count_words(windows) < self.min_words:
            return []
        return windows if every else spread(windows, self.max_windows)


def count_words(windows: Iterable[str]) -> int:
    return sum(len(window.split()) for window in windows)


def language_of(text: str) -> str:
    # The identifier's model knows little of text in capitals.
    return str(py3langid.classify(text.lower())[0])
