"""Markdown tables, for the terminal, model cards and benchmarks."""

import math
from collections.abc import Iterable, Sequence


def markdown_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, align: bool = False
) -> str:
    lines = [list(map(_cell, line)) for line in (header, ["---"] * len(header), *rows)]
    widths = [max(map(len, column)) if align else 0 for column in zip(*lines, strict=True)]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "-" if math.isnan(value) else f"{value:.3f}"
    # Sources' names come from the user's files, and stay text in a page or a terminal.
    text = "".join(filter(str.isprintable, " ".join(str(value).split())))
    return "".join(f"\\{char}" if char in "\\|<[`" else char for char in text)
