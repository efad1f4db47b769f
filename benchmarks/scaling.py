"""Time whole runs of predict.py at several sizes: python -m benchmarks.scaling TEXTS SIZE..."""

import json
import os
import random
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from deploy.host import peak_gb
from deploy.submission import ROOT
from kampff.console import reporting
from kampff.errors import KampffError
from kampff.records import read_lines
from kampff.tables import markdown_table


def main(
    source: Annotated[Path, typer.Argument(help="JSONL to draw the texts from.")],
    sizes: list[int],
    models: Path = ROOT / "models" / "default",
) -> None:
    with reporting():
        texts = [line.fields["text"] for line in read_lines(source)]
        random.Random(0).shuffle(texts)
        rows = []
        for size in sizes:
            seconds, memory = time_run(texts, size, models)
            rows.append([size, f"{seconds:.1f}", f"{size / seconds:.2f}", f"{memory:.2f}"])
    print(markdown_table(["texts", "seconds", "texts a second", "peak GB"], rows))


def time_run(texts: list[str], size: int, models: Path) -> tuple[float, float]:
    """Seconds, start-up included, and peak memory in GB."""
    with TemporaryDirectory() as scratch:
        dataset = Path(scratch, "dataset.jsonl")
        with dataset.open("w") as file:
            for index in range(size):
                # The number makes each text new: a run scores a repeated text only once.
                text = f"{texts[index % len(texts)]} {index}"
                print(json.dumps({"id": index, "text": text}), file=file)
        words = [sys.executable, str(ROOT / "predict.py"), str(dataset), scratch]
        started = time.monotonic()
        process = os.posix_spawn(words[0], [*words, f"--models={models}"], os.environ)
        _, status, usage = os.wait4(process, 0)
        if status:
            raise KampffError(f"predict.py failed on {size} texts")
        return time.monotonic() - started, peak_gb(usage)


if __name__ == "__main__":
    typer.run(main)
