"""Time whole processes, start-up included."""

import json
import os
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from deploy.host import peak_gb
from deploy.submission import ROOT
from kampff.errors import KampffError

PREDICT = str(ROOT / "predict.py")


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    peak_gb: float


def time_python(*words: str) -> Cost:
    started = time.monotonic()
    process = os.posix_spawn(sys.executable, [sys.executable, *words], os.environ)
    _, status, usage = os.wait4(process, 0)
    if status:
        raise KampffError(f"python {' '.join(words)} failed")
    return Cost(time.monotonic() - started, peak_gb(usage))


def time_scoring(script: str, texts: Iterable[str], *options: str) -> Cost:
    """The script takes a JSONL file and an output folder, as predict.py does."""
    with TemporaryDirectory() as scratch:
        dataset = Path(scratch, "dataset.jsonl")
        with dataset.open("w") as file:
            for index, text in enumerate(texts):
                print(json.dumps({"id": index, "text": text}), file=file)
        return time_python(script, str(dataset), scratch, *options)
