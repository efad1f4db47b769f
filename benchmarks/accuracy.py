"""Print the accuracy tables of docs/results.md: python -m benchmarks.accuracy CORPUS_DIR"""

import random
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from tqdm import tqdm

from benchmarks.cache import CACHE, load_cached
from benchmarks.disguises import DISGUISES
from benchmarks.suites import Suites, Text, in_equal_pairs, read_texts
from kampff.arrays import Floats
from kampff.console import reporting
from kampff.detector import Detector
from kampff.ensemble import load_table
from kampff.formats import ABSTAIN
from kampff.tables import markdown_table
from train.recipe import Recipe

SHORT_CUTS = (60, 100, 200)
UNSEEN_PAIRS = 150


def main(
    corpus: Annotated[Path, typer.Argument(help="Holds dev, val and imitated-classics.jsonl.gz.")],
    models: Path | None = None,
    recipe: Path = Path("train/recipes/default.yml"),
    cache: Path = CACHE,
) -> None:
    with reporting():
        detector = load_cached(models, cache)
        dev = read_texts(corpus / "dev.jsonl.gz")
        scores = score(detector, (text.text for text in dev))
        show_suites("Dev", dev, scores)
        show_members(detector, dev, scores)
        show_disguises(detector, dev, scores)

        classics = read_texts(corpus / "imitated-classics.jsonl.gz")
        caught = (score(detector, (text.text for text in classics)) > ABSTAIN).sum()
        print(f"Imitated classics: {caught} of {len(classics)} caught.\n")

        settings = Recipe.from_yaml(recipe)
        val = read_texts(corpus / "val.jsonl.gz", settings.curation.drop.get("model", ()))
        unseen = [text for text in val if text.suite in settings.held_out.sources]
        pairs = in_equal_pairs(unseen, UNSEEN_PAIRS)
        scores = score(detector, (text.text for text in pairs))
        show_suites(f"{len(pairs)} texts of held-out sources, at equal lengths", pairs, scores)
        show_short_cuts(detector, dev)


def score(detector: Detector, texts: Iterable[str]) -> Floats:
    return np.array(detector.score(tqdm(list(texts), leave=False, disable=None)))


def show(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"{title}:\n\n{markdown_table(header, rows)}\n", flush=True)


def show_suites(title: str, texts: Sequence[Text], scores: Floats) -> None:
    suites = Suites(texts)
    table = {name: row for name, row in suites.each(scores).items() if name}
    table["all"] = suites.average(scores)
    show(title, ["suite", *table["all"]], ([name, *row.values()] for name, row in table.items()))
    mean = suites.interval(lambda rows: suites.measure(scores, rows)["mean"])
    flagged = suites.interval(lambda rows: suites.measure(scores, rows)["flagged"])
    print(f"95% intervals: mean {mean}, flagged {flagged}.\n")


def show_members(detector: Detector, texts: Sequence[Text], ensemble: Floats) -> None:
    manifest, suites = detector.bundle.manifest, Suites(texts)
    found = detector.weigh(text.text for text in texts)
    votes = found.votes(load_table(detector.bundle), manifest.calibration)
    alone = dict(zip((spec.name for spec in manifest.members), votes.T, strict=True))
    figures = {name: suites.average(scores) for name, scores in alone.items()}
    header = ["roc-auc", "mean", "flagged", "caught"]
    rows = ([name, *map(row.get, header)] for name, row in figures.items())
    show("Each member alone, calibrated as the ensemble is", ["member", *header], rows)
    best = max(figures, key=lambda name: figures[name]["mean"])
    gain = suites.interval(
        lambda at: suites.measure(ensemble, at)["mean"] - suites.measure(alone[best], at)["mean"]
    )
    print(f"The ensemble's mean less that of {best}, paired 95% interval: {gain}.\n")


def show_disguises(detector: Detector, texts: Sequence[Text], plain: Floats) -> None:
    rows = []
    for name, disguise in DISGUISES.items():
        rng = random.Random(0)
        scores = score(detector, (disguise(text.text, rng) for text in texts))
        rows.append([name, (np.sign(scores - ABSTAIN) != np.sign(plain - ABSTAIN)).sum()])
    show("Disguises", ["disguise", f"verdicts flipped, of {len(texts)}"], rows)


def show_short_cuts(detector: Detector, texts: Sequence[Text]) -> None:
    header, rows = ["mean", "flagged", "caught"], []
    for words in SHORT_CUTS:
        scores = score(detector, (text.first(words).text for text in texts))
        figures = Suites(texts).average(scores)
        rows.append([words, *map(figures.get, header), (scores == ABSTAIN).sum()])
    show("Dev cut to its first words", ["words", *header, "abstentions"], rows)


if __name__ == "__main__":
    typer.run(main)
