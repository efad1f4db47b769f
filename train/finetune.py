"""Fine-tune one encoder above its frozen layers, in full or through low-rank adapters."""

import statistics
import time
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.parallel import DistributedDataParallel
from tqdm import tqdm
from transformers import get_linear_schedule_with_warmup

from kampff.arrays import Tensors
from kampff.devices import is_bf16_cpu
from kampff.errors import InputError
from kampff.files import replacing
from kampff.manifest import EncoderSpec
from kampff.members.encoder import DOWN, UP, Classifier
from train import ranks
from train.freezing import checkpoint_gradients, unfreeze_top
from train.recipe import Candidate, Memory
from train.sampling import CropSampler

CHECKPOINT_SECONDS = 60
WARM_UP_SHARE = 0.06


class FineTuning:
    """One candidate's training run."""

    def __init__(
        self, spec: EncoderSpec, candidate: Candidate, seed: int, device: str, memory: Memory
    ) -> None:
        if candidate.batch_size < ranks.count():
            raise InputError(f"{candidate.name}: batch_size is below the number of processes")
        self._candidate = candidate
        self._micro_batch = memory.micro_batch or candidate.batch_size
        self._seed = f"{seed}/{candidate.name}"
        self._device_type = torch.device(device).type
        torch.manual_seed(seed)
        # eval() turns dropout off: crops hardly ever repeat, and a resumed run stays exact.
        self.classifier = Classifier(spec).eval()
        unfreeze_top(self.classifier, candidate.adapter_rank)
        if memory.gradient_checkpointing:
            checkpoint_gradients(self.classifier)
        self.classifier.to(device)
        self._shared = DistributedDataParallel(self.classifier) if ranks.count() > 1 else None
        self._trained = {n: p for n, p in self.classifier.named_parameters() if p.requires_grad}
        self._optimizer = torch.optim.AdamW(self._trained.values(), lr=candidate.learning_rate)
        self._schedule = get_linear_schedule_with_warmup(
            self._optimizer, int(candidate.steps * WARM_UP_SHARE), candidate.steps
        )
        self._half = mixed_precision_type(device)
        if is_bf16_cpu(device):
            self.classifier.use_plain_attention()
        self._scaler = torch.amp.GradScaler(self._device_type, enabled=self._half == torch.float16)

    def run(self, sampler: CropSampler, checkpoint: Path) -> Tensors:
        """Train to the end, from `checkpoint` if it exists, and return the trained tensors."""
        steps = self._candidate.steps
        done = self._restore(checkpoint) if checkpoint.exists() else 0
        saved_at = time.monotonic()
        bar = tqdm(
            range(done, steps),
            self._candidate.name,
            steps,
            initial=done,
            mininterval=10,
            disable=not ranks.is_first(),
        )
        for step in bar:
            loss = self._step(*sampler.batch(self._candidate.batch_size, f"{self._seed}/{step}"))
            bar.set_postfix(loss=f"{loss:.3f}", refresh=False)
            if ranks.is_first() and time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
                self._save(checkpoint, step + 1)
                saved_at = time.monotonic()
        return self._export()

    def _step(self, crops: list[str], labels: list[int]) -> float:
        # Cutting the longer half of the crops spends the time on text instead of on padding.
        length = statistics.median_low(map(len, self.classifier.tokenize(crops)))
        token_ids = self.classifier.tokenize(crops, length)
        own = range(ranks.own(), len(crops), ranks.count())
        self._optimizer.zero_grad()
        loss = 0.0
        for start in range(0, len(own), self._micro_batch):
            part = own[start : start + self._micro_batch]
            share = len(part) * ranks.count() / len(crops)  # processes average their gradients
            with self._shared.no_sync() if self._shared and part[-1] != own[-1] else nullcontext():
                loss += self._learn([token_ids[i] for i in part], [labels[i] for i in part], share)
        self._scaler.unscale_(self._optimizer)
        nn.utils.clip_grad_norm_(self._trained.values(), max_norm=1.0)
        self._scaler.step(self._optimizer)
        self._scaler.update()
        self._schedule.step()
        return loss

    def _learn(self, token_ids: list[list[int]], labels: list[int], share: float) -> float:
        with torch.autocast(self._device_type, self._half, enabled=self._half is not None):
            logits = (self._shared or self.classifier)(token_ids)
        loss = share * binary_cross_entropy_with_logits(logits, logits.new_tensor(labels))
        self._scaler.scale(loss).backward()
        return loss.item()

    def _export(self) -> Tensors:
        tensors = {}
        for name, parameter in self._trained.items():
            name = name.replace(".lora_A.default.weight", f".weight{DOWN}")
            name = name.replace(".lora_B.default.weight", f".weight{UP}")
            tensors[name] = parameter.detach().cpu().numpy()
        if not all(parameter.isfinite().all() for parameter in self._trained.values()):
            raise InputError(f"{self._candidate.name} diverged; lower its learning_rate")
        return tensors

    def _save(self, checkpoint: Path, done: int) -> None:
        state = {
            "done": done,
            "trained": self._trained,
            "optimizer": self._optimizer.state_dict(),
            "schedule": self._schedule.state_dict(),
        }
        with replacing(checkpoint) as draft:
            torch.save(state, draft)

    def _restore(self, checkpoint: Path) -> int:
        state: dict[str, Any] = torch.load(checkpoint, map_location="cpu", weights_only=True)
        self.classifier.load_state_dict(state["trained"], strict=False)
        self._optimizer.load_state_dict(state["optimizer"])
        self._schedule.load_state_dict(state["schedule"])
        return int(state["done"])


def mixed_precision_type(device: str) -> torch.dtype | None:
    """bf16 from Ampere on, fp16 on Volta and Turing; older cards gain nothing from either."""
    if torch.device(device).type != "cuda":
        return torch.bfloat16 if is_bf16_cpu(device) else None
    generation, _ = torch.cuda.get_device_capability(device)
    return torch.bfloat16 if generation >= 8 else torch.float16 if generation == 7 else None
