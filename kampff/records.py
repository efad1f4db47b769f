"""Stream JSON objects from a JSONL file, plain or gzip, so that no line spoils another."""

import gzip
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

import jsonlines

from kampff.errors import InputError

MAX_RECORD_CHARACTERS = 16_000_000  # five times "War and Peace"
FIELDS_READ = ("id", "text", "text1", "text2", "generation", "label", "is_human")


@dataclass(frozen=True)
class Line:
    """A line that is not blank: the fields that could be read, and what is wrong with it."""

    place: str
    fields: dict[str, Any]
    fault: str | None = None


def read_lines(path: Path) -> Iterator[Line]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        # Bad bytes are kept as surrogates, so that they fail their own line and not the file.
        with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as file:
            for number, raw in enumerate(_bounded_lines(file), start=1):
                place = f"{path}:{number}"
                if raw is None:
                    yield Line(place, {}, f"longer than {MAX_RECORD_CHARACTERS:,} characters")
                elif raw.strip():
                    yield _parse(raw, place)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def _bounded_lines(file: IO[str]) -> Iterator[str | None]:
    """Each line, or None for one that is too long to hold."""
    read = partial(file.readline, MAX_RECORD_CHARACTERS + 1)
    while raw := read():
        yield None if _is_cut_short(raw) else raw
        while _is_cut_short(raw):
            raw = read()


def _is_cut_short(raw: str) -> bool:
    return len(raw) > MAX_RECORD_CHARACTERS and not raw.endswith("\n")


def _parse(raw: str, place: str) -> Line:
    fields: dict[str, Any] = {}
    fault = None
    try:
        fields = jsonlines.Reader([raw], loads=_loads).read(type=dict)
    except jsonlines.InvalidLineError as error:
        fault = f"broken JSON: {error.__cause__}" if error.__cause__ else "not a JSON object"
    except RecursionError:
        fault = "nested too deeply"
    return Line(place, fields, encoding_fault(raw) or fault)


def encoding_fault(raw: str) -> str | None:
    """For a line that was decoded with surrogateescape."""
    try:
        raw.encode()
    except UnicodeEncodeError as error:
        return f"not UTF-8 at column {error.start + 1}; save the file as UTF-8"
    return None


def _loads(raw: str | bytes) -> Any:
    try:
        # strict=False takes a raw tab or NUL in a text as just that.
        return json.loads(raw, strict=False, object_pairs_hook=_unambiguous)
    except json.JSONDecodeError as error:
        raise ValueError(f"{error.msg.removesuffix(' at')} at column {error.pos + 1}") from error


def _unambiguous(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    for name in FIELDS_READ if len(fields) < len(pairs) else ():
        if sum(key == name for key, _ in pairs) > 1:
            raise ValueError(f'it has "{name}" more than once')
    return fields
