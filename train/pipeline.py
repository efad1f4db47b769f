"""From a recipe and a corpus to a bundle."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from sklearn.metrics import roc_auc_score

from kampff.arrays import Floats
from kampff.calibration import fit_calibration, to_scores
from kampff.cascade import fit_stage, glance
from kampff.devices import AUTO, choose_device
from kampff.ensemble import Ensemble, save_bundle
from kampff.errors import InputError
from kampff.manifest import EncoderSpec, Stage, StageSpec
from kampff.members import all_logits, text_logits
from kampff.meta import MetaTable, held_out_margins
from kampff.text.reading import Reading, count_words, language_of
from train import ranks
from train.card import write_card
from train.corpus import Row, read_corpus
from train.members import TrainedMember, Workshop, plan_members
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


@dataclass(frozen=True)
class Material:
    """A corpus, read and split."""

    reading: Reading
    training: list[Row]
    held_out: list[HeldOutText]
    workshop: Workshop


def train_bundle(recipe: Recipe, run: Run) -> None:
    plan = plan_members(recipe.members)
    material = prepare(recipe, run)
    trained = material.workshop.make(plan, (text.windows for text in material.held_out))
    if ranks.is_first():
        assemble(recipe, material, trained, run.out)


def prepare(recipe: Recipe, run: Run) -> Material:
    """Whatever can fail at once fails here, before the hours of training."""
    device = choose_device(run.device)
    if ranks.count() > 1 and run.workers > 1:
        raise InputError("under torchrun all processes train one member; leave out --workers")
    train = read_corpus(run.train, recipe.curation, recipe.reading)
    val = read_corpus(run.val, recipe.curation, recipe.reading) if run.val else None
    split = split_rows(train, val, recipe.held_out.sources, recipe.seed)
    reading = _with_languages(recipe.reading, split.training)
    held_out = draw_held_out(split, recipe.held_out, reading, recipe.seed)
    work = run.work or Path(f"{run.out.resolve()}.work")
    for folder in (run.out, work):
        folder.mkdir(parents=True, exist_ok=True)
    logger.info("%d texts train on %s; %d are held out", len(split.training), device, len(held_out))
    logger.info("finished members and checkpoints are kept in %s", work)
    sampler = CropSampler(split.training, recipe.sampling)
    workshop = Workshop(work, sampler, recipe.seed, recipe.memory, device, run.workers)
    return Material(reading, split.training, held_out, workshop)


def assemble(
    recipe: Recipe, material: Material, trained: Sequence[TrainedMember], out: Path
) -> None:
    held_out = material.held_out
    kept = select(trained, held_out, recipe.keep)
    table = tabulate(kept, held_out)
    margins = held_out_margins(table, recipe.meta_model)
    calibration = fit_calibration(margins, table, recipe.calibration)
    members = {member.spec: load_file(member.weights) for member in kept}
    cascade = _fit_cascade(recipe.cascade, kept, held_out, margins)
    ensemble = Ensemble(material.reading, members, table, recipe.meta_model, calibration, cascade)
    scores = to_scores(margins, table.words, calibration)
    card = write_card(recipe, ensemble, material.training, held_out, trained, scores)
    save_bundle(ensemble, card, out)
    logger.info("wrote %s with %s", out, ", ".join(spec.name for spec in members))


def select(
    trained: Sequence[TrainedMember], held_out: Sequence[HeldOutText], keep: int
) -> list[TrainedMember]:
    """The best encoders by held-out ROC-AUC, best first, then the members of other kinds."""
    encoders = [member for member in trained if isinstance(member.spec, EncoderSpec)]
    labels, texts = [text.label for text in held_out], [text.windows for text in held_out]
    encoders.sort(key=lambda each: roc_auc_score(labels, text_logits(each, texts)), reverse=True)
    others = [member for member in trained if not isinstance(member.spec, EncoderSpec)]
    return encoders[:keep] + others


def tabulate(members: Sequence[TrainedMember], held_out: Sequence[HeldOutText]) -> MetaTable:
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
