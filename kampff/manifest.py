"""The description of a bundle, as stored in its manifest.json."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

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


class MetaSpec(Settings):
    """Enough to fit the meta-model again from the table that is stored with it."""

    kind: Literal["bagging-svc"] = "bagging-svc"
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


class Manifest(Settings):
    format: Literal[1]
    reading: Reading
    members: tuple[MemberSpec, ...] = Field(min_length=1)
    meta_model: MetaSpec
    calibration: Calibration
    scikit_learn: str  # the version that wrote the pickle
    checksums: dict[str, str]  # SHA-256 by path in the bundle
