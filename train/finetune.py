"""Fine-tune one encoder above its frozen layers, in full or through low-rank adapters."""

import statistics
import time
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, inject_adapter_in_model
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits
from tqdm import tqdm
from transformers import get_linear_schedule_with_warmup

from kampff.arrays import Tensors
from kampff.errors import InputError
from kampff.files import replacing
from kampff.manifest import EncoderSpec
from kampff.members.encoder import DOWN, UP, Classifier
from train.recipe import Candidate
from train.sampling import CropSampler

CHECKPOINT_SECONDS = 60
WARM_UP_SHARE = 0.06


class FineTuning:
    """One candidate's training run."""

    def __init__(self, spec: EncoderSpec, candidate: Candidate, seed: int, device: str) -> None:
        self._candidate = candidate
        self._seed = f"{seed}/{candidate.name}"
        self._device_type = torch.device(device).type
        torch.manual_seed(seed)
        # eval() turns dropout off: crops hardly ever repeat, and a resumed run stays exact.
        self.classifier = Classifier(spec).eval()
        _unfreeze_top(self.classifier, candidate.adapter_rank)
        self.classifier.to(device)
        self._trained = {n: p for n, p in self.classifier.named_parameters() if p.requires_grad}
        self._optimizer = torch.optim.AdamW(self._trained.values(), lr=candidate.learning_rate)
        self._schedule = get_linear_schedule_with_warmup(
            self._optimizer, int(candidate.steps * WARM_UP_SHARE), candidate.steps
        )
        self._half = mixed_precision_type(device)
        self._scaler = torch.amp.GradScaler(self._device_type, enabled=self._half == torch.float16)

    def run(self, sampler: CropSampler, checkpoint: Path) -> Tensors:
        """Train to the end, from `checkpoint` if it exists, and return the trained tensors."""
        steps = self._candidate.steps
        done = self._restore(checkpoint) if checkpoint.exists() else 0
        saved_at = time.monotonic()
        bar = tqdm(range(done, steps), self._candidate.name, steps, initial=done, mininterval=10)
        for step in bar:
            loss = self._step(*sampler.batch(self._candidate.batch_size, f"{self._seed}/{step}"))
            bar.set_postfix(loss=f"{loss:.3f}", refresh=False)
            if time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
                self._save(checkpoint, step + 1)
                saved_at = time.monotonic()
        return self._export()

    def _step(self, crops: list[str], labels: list[int]) -> float:
        # Cutting the longer half of the crops spends the time on text instead of on padding.
        length = statistics.median_low(map(len, self.classifier.tokenize(crops)))
        with torch.autocast(self._device_type, self._half, enabled=self._half is not None):
            logits = self.classifier(self.classifier.tokenize(crops, length))
        loss = binary_cross_entropy_with_logits(logits, logits.new_tensor(labels))
        self._optimizer.zero_grad()
        self._scaler.scale(loss).backward()
        self._scaler.unscale_(self._optimizer)
        nn.utils.clip_grad_norm_(self._trained.values(), max_norm=1.0)
        self._scaler.step(self._optimizer)
        self._scaler.update()
        self._schedule.step()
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
        return None
    generation, _ = torch.cuda.get_device_capability(device)
    return torch.bfloat16 if generation >= 8 else torch.float16 if generation == 7 else None


def _unfreeze_top(classifier: Classifier, adapter_rank: int | None) -> None:
    spec, encoder = classifier.spec, classifier.encoder
    encoder.requires_grad_(False)
    stacks = (module for module in encoder.modules() if isinstance(module, nn.ModuleList))
    layers = next((stack for stack in stacks if len(stack) == spec.base.layers), None)
    if layers is None:
        raise InputError(f"{spec.base.id} has no stack of {spec.base.layers} layers to freeze")
    top = layers[spec.frozen_layers :]
    if adapter_rank is None:
        top.requires_grad_(True)
    else:
        linears = {module for module in top.modules() if isinstance(module, nn.Linear)}
        targets = [name for name, module in encoder.named_modules() if module in linears]
        # alpha equal to the rank makes the update plain `up @ down`, as bundles store it.
        config = LoraConfig(r=adapter_rank, lora_alpha=adapter_rank, target_modules=targets)
        inject_adapter_in_model(config, encoder)
