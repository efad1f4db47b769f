"""Every choice that training makes, as read from a YAML recipe."""

import re
from typing import Literal, Self

from pydantic import (
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from kampff.manifest import CalibrationSpec, MetaSpec, StageSpec
from kampff.settings import Name, Settings, Share
from kampff.text.reading import Reading


class Curation(Settings):
    """What to leave out of the corpus because it would teach the wrong thing."""

    drop: dict[Literal["source", "genre", "model", "attack"], tuple[str, ...]] = {}
    cut_openings: tuple[re.Pattern[str], ...] = ()
    skip_words: dict[str, NonNegativeInt] = {}  # by source
    merge_genres: dict[str, str] = {}


class Augmentation(Settings):
    """The share of crops, of either class, that get each change."""

    typos: Share = 0
    lower_case: Share = 0
    dropped_punctuation: Share = 0
    shuffled_sentences: Share = 0


class Sampling(Settings):
    crop_words: tuple[PositiveInt, PositiveInt] = (40, 110)
    genre_weights: dict[str, PositiveFloat] = {}
    source_weights: dict[str, PositiveFloat] = {}
    augmentation: Augmentation = Augmentation()


class HeldOut(Settings):
    """The texts that rank the members and fit the meta-model."""

    sources: tuple[str, ...] = ()
    texts: PositiveInt = 2000
    unseen_share: Share = 0.7  # drawn from `sources`; the rest come from the validation rows
    crop_words: tuple[PositiveInt, PositiveInt] = (50, 440)


class Candidate(Settings):
    name: Name
    base: str
    revision: str | None = None
    layers: PositiveInt | None = None
    frozen_layers: NonNegativeInt = 5
    adapter_rank: PositiveInt | None = None  # None trains the unfrozen layers in full
    pooling: Literal["mean", "first"] = "mean"
    max_tokens: PositiveInt = 512
    steps: PositiveInt = 1000
    batch_size: PositiveInt = 16
    learning_rate: PositiveFloat = 5e-5


class Ngrams(Settings):
    name: Name = "ngrams"
    longest: PositiveInt = 2
    buckets: PositiveInt = 2**20
    crops: PositiveInt = 100_000
    c: PositiveFloat = 10


class Memory(Settings):
    """Trades time for memory. It does not change what is learnt, so it may change mid-run."""

    micro_batch: PositiveInt | None = None  # crops at once; gradients add up over the batch
    gradient_checkpointing: bool = False


class Recipe(Settings):
    seed: NonNegativeInt = 0
    reading: Reading = Reading()
    curation: Curation = Curation()
    sampling: Sampling = Sampling()
    held_out: HeldOut = HeldOut()
    candidates: tuple[Candidate, ...] = Field(min_length=1)
    memory: Memory = Memory()
    keep: PositiveInt = 5
    ngrams: Ngrams | None = None
    meta_model: MetaSpec = MetaSpec()
    calibration: CalibrationSpec = CalibrationSpec()
    cascade: tuple[StageSpec, ...] = ()
    card_notes: str = ""

    @property
    def members(self) -> tuple[Candidate | Ngrams, ...]:
        return (*self.candidates, self.ngrams) if self.ngrams else self.candidates

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        names = [member.name for member in self.members]
        if len(set(names)) < len(names):
            raise ValueError(f"members need different names, not {names}")
        if self.keep > len(self.candidates):
            raise ValueError(
                f"keep is {self.keep}, but there are {len(self.candidates)} candidates"
            )
        encoders = {candidate.name for candidate in self.candidates}
        for stage in self.cascade:
            if not set(stage.members) <= set(names) or encoders.isdisjoint(stage.members):
                raise ValueError(
                    f"a stage takes an encoder and any others of {names}, not {list(stage.members)}"
                )
        for shortest, longest in (self.sampling.crop_words, self.held_out.crop_words):
            if shortest > longest:
                raise ValueError(f"crop_words is [shortest, longest], not [{shortest}, {longest}]")
        return self
