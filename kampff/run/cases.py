"""Find the input files and read their records as cases to answer."""

import json
import logging
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kampff.errors import InputError
from kampff.records import Line, read_lines

PREDICTIONS = "predictions.jsonl"
_JSONL = re.compile(r"[^.].*\.(jsonl|ndjson)(\.gz)?", re.IGNORECASE | re.DOTALL)
_TRUTH = re.compile(r"(.*[-_.])?truths?\.(jsonl|ndjson)(\.gz)?", re.IGNORECASE)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Case:
    place: str
    id: str | None  # as JSON, which keeps its type; None if there is no usable one
    text: str = ""
    fault: str | None = None


def find_inputs(path: Path) -> list[Path]:
    """The file itself, or a folder's JSONL files by name, less hidden, truth and answer files."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if not path.is_dir():
        return [path]
    files = []
    for file in sorted(path.iterdir()):
        if _TRUTH.fullmatch(file.name):
            logger.info("%s: skipped, as its name is that of a truth file", file)
        elif _JSONL.fullmatch(file.name) and file.name != PREDICTIONS and not file.is_dir():
            files.append(file)
    if not files:
        raise InputError(f"{path}: the folder holds no .jsonl or .jsonl.gz file of texts")
    return files


def read_cases(files: list[Path]) -> Iterator[Case]:
    for file in files:
        try:
            yield from map(_to_case, read_lines(file))
        except InputError as error:
            yield Case(str(file), None, fault=str(error).removeprefix(f"{file}: "))


def _to_case(line: Line) -> Case:
    value = line.fields.get("id")
    is_usable = type(value) in (str, int) or (type(value) is float and math.isfinite(value))
    case_id = json.dumps(value) if is_usable else None
    fault = (
        line.fault
        or _field_fault(line, "id", is_usable, "a string or a number")
        or _field_fault(line, "text", isinstance(line.fields.get("text"), str), "a string")
    )
    return Case(line.place, case_id, "" if fault else line.fields["text"], fault)


def _field_fault(line: Line, name: str, is_usable: bool, wanted: str) -> str | None:
    if name not in line.fields:
        return f'no "{name}" field among {json.dumps(list(line.fields)):.200}'
    return None if is_usable else f'"{name}" must be {wanted}'
