"""The description of a bundle, as stored in its manifest.json."""

from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from kampff.settings import Name, Settings, Share
from kampff.text.reading import Reading

FORMAT = 1


class BaseModelRef(Settings):
    """The pretrained model whose frozen weights a member borrows."""

    id: str  # on the Hugging Face hub, or a local folder
    revision: str | None = None  # the hub's commit; a local folder has none
    layers: PositiveInt  # only this many of the lowest layers are used


class EncoderSpec(Settings):
    name: Name
    kind: Literal["encoder"] = "encoder"
    base: BaseModelRef
    frozen_layers: NonNegativeInt
    pooling: Literal["mean", "first"]
    max_tokens: PositiveInt

    @property
    def summary(self) -> str:
        return f"{self.base.id}, {self.base.layers} layers, {self.frozen_layers} frozen"


class NgramSpec(Settings):
    name: Name
    kind: Literal["ngrams"] = "ngrams"
    longest: PositiveInt
    buckets: PositiveInt

    @property
    def summary(self) -> str:
        return f"word 1-{self.longest}-grams"


MemberSpec = Annotated[EncoderSpec | NgramSpec, Field(discriminator="kind")]


MetaKind = Literal[
    "bagging-svc", "bagging-trees", "soft-voting", "gradient-boosting", "stacking", "weighted-mix"
]


class MetaSpec(Settings):
    """Enough to fit the meta-model again from the table that is stored with it."""

    kind: MetaKind = "bagging-svc"
    inputs: Literal["logits", "probabilities"] = "logits"
    kernel: Literal["linear", "rbf"] = "linear"
    c: PositiveFloat = 0.1
    estimators: PositiveInt = 25
    seed: NonNegativeInt = 0


class CalibrationSpec(Settings):
    full_words: PositiveInt = 1  # the margin of a shorter text counts for less
    max_false_alarms: Share = 1  # of the held-out humans


class Calibration(CalibrationSpec):
    """score = sigmoid(slope * margin * sqrt(min(words / full_words, 1)) + intercept)"""

    slope: float
    intercept: float


class StageSpec(Settings):
    """Some members that read a text first, and may spare the others the work."""

    members: tuple[Name, ...] = Field(min_length=1)
    windows: PositiveInt  # the most that each encoder reads
    risk: float = Field(default=0.02, ge=0, le=0.5)  # that a guess errs beyond each bound


class Stage(StageSpec):
    """It guesses the ensemble's margin as `weights` times its members' logits, plus `bias`."""

    weights: tuple[float, ...]
    bias: float
    too_low: NonNegativeFloat  # by how much the guess may err
    too_high: NonNegativeFloat


class Manifest(Settings):
    format: Literal[1]
    reading: Reading
    members: tuple[MemberSpec, ...] = Field(min_length=1)
    meta_model: MetaSpec
    calibration: Calibration
    cascade: tuple[Stage, ...] = ()
    scikit_learn: str  # the version that wrote the pickle
    checksums: dict[str, str]  # SHA-256 by path in the bundle

    @model_validator(mode="after")
    def _stages_fit_the_members(self) -> Self:
        names = {member.name for member in self.members}
        for stage in self.cascade:
            if not names.issuperset(stage.members) or len(stage.weights) != len(stage.members):
                raise ValueError(f"cascade: stage {list(stage.members)} does not fit the members")
        return self
