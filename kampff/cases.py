"""Find the input, and read it as cases to answer."""

import json
import logging
import math
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kampff.columns import read_csv, read_parquet
from kampff.errors import InputError
from kampff.formats import PREDICTIONS, Format
from kampff.records import FIELDS_READ, MAX_RECORD_CHARACTERS, Line, read_lines

STANDARD_INPUT = Path("-")
_JSONL = re.compile(r".*\.(jsonl|ndjson)(\.gz)?", re.IGNORECASE | re.DOTALL)
_PLAIN = re.compile(r".*\.(txt|md)", re.IGNORECASE | re.DOTALL)
_PARQUET = re.compile(r".*\.parquet", re.IGNORECASE | re.DOTALL)
_PAIR = ("text1", "text2")
_TRUTH = re.compile(r"(.*[-_.])?truths?\.(jsonl|ndjson)(\.gz)?", re.IGNORECASE)
_OPENS_AS_RECORD = re.compile(r'\s*\{\s*"[^\n]*(?<=")text"\s*:')

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Case:
    place: str
    id: str | None  # as JSON, which keeps its type; None if there is no usable one
    text: str = ""
    fault: str | None = None
    label: object = None  # unchecked
    second: str | None = None  # only in a pair

    @property
    def texts(self) -> tuple[str, ...]:
        return (self.text,) if self.second is None else (self.text, self.second)


def find_inputs(path: Path) -> list[Path]:
    """The file itself, or a folder's JSONL files, else its Parquet, else its .txt and .md files."""
    if path != STANDARD_INPUT and not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if not path.is_dir():
        return [path]
    files = []
    for file in sorted(path.iterdir()):
        if _TRUTH.fullmatch(file.name):
            logger.info("%s: skipped, as its name is that of a truth file", file)
        elif not (file.name.startswith(".") or file.name == PREDICTIONS or file.is_dir()):
            files.append(file)
    for kind in (_JSONL, _PARQUET, _PLAIN):
        if found := [file for file in files if kind.fullmatch(file.name)]:
            return found
    raise InputError(f"{path}: the folder holds no .jsonl, .jsonl.gz, .parquet, .txt or .md file")


def refuse_to_overwrite(files: list[Path], output: Path) -> None:
    if output.exists() and any(file.exists() and file.samefile(output) for file in files):
        raise InputError(f"{output} is the input too; rename it or choose another output")


def read_cases(
    files: list[Path], *, need_ids: bool = True, form: Format | None = None
) -> Iterator[Case]:
    """Pairs are read only for answers in PAN's `form`."""
    for file in files:
        if file == STANDARD_INPUT or _PLAIN.fullmatch(file.name):
            yield _plain_case(file)
            continue
        try:
            yield from (_record_case(line, need_ids, form) for line in _read_records(file))
        except InputError as error:
            yield Case(str(file), None, fault=str(error).removeprefix(f"{file}: "))


def _read_records(file: Path) -> Iterator[Line]:
    if _PARQUET.fullmatch(file.name):
        return read_parquet(file, FIELDS_READ)
    return read_csv(file) if file.suffix.lower() == ".csv" else read_lines(file)


def _plain_case(file: Path) -> Case:
    is_piped = file == STANDARD_INPUT
    place, name = ("standard input", "stdin") if is_piped else (str(file), file.name)
    text, fault = "", None
    try:
        source = sys.stdin.fileno() if is_piped else file
        with open(source, encoding="utf-8-sig", newline="", closefd=not is_piped) as stream:
            text = stream.read(MAX_RECORD_CHARACTERS + 1)
    except OSError as error:
        fault = error.strerror or str(error)
    except UnicodeDecodeError:
        fault = "not UTF-8; save the file as UTF-8"
    if len(text) > MAX_RECORD_CHARACTERS:
        fault = f"longer than {MAX_RECORD_CHARACTERS:,} characters"
    elif _OPENS_AS_RECORD.match(text):
        fault = "this is JSONL, not one text; name it *.jsonl, or pipe it to /dev/stdin"
    return Case(place, json.dumps(name), "" if fault else text, fault)


def _record_case(line: Line, need_id: bool, form: Format | None) -> Case:
    names: tuple[str, ...] = ((form or Format.PAN).text_field,)
    if form is Format.PAN and "text" not in line.fields and line.fields.keys() & _PAIR:
        names = _PAIR
    value = line.fields.get("id")
    is_usable = type(value) in (str, int) or (type(value) is float and math.isfinite(value))
    fault = line.fault
    if not fault and need_id and not is_usable:
        fault = _field_fault(line, "id", "a string or a number")
    for name in names:
        if not fault and not isinstance(line.fields.get(name), str):
            fault = _field_fault(line, name, "a string")
    text, *second = ("" if fault else line.fields[name] for name in names)
    case_id = json.dumps(value) if is_usable else None
    return Case(line.place, case_id, text, fault, line.fields.get("label"), *second)


def _field_fault(line: Line, name: str, wanted: str) -> str:
    if name in line.fields:
        return f'"{name}" must be {wanted}'
    return f'no "{name}" field among {json.dumps(list(line.fields)):.200}'
