"""Measure shading and `calibrate`'s promise: python -m benchmarks.evidence CORPUS_DIR"""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from tqdm import tqdm

from benchmarks.cache import CACHE, load_cached
from benchmarks.suites import Suites, Text, read_texts
from kampff.arrays import Flags
from kampff.calibration import guarantee, to_scores
from kampff.console import reporting
from kampff.detector import Detector
from kampff.ensemble import load_table
from kampff.explain.passages import score_passages
from kampff.meta import held_out_margins
from kampff.tables import markdown_table

PART_WORDS = (150, 220)
SPLICES_PER_SUITE = 10
HUMANS_PER_SUITE = 18
HUMAN_WORDS = 500
SPLITS = 1000


def main(
    corpus: Annotated[Path, typer.Argument(help="Holds dev.jsonl.gz.")],
    models: Path | None = None,
    cache: Path = CACHE,
) -> None:
    with reporting():
        detector = load_cached(models, cache)
        show_promise(detector)
        show_shading(detector, read_texts(corpus / "dev.jsonl.gz"))


def show_promise(detector: Detector) -> None:
    """Set the line on half of the bundle's held-out humans, and try it on the other half."""
    manifest, table = detector.bundle.manifest, load_table(detector.bundle)
    margins, rng = held_out_margins(table, manifest.meta_model), np.random.default_rng(0)
    rows = []
    for share in (0.01, 0.05):
        rates = []
        for _ in range(SPLITS):
            known, others = np.array_split(rng.permutation(np.flatnonzero(table.labels == 0)), 2)
            line = guarantee(manifest.calibration, margins[known], table.words[known], share, 0.95)
            rates.append((to_scores(margins[others], table.words[others], line) > 0.5).mean())
        rows.append([share, len(known), np.mean(rates), np.mean(np.array(rates) <= share)])
    header = ["--fpr", "texts given", "others flagged, mean", "splits within --fpr"]
    print(markdown_table(header, rows), end="\n\n", flush=True)


def show_shading(detector: Detector, dev: Sequence[Text]) -> None:
    rng = random.Random(0)
    mixed, human = [], []
    for rows in tqdm(Suites(dev).rows.values(), disable=None):
        suite = [dev[row] for row in rng.sample(rows.tolist(), len(rows))]
        for parts in splices(suite, rng):
            truth = [part.label for part in parts for _ in part.text.split()]
            mixed.append(shaded_words(detector, " ".join(part.text for part in parts)) == truth)
        for text in [text for text in suite if text.label == 0][:HUMANS_PER_SUITE]:
            human.append(shaded_words(detector, text.first(HUMAN_WORDS).text))
    right, wrong = (np.concatenate(words).mean() for words in (mixed, human))
    print(f"{len(mixed)} spliced texts: {right:.1%} of the words are shaded correctly.")
    print(f"{len(human)} human texts: {wrong:.1%} of the words are shaded.")


def splices(suite: Sequence[Text], rng: random.Random) -> Iterator[list[Text]]:
    """Two or three parts of alternating classes, cut without regard to sentences."""
    long_enough = [text for text in suite if len(text.text.split()) >= PART_WORDS[0]]
    classes = [[text for text in long_enough if text.label == label] for label in (0, 1)]
    for first in range(SPLICES_PER_SUITE if all(classes) else 0):
        labels = [(first + part) % 2 for part in range(rng.randint(2, 3))]
        yield [rng.choice(classes[label]).first(rng.randint(*PART_WORDS)) for label in labels]


def shaded_words(detector: Detector, text: str) -> Flags:
    passages = score_passages(detector, text)
    words = [len(text[passage.start : passage.end].split()) for passage in passages]
    return np.repeat([passage.score > 0.5 for passage in passages], words)


if __name__ == "__main__":
    typer.run(main)
