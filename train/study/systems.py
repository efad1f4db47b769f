"""Score each set of texts with every system that the paper compares."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import get_args

import numpy as np
from scipy.special import expit

from kampff.arrays import Floats, Integers
from kampff.calibration import fit_calibration, to_scores
from kampff.formats import ABSTAIN
from kampff.manifest import MetaKind
from kampff.members import all_logits, text_logits
from kampff.meta import fit_meta_model, held_out_margins
from kampff.text.reading import count_words
from train.members import TrainedMember
from train.pipeline import select, tabulate
from train.recipe import Recipe
from train.splits import HeldOutText

TOP = (5, 4)  # the paper's abstract keeps five members, and its results four


@dataclass(frozen=True)
class Trial:
    """A set of texts, and the members that have read it."""

    name: str
    texts: Sequence[Sequence[str]]  # as windows; none for a text that cannot be judged
    labels: Integers
    frozen: list[TrainedMember]
    full: list[TrainedMember]

    @property
    def judged(self) -> list[Sequence[str]]:
        return list(filter(None, self.texts))

    def with_abstentions(self, judged_scores: Floats) -> Floats:
        scores = np.full(len(self.texts), ABSTAIN)
        scores[[bool(windows) for windows in self.texts]] = judged_scores
        return scores

    def alone(self, members: Sequence[TrainedMember]) -> dict[str, Floats]:
        return {
            member.spec.name: self.with_abstentions(expit(text_logits(member, self.judged)))
            for member in members
        }


@dataclass(frozen=True)
class Systems:
    """Scores of one trial's texts."""

    frozen: dict[str, Floats]
    full: dict[str, Floats]
    best_member: str  # on the validation set
    own_size: int  # how many encoders the recipe keeps
    ensembles: dict[int, dict[str, Floats]] = field(default_factory=dict)  # by size, then kind


def build_systems(
    recipe: Recipe, held_out: Sequence[HeldOutText], trials: Sequence[Trial]
) -> list[Systems]:
    """The first trial is `held_out`: ensembles are fitted there, and cross-validated on it."""
    validation, everyone = trials[0], len(recipe.candidates)
    best = select(validation.frozen, held_out, 1)[0].spec.name
    found = [Systems(t.alone(t.frozen), t.alone(t.full), best, recipe.keep) for t in trials]
    for size in sorted({everyone, recipe.keep, *(n for n in TOP if n < everyone)}, reverse=True):
        kept = select(validation.frozen, held_out, size)
        table = tabulate(kept, held_out)
        for kind in get_args(MetaKind):
            spec = recipe.meta_model.model_copy(update={"kind": kind})
            model, crossed = fit_meta_model(table, spec), held_out_margins(table, spec)
            calibration = fit_calibration(crossed, table, recipe.calibration)
            for trial, systems in zip(trials, found, strict=True):
                readers = {member.spec: member for member in trial.frozen}
                logits = all_logits((readers[member.spec] for member in kept), trial.judged)
                margins = crossed if trial is validation else model.margins(logits)
                words = np.array(list(map(count_words, trial.judged)))
                scores = trial.with_abstentions(to_scores(margins, words, calibration))
                systems.ensembles.setdefault(size, {})[kind] = scores
    return found
