"""Let a few members answer the texts whose verdict the others would not change."""

from collections.abc import Mapping, Sequence

import numpy as np
from sklearn.linear_model import LinearRegression

from kampff.arrays import Flags, Floats, Integers
from kampff.calibration import to_scores
from kampff.manifest import Calibration, EncoderSpec, MemberSpec, Stage, StageSpec
from kampff.members import Member, text_logits
from kampff.text.windows import spread


def glance(
    stage: StageSpec, members: Mapping[MemberSpec, Member], texts: Sequence[Sequence[str]]
) -> Floats:
    """A row for each text, given as its windows, and a column for each member of the stage."""
    specs = {spec.name: spec for spec in members}
    few = [spread(windows, stage.windows) for windows in texts]
    # Other members cost next to nothing, so they watch over the windows that encoders pass by.
    return np.column_stack(
        [
            text_logits(members[spec], few if isinstance(spec, EncoderSpec) else texts)
            for spec in map(specs.__getitem__, stage.members)
        ]
    )


def fit_stage(spec: StageSpec, logits: Floats, margins: Floats) -> Stage:
    """Learn to guess the whole ensemble's margins from a glance, and how far off that can be."""
    line = LinearRegression().fit(logits, margins)
    too_low, too_high = np.quantile(line.predict(logits) - margins, [spec.risk, 1 - spec.risk])
    fitted = {"weights": line.coef_.tolist(), "bias": line.intercept_}
    errors = {"too_low": max(-too_low, 0), "too_high": max(too_high, 0)}
    return Stage.model_validate(dict(spec) | fitted | errors)


def guess_margins(stage: Stage, logits: Floats) -> Floats:
    return np.asarray(logits @ stage.weights + stage.bias)


def is_settled(stage: Stage, guesses: Floats, words: Integers, calibration: Calibration) -> Flags:
    """Whether the verdict stands even if the guess is off. This holds wherever the line is."""
    is_machine = to_scores(guesses - stage.too_high, words, calibration) > 0.5
    return is_machine | (to_scores(guesses + stage.too_low, words, calibration) < 0.5)


def accusing_margins(stages: Sequence[Stage], glances: Sequence[Floats], margins: Floats) -> Floats:
    """For each text, the margin that a line must exceed so that no stage can flag it."""
    early = (
        guess_margins(stage, logits) - stage.too_high
        for stage, logits in zip(stages, glances, strict=True)
    )
    return np.asarray(np.max([margins, *early], axis=0))
