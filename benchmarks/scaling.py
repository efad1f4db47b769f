"""Time whole runs of predict.py at several sizes: python -m benchmarks.scaling TEXTS SIZE..."""

import random
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.processes import PREDICT, time_scoring
from kampff.bundle import default_folder
from kampff.console import reporting
from kampff.records import read_lines
from kampff.tables import markdown_table


def main(
    source: Annotated[Path, typer.Argument(help="JSONL to draw the texts from.")],
    sizes: list[int],
    models: Path | None = None,
) -> None:
    with reporting():
        texts = [line.fields["text"] for line in read_lines(source)]
        random.Random(0).shuffle(texts)
        rows = []
        for size in sizes:
            # The number makes each text new: a run scores a repeated text only once.
            numbered = (f"{texts[index % len(texts)]} {index}" for index in range(size))
            cost = time_scoring(PREDICT, numbered, f"--models={models or default_folder()}")
            rows.append([size, f"{cost.seconds:.1f}", f"{size / cost.seconds:.2f}", cost.peak_gb])
    print(markdown_table(["texts", "seconds", "texts a second", "peak GB"], rows))


if __name__ == "__main__":
    typer.run(main)
