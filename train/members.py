"""Train members and run them on some windows, reusing whatever an earlier run finished."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import joblib
import numpy as np
from pydantic_core import to_jsonable_python
from safetensors.numpy import load_file, save

from kampff.arrays import Floats, Tensors
from kampff.errors import InputError, KampffError
from kampff.files import write_whole
from kampff.manifest import EncoderSpec, MemberSpec, NgramSpec
from kampff.members import load_member
from kampff.members.bases import load_base, pin_base
from train import ranks
from train.finetune import FineTuning
from train.ngrams import fit_ngrams
from train.recipe import Candidate, Memory, Ngrams
from train.sampling import CropSampler

Plan = dict[MemberSpec, Candidate | Ngrams]


@dataclass(frozen=True)
class TrainedMember:
    """It answers from memory, for the windows that it was run on."""

    spec: MemberSpec
    weights: Path
    window_logits: dict[str, float]

    def logits(self, windows: Sequence[str]) -> Floats:
        return np.array([self.window_logits[window] for window in windows])


@dataclass(frozen=True)
class Workshop:
    """What all members of a run share."""

    folder: Path
    sampler: CropSampler
    seed: int
    memory: Memory
    device: str
    workers: int

    def make(self, plan: Plan, texts: Iterable[Sequence[str]]) -> list[TrainedMember]:
        """Each member, trained and then run on these texts' windows."""
        windows = [window for text in texts for window in text]
        jobs = (joblib.delayed(self._make)(*member, windows) for member in plan.items())
        return list(joblib.Parallel(n_jobs=self.workers)(jobs))

    def _make(
        self, spec: MemberSpec, settings: Candidate | Ngrams, windows: Sequence[str]
    ) -> TrainedMember:
        # Files are named for all that shaped them, so a changed recipe or corpus reuses none.
        stem = f"{spec.name}-{_digest(spec, settings, self.seed, self.sampler.fingerprint)}"
        weights = self.folder / f"{stem}.safetensors"
        logits = self.folder / f"{stem}-on-{_digest(windows)}.safetensors"
        if not weights.exists():
            self._train(spec, settings, weights)
        if ranks.is_first() and not logits.exists():
            member = load_member(spec, load_file(weights), self.device)
            write_whole(logits, save({"logits": member.logits(windows)}))
        ranks.wait_for_all()
        by_window = zip(windows, load_file(logits)["logits"].tolist(), strict=True)
        return TrainedMember(spec, weights, dict(by_window))

    def _train(self, spec: MemberSpec, settings: Candidate | Ngrams, weights: Path) -> None:
        checkpoint = weights.with_suffix(".checkpoint")
        tensors: Tensors = {}
        if isinstance(spec, EncoderSpec) and isinstance(settings, Candidate):
            tuning = FineTuning(spec, settings, self.seed, self.device, self.memory)
            tensors = tuning.run(self.sampler, checkpoint)
        elif isinstance(spec, NgramSpec) and isinstance(settings, Ngrams) and ranks.is_first():
            tensors = fit_ngrams(spec, settings, self.sampler, self.seed)
        if ranks.is_first():
            write_whole(weights, save({n: t.astype(np.float16) for n, t in tensors.items()}))
            checkpoint.unlink(missing_ok=True)


def plan_members(members: Iterable[Candidate | Ngrams]) -> Plan:
    """Download and try every base model, and name all that fail, before any training."""
    plan, faults = {}, []
    for settings in members:
        try:
            plan[describe(settings)] = settings
        except KampffError as error:
            faults.append(str(error))
    if faults:
        raise InputError("\n".join(faults))
    return plan


def describe(settings: Candidate | Ngrams) -> MemberSpec:
    """What the manifest will say of a member."""
    if isinstance(settings, Ngrams):
        return NgramSpec(name=settings.name, longest=settings.longest, buckets=settings.buckets)
    base = pin_base(settings.base, settings.revision, settings.layers)
    load_base(base)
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
