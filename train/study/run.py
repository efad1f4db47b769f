"""Train what the study needs, and write what it finds."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from kampff.errors import InputError
from kampff.records import read_lines
from train import ranks
from train.corpus import text_and_label
from train.members import plan_members
from train.pipeline import Run, assemble, prepare
from train.recipe import Recipe
from train.study.findings import find
from train.study.report import write_report
from train.study.systems import Trial, build_systems

VALIDATION = "validation"

logger = logging.getLogger(__name__)


def run_study(recipe: Recipe, run: Run, foreign: Sequence[Path]) -> None:
    names = [VALIDATION, *(path.name for path in foreign)]
    if len(set(names)) < len(names):
        raise InputError(f"the sets need different file names, not {names}")
    frozen = plan_members(recipe.members)
    full = plan_members(each.model_copy(update={"frozen_layers": 0}) for each in recipe.candidates)
    material = prepare(recipe, run)
    sets = [[(text.windows, text.label) for text in material.held_out]]
    for path in foreign:
        cases = map(text_and_label, read_lines(path))
        sets.append([(material.reading.windows(text), label) for text, label in cases])
        if len({label for windows, label in sets[-1] if windows}) < 2:
            raise InputError(f"{path}: needs texts of both classes that are long enough to judge")
    trials = []
    for name, cases_read in zip(names, sets, strict=True):
        texts, labels = zip(*cases_read, strict=True)
        members = (material.workshop.make(plan, texts) for plan in (frozen, full))
        trials.append(Trial(name, texts, np.array(labels), *members))
    if ranks.is_first():
        assemble(recipe, material, trials[0].frozen, run.out / "bundle")
        systems = build_systems(recipe, material.held_out, trials)
        write_report([find(*pair) for pair in zip(trials, systems, strict=True)], run.out)
        logger.info("wrote %s", run.out / "study.md")
