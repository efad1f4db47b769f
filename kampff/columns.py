"""Stream the rows of a CSV or Parquet file as records."""

import csv
from collections.abc import Collection, Iterator
from pathlib import Path

from kampff.errors import InputError, needs_extra
from kampff.records import MAX_RECORD_CHARACTERS, Line, encoding_fault

PARQUET_ROWS_AT_ONCE = 256


def read_csv(path: Path) -> Iterator[Line]:
    csv.field_size_limit(MAX_RECORD_CHARACTERS)
    try:
        with path.open(encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
            # Without strict, a quote that is never closed swallows the rows after it unseen.
            rows = csv.DictReader(file, strict=True)
            names = rows.fieldnames or []
            if repeated := {name for name in names if name and names.count(name) > 1}:
                raise InputError(f"{path}: it has column {min(repeated)!r} more than once")
            while line := _next_row(rows, path):
                yield line
    except (OSError, csv.Error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def _next_row(rows: "csv.DictReader[str]", path: Path) -> Line | None:
    place = f"{path}:{rows.reader.line_num + 1}"
    try:
        fields = next(rows, None)
    except csv.Error as error:
        return Line(place, {}, f"broken CSV, up to line {rows.reader.line_num}: {error}")
    if fields is None:
        return None
    if None in fields or None in fields.values():
        return Line(place, fields, "its number of columns is not the header's")
    return Line(place, fields, encoding_fault(",".join(fields.values())))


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
