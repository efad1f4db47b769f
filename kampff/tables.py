"""Markdown tables, for model cards and benchmarks."""

from collections.abc import Iterable, Sequence


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(_cell, line))} |" for line in lines)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    # Sources' names come from the user's corpus, and stay text.
    text = " ".join(str(value).split())
    return "".join(f"\\{char}" if char in "\\|<[`" else char for char in text)
