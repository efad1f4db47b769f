"""Kampff detects AI-generated text: `Detector.load().score(["..."])`."""

from typing import TYPE_CHECKING

from kampff.errors import KampffError

if TYPE_CHECKING:
    from kampff.detector import Detector

__all__ = ["Detector", "KampffError"]


def __getattr__(name: str) -> object:
    # Detector brings torch along, which `kampff --help` should not wait for.
    if name == "Detector":
        from kampff.detector import Detector

        return Detector
    raise AttributeError(f"module 'kampff' has no attribute {name!r}")
