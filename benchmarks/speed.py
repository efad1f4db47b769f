"""Set the default path beside --exact and one RoBERTa: python -m benchmarks.speed CORPUS_DIR"""

import random
import timeit
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import median_low
from typing import Annotated

import numpy as np
import torch
import typer
from torch import nn

from benchmarks.accuracy import score, show
from benchmarks.cache import CACHE, load_cached
from benchmarks.processes import PREDICT, time_python, time_scoring
from benchmarks.suites import Suites, Text, read_texts
from kampff.bundle import default_folder
from kampff.cascade import guess_margins, is_settled
from kampff.console import reporting
from kampff.detector import Detector
from kampff.devices import follow_cpu_quota, is_bf16_cpu
from kampff.members.encoder import EncoderMember

ONE_ROBERTA = str(Path(__file__).with_name("one_roberta.py"))
PER_SUITE_AND_CLASS = 15
START_UPS = 3
KERNEL_WINDOWS = 32
MATRIX = 2048


def main(
    corpus: Annotated[Path, typer.Argument(help="Holds dev.jsonl.gz.")],
    models: Path | None = None,
    cache: Path = CACHE,
) -> None:
    with reporting():
        follow_cpu_quota()
        dev = read_texts(corpus / "dev.jsonl.gz")
        timed = sample(dev)
        show_times(timed, f"--models={models or default_folder()}")
        show_kernels(Detector.load(models, device="cpu"), timed)
        default = load_cached(models, cache)
        show_stages(default, dev)
        show_accuracy(default, load_cached(models, cache, exact=True), dev)


def sample(dev: Sequence[Text]) -> list[str]:
    rng, texts = random.Random(0), []
    for cell in sorted({(text.suite, text.label) for text in dev}):
        in_cell = [text.text for text in dev if (text.suite, text.label) == cell]
        texts += rng.sample(in_cell, min(PER_SUITE_AND_CLASS, len(in_cell)))
    return rng.sample(texts, len(texts))


def show_times(texts: Sequence[str], models: str) -> None:
    one_text = partial(time_scoring, PREDICT, texts[:1], models)
    import_torch = partial(time_python, "-c", "import torch")
    one_text()  # so that no download is timed
    time_scoring(ONE_ROBERTA, texts[:1])
    costs = {
        "default": time_scoring(PREDICT, texts, models),
        "--exact": time_scoring(PREDICT, texts, models, "--exact"),
        "one roberta-base": time_scoring(ONE_ROBERTA, texts),
    }
    starts = {
        name: median_low(run() for _ in range(START_UPS))
        for name, run in (("import torch", import_torch), ("default, one text", one_text))
    }
    device = torch.cuda.get_device_name() if torch.cuda.is_available() else "the CPU"
    for title, table in ((f"{len(texts)} texts on {device}", costs), ("Start-up", starts)):
        first = next(iter(table.values())).seconds
        rows = (
            [name, f"{cost.seconds:.1f}", f"{cost.seconds / first:.1f}", f"{cost.peak_gb:.2f}"]
            for name, cost in table.items()
        )
        show(title, ["process", "seconds", "times the first", "peak GB"], rows)


def show_kernels(detector: Detector, texts: Sequence[str]) -> None:
    """Only products of weights and real tokens count as work; padding and attention do not."""
    dtype = torch.bfloat16 if is_bf16_cpu(detector.panel.device) else torch.float32
    matrix = torch.rand(MATRIX, MATRIX, dtype=dtype)
    peak = 2 * MATRIX**3 / min(timeit.repeat(lambda: matrix @ matrix, number=1, repeat=8))
    reading = detector.bundle.manifest.reading
    windows = [window for text in texts[:KERNEL_WINDOWS] for window in reading.windows(text)[:1]]
    rows = []
    for spec, member in detector.panel.members.items():
        if isinstance(member, EncoderMember):
            network = member.classifier
            weights = sum(m.weight.numel() for m in network.modules() if isinstance(m, nn.Linear))
            tokens = sum(map(len, network.tokenize(windows)))
            seconds = min(timeit.repeat(partial(member.logits, windows), number=1, repeat=2))
            share = 2 * weights * tokens / seconds / peak
            rows.append([spec.name, round(tokens / seconds), f"{share:.0%}"])
    title = f"Encoders against the CPU's peak of {peak / 1e9:.0f} G operations a second"
    title += f" in {str(dtype).removeprefix('torch.')}"
    show(title, ["member", "tokens a second", "share of the peak"], rows)


def show_stages(detector: Detector, dev: Sequence[Text]) -> None:
    manifest, found = detector.bundle.manifest, detector.weigh(text.text for text in dev)
    undecided, rows = np.full(len(found.words), True), []
    for stage, logits in zip(manifest.cascade, found.glances, strict=True):
        settled = is_settled(stage, guess_margins(stage, logits), found.words, manifest.calibration)
        rows.append([", ".join(stage.members), stage.windows, (undecided & settled).mean()])
        undecided &= ~settled
    rows.append(["all, and the meta-model", manifest.reading.max_windows, undecided.mean()])
    show("Where dev's texts are answered", ["members", "windows", "share"], rows)


def show_accuracy(default: Detector, exact: Detector, dev: Sequence[Text]) -> None:
    suites, rows = Suites(dev), []
    fast, whole = (score(detector, (text.text for text in dev)) for detector in (default, exact))
    for name, scores in (("default", fast), ("--exact", whole)):
        flagged = sum(
            value > 0.5 for text, value in zip(dev, scores, strict=True) if not text.label
        )
        rows.append([name, f"{suites.average(scores)['mean']:.4f}", flagged])
    show("Dev", ["path", "mean", "humans flagged"], rows)
    lost = suites.interval(
        lambda at: suites.measure(whole, at)["mean"] - suites.measure(fast, at)["mean"]
    )
    print(f"Mean lost against --exact, paired 95% interval: {lost}.")


if __name__ == "__main__":
    typer.run(main)
