"""Train one member and run it on the held-out texts, reusing whatever a killed run finished."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np
from pydantic_core import to_jsonable_python
from safetensors.numpy import load_file, save

from kampff.arrays import Floats, Tensors
from kampff.errors import InputError
from kampff.files import write_whole
from kampff.manifest import EncoderSpec, MemberSpec, NgramSpec
from kampff.members import load_member
from kampff.members.bases import pin_base
from train.finetune import FineTuning
from train.ngrams import fit_ngrams
from train.recipe import Candidate, Ngrams
from train.sampling import CropSampler


@dataclass(frozen=True)
class TrainedMember:
    spec: MemberSpec
    tensors: Tensors
    held_out_logits: dict[str, float]  # by window

    def logits(self, windows: Sequence[str]) -> Floats:
        return np.array([self.held_out_logits[window] for window in windows])


@dataclass(frozen=True)
class Workshop:
    """What all members of a run share."""

    folder: Path
    sampler: CropSampler
    held_out_windows: Sequence[str]
    seed: int
    device: str

    def make(self, spec: MemberSpec, settings: Candidate | Ngrams) -> TrainedMember:
        # Files are named for all that shaped them, so a changed recipe or corpus reuses none.
        stem = f"{spec.name}-{_digest(spec, settings, self.seed, self.sampler.fingerprint)}"
        weights = self.folder / f"{stem}.safetensors"
        if not weights.exists():
            checkpoint = self.folder / f"{stem}.checkpoint"
            trained = self._train(spec, settings, checkpoint)
            write_whole(weights, save({n: t.astype(np.float16) for n, t in trained.items()}))
            checkpoint.unlink(missing_ok=True)
        tensors = load_file(weights)
        logits = self.folder / f"{stem}-on-{_digest(self.held_out_windows)}.safetensors"
        if not logits.exists():
            member = load_member(spec, tensors, self.device)
            write_whole(logits, save({"logits": member.logits(self.held_out_windows)}))
        by_window = zip(self.held_out_windows, load_file(logits)["logits"].tolist(), strict=True)
        return TrainedMember(spec, tensors, dict(by_window))

    def _train(self, spec: MemberSpec, settings: Candidate | Ngrams, checkpoint: Path) -> Tensors:
        if isinstance(spec, EncoderSpec) and isinstance(settings, Candidate):
            return FineTuning(spec, settings, self.seed, self.device).run(self.sampler, checkpoint)
        assert isinstance(spec, NgramSpec) and isinstance(settings, Ngrams)
        return fit_ngrams(spec, settings, self.sampler, self.seed)


def describe(settings: Candidate | Ngrams) -> MemberSpec:
    """What the manifest will say of a member. This downloads its base model."""
    if isinstance(settings, Ngrams):
        return NgramSpec(name=settings.name, longest=settings.longest, buckets=settings.buckets)
    base = pin_base(settings.base, settings.revision, settings.layers)
    if settings.frozen_layers >= base.layers:
        raise InputError(
            f"{settings.name}: frozen_layers is {settings.frozen_layers}, "
            f"which leaves none of its {base.layers} layers to train"
        )
    return EncoderSpec(
        name=settings.name,
        base=base,
        frozen_layers=settings.frozen_layers,
        pooling=settings.pooling,
        max_tokens=settings.max_tokens,
    )


def _digest(*parts: object) -> str:
    return sha256(json.dumps(to_jsonable_python(parts), sort_keys=True).encode()).hexdigest()[:12]
