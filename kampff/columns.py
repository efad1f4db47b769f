"""Stream the rows of a CSV or Parquet file as records."""

import csv
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from kampff.errors import InputError, needs_extra
from kampff.records import MAX_RECORD_CHARACTERS, Line, encoding_fault

if TYPE_CHECKING:
    from _csv import Reader

PARQUET_ROWS_AT_ONCE = 256


def read_csv(path: Path) -> Iterator[Line]:
    csv.field_size_limit(MAX_RECORD_CHARACTERS)
    try:
        with path.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            # Without strict, a quote that is never closed swallows the rows after it unseen.
            rows = csv.reader(file, strict=True, skipinitialspace=True)
            names = [name.strip().lower() for name in next(filter(_is_filled, rows), [])]
            if repeated := {name for name in names if name and names.count(name) > 1}:
                raise InputError(f"{path}: it has column {min(repeated)!r} more than once")
            if len(names) == 1 and not {";", "\t"}.isdisjoint(names[0]):
                raise InputError(f"{path}: commas must separate the columns in {names[0]!r:.80}")
            yield from _read_rows(rows, names, path)
    except (OSError, csv.Error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def _read_rows(rows: "Reader", names: list[str], path: Path) -> Iterator[Line]:
    while True:
        place = f"{path}:{rows.line_num + 1}"
        try:
            cells = next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            yield Line(place, {}, f"broken CSV, up to line {rows.line_num}: {error}")
            continue
        if not _is_filled(cells):
            continue
        fields = dict(zip(names, cells, strict=False))
        if len(cells) != len(names):
            yield Line(place, fields, "its number of columns is not the header's")
        else:
            yield Line(place, fields, encoding_fault(",".join(cells)))


def _is_filled(cells: list[str]) -> bool:
    return any(map(str.strip, cells))


def read_parquet(path: Path, wanted: Collection[str]) -> Iterator[Line]:
    with needs_extra("ray"):
        import pyarrow.parquet
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            names = file.schema_arrow.names
            batches = file.iter_batches(PARQUET_ROWS_AT_ONCE, columns=set(names) & set(wanted))
            rows = (row for batch in batches for row in batch.to_pylist())
            for number, row in enumerate(rows, start=1):
                # The columns that are not read still show in the message about a missing one.
                yield Line(f"{path}: row {number}", dict.fromkeys(names) | row)
    except (OSError, UnicodeDecodeError, pyarrow.ArrowException) as error:
        raise InputError(f"{path}: {error}") from error
