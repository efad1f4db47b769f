"""Read labelled JSONL, as PAN, COLING and our corpus write it, and curate it."""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from tqdm import tqdm

from kampff.errors import InputError
from kampff.records import Line, read_lines
from kampff.text.reading import Reading
from train.recipe import Curation


@dataclass(frozen=True, slots=True)
class Row:
    text: str  # normalised
    words: int
    label: int
    source: str
    genre: str
    group: str


def read_corpus(path: Path, curation: Curation, reading: Reading) -> list[Row]:
    """The rows that the recipe keeps and that are long enough to judge."""
    lines = tqdm(read_lines(path), desc=f"reading {path.name}", unit=" texts", disable=None)
    rows = [row for line in lines for row in _curate(line, curation, reading)]
    if not rows:
        raise InputError(f"{path}: no text of {reading.min_words} words or more is left")
    return rows


def _curate(line: Line, curation: Curation, reading: Reading) -> Iterator[Row]:
    text, label = text_and_label(line)
    tags = _tags(line.fields)
    if any(tags[field] in values for field, values in curation.drop.items()):
        return
    for opening in curation.cut_openings:
        if found := opening.match(text):
            text = text[found.end() :]
    words = reading.words(text)[curation.skip_words.get(tags["source"], 0) :]
    if len(words) >= reading.min_words:
        text = " ".join(words)
        genre = curation.merge_genres.get(tags["genre"], tags["genre"])
        # Without groups, at least copies of one text stay on one side of a split.
        group = tags["group"] or sha256(text.encode(errors="replace")).hexdigest()
        yield Row(text, len(words), label, tags["source"], genre, group)


def text_and_label(line: Line) -> tuple[str, int]:
    text, label = line.fields.get("text"), line.fields.get("label")
    if line.fault:
        raise InputError(f"{line.place}: {line.fault}")
    if not isinstance(text, str):
        raise InputError(f'{line.place}: "text" is missing or not a string')
    if label not in (0, 1):
        raise InputError(f'{line.place}: "label" must be 0 (human) or 1 (machine), not {label!r}')
    return text, int(label)


def _tags(fields: dict[str, Any]) -> dict[str, str]:
    fields = {"genre": fields.get("sub_source"), **fields}  # COLING's name for it
    names = ("source", "genre", "model", "attack", "group")
    return {name: "" if fields.get(name) is None else str(fields[name]) for name in names}
