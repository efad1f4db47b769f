"""Read answers and truth, and join them by id."""

import json
import logging
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kampff.arrays import Floats, Integers
from kampff.errors import InputError
from kampff.formats import ABSTAIN
from kampff.records import Line, read_lines

UNTAGGED = "(none)"
IDS_SHOWN = 5

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Joined:
    """A row for each case of the truth. In a pair, 1 means that text2 is the human one."""

    labels: Integers
    scores: Floats
    tags: dict[str, list[str]]  # by field of the truth
    missing: int


def join(predictions: Path, truth: Path, fields: Collection[str]) -> Joined:
    cases = {}
    for case_id, line, label in _read(truth):
        if label not in (0, 1):
            raise InputError(f"{line.place}: the truth of id {case_id} is {label}, not 0 or 1")
        cases[case_id] = int(label), {name: _tag(line.fields.get(name)) for name in fields}
    if not cases:
        raise InputError(f"{truth}: holds no case")
    answers, unknown = {}, []
    for case_id, line, score in _read(predictions):
        answers[case_id] = score
        if case_id not in cases:
            unknown.append(f"{case_id:.200} at {line.place}")
    if unknown:
        shown = ", ".join(unknown[:IDS_SHOWN])
        raise InputError(f'{len(unknown)} ids are not in {truth} (7 is not "7"): {shown}')
    return Joined(
        labels=np.array([label for label, _ in cases.values()]),
        scores=np.array([answers.get(case_id, ABSTAIN) for case_id in cases]),
        tags={name: [tags[name] for _, tags in cases.values()] for name in fields},
        missing=len(cases) - len(answers),
    )


def _read(path: Path) -> Iterator[tuple[str, Line, float]]:
    """Each line with its id, as JSON, and its value."""
    seen = set()
    for line in read_lines(path):
        if line.fault or "id" not in line.fields:
            raise InputError(f"{line.place}: " + (line.fault or 'no "id" field'))
        case_id = json.dumps(line.fields["id"])
        if case_id in seen:
            logger.warning("%s: duplicate id %.200s; the last one counts", line.place, case_id)
        seen.add(case_id)
        yield case_id, line, _value(line, case_id)


def _value(line: Line, case_id: str) -> float:
    name = "is_human" if "is_human" in line.fields else "label"
    value = line.fields.get(name)
    if name == "is_human" and value in ([True, False], [False, True]):
        value = value[1]
    if not isinstance(value, int | float) or not 0 <= value <= 1:
        raise InputError(
            f'{line.place}: "{name}" of id {case_id:.200} must be a number from 0 to 1, '
            f"not {json.dumps(value):.50}"
        )
    return float(value)


def _tag(value: object) -> str:
    return UNTAGGED if value is None else str(value)
