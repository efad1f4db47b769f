"""Faults that a user can mend. Each message names the place and the cause."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError


class KampffError(Exception):
    """Base of all errors that are shown without a traceback."""


class InputError(KampffError):
    """A file, a record or a setting cannot be used."""


class BundleError(KampffError):
    """A bundle is damaged or unsafe, or one of its base models cannot be had."""


class DeviceError(KampffError):
    """A device that the user named cannot run."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wraps the import of an optional library."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise KampffError(f"{error.name} is missing: install Kampff's `{extra}` extra") from error


def describe_invalid(error: ValidationError) -> str:
    """Each bad field with its cause, on one line."""
    faults = (
        (".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, "))
        for fault in error.errors()
    )
    return "; ".join(f"{field}: {cause}" if field else cause for field, cause in faults)
