"""From a recipe and a corpus to a bundle."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import joblib
import numpy as np
from sklearn.metrics import roc_auc_score

from kampff.arrays import Floats
from kampff.calibration import fit_calibration, to_scores
from kampff.cascade import fit_stage, glance
from kampff.devices import AUTO, choose_device
from kampff.ensemble import Ensemble, save_bundle
from kampff.manifest import EncoderSpec, Stage, StageSpec
from kampff.members import all_logits, text_logits
from kampff.meta import MetaTable, held_out_margins
from kampff.text.reading import Reading, count_words, language_of
from train.card import write_card
from train.corpus import Row, read_corpus
from train.members import TrainedMember, Workshop, describe
from train.recipe import Recipe
from train.sampling import CropSampler
from train.splits import HeldOutText, draw_held_out, split_rows

LANGUAGE_SAMPLE = 2000
MIN_LANGUAGE_SHARE = 0.02

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    """Where a run reads, writes and computes. None of it is the recipe's business."""

    train: Path
    out: Path
    val: Path | None = None
    work: Path | None = None
    device: str = AUTO
    workers: int = 1


def train_bundle(recipe: Recipe, run: Run) -> Ensemble:
    # Whatever can fail at once comes before the hours of training.
    device = choose_device(run.device)
    specs = [describe(settings) for settings in recipe.members]
    train = read_corpus(run.train, recipe.curation, recipe.reading)
    val = read_corpus(run.val, recipe.curation, recipe.reading) if run.val else None
    split = split_rows(train, val, recipe.held_out.sources, recipe.seed)
    reading = _with_languages(recipe.reading, split.training)
    held_out = draw_held_out(split, recipe.held_out, reading, recipe.seed)
    work = run.work or Path(f"{run.out.resolve()}.work")
    for folder in (run.out, work):
        folder.mkdir(parents=True, exist_ok=True)

    logger.info("%d texts train on %s; %d are held out", len(split.training), device, len(held_out))
    sampler = CropSampler(split.training, recipe.sampling)
    windows = [window for text in held_out for window in text.windows]
    workshop = Workshop(work, sampler, windows, recipe.seed, device)
    trained = joblib.Parallel(n_jobs=run.workers)(
        joblib.delayed(workshop.make)(spec, settings)
        for spec, settings in zip(specs, recipe.members, strict=True)
    )

    kept = select(trained, held_out, recipe.keep)
    table = _tabulate(kept, held_out)
    margins = held_out_margins(table, recipe.meta_model)
    calibration = fit_calibration(margins, table, recipe.calibration)
    members = {member.spec: member.tensors for member in kept}
    cascade = _fit_cascade(recipe.cascade, kept, held_out, margins)
    ensemble = Ensemble(reading, members, table, recipe.meta_model, calibration, cascade)
    scores = to_scores(margins, table.words, calibration)
    card = write_card(recipe, ensemble, split.training, held_out, trained, scores)
    save_bundle(ensemble, card, run.out)
    logger.info("wrote %s with %s; %s can go", run.out, ", ".join(s.name for s in members), work)
    return ensemble


def select(
    trained: Sequence[TrainedMember], held_out: Sequence[HeldOutText], keep: int
) -> list[TrainedMember]:
    """The best encoders by held-out ROC-AUC, best first, then the members of other kinds."""
    encoders = [member for member in trained if isinstance(member.spec, EncoderSpec)]
    labels, texts = [text.label for text in held_out], [text.windows for text in held_out]
    encoders.sort(key=lambda each: roc_auc_score(labels, text_logits(each, texts)), reverse=True)
    others = [member for member in trained if not isinstance(member.spec, EncoderSpec)]
    return encoders[:keep] + others


def _tabulate(members: Sequence[TrainedMember], held_out: Sequence[HeldOutText]) -> MetaTable:
    return MetaTable(
        logits=all_logits(members, [text.windows for text in held_out]),
        labels=np.array([text.label for text in held_out]),
        words=np.array([count_words(text.windows) for text in held_out]),
    )


def _fit_cascade(
    stages: Sequence[StageSpec],
    kept: Sequence[TrainedMember],
    held_out: Sequence[HeldOutText],
    margins: Floats,
) -> tuple[Stage, ...]:
    members, texts = {member.spec: member for member in kept}, [text.windows for text in held_out]
    fitted = []
    for stage in stages:
        if dropped := set(stage.members) - {spec.name for spec in members}:
            logger.warning("a stage is left out of the cascade, as %s was not kept", min(dropped))
        else:
            fitted.append(fit_stage(stage, glance(stage, members, texts), margins))
    return tuple(fitted)


def _with_languages(reading: Reading, rows: Sequence[Row]) -> Reading:
    """Unless the recipe says otherwise, a bundle judges only the languages that it trained on."""
    if "languages" in reading.model_fields_set:
        return reading
    sample = rows[:: 1 + len(rows) // LANGUAGE_SAMPLE]
    counts = Counter(language_of(row.text) for row in sample)
    common = [code for code, count in counts.items() if count >= MIN_LANGUAGE_SHARE * len(sample)]
    return reading.model_copy(update={"languages": tuple(sorted(common))})
