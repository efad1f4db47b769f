"""A pretrained encoder with a linear head."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from kampff.arrays import Floats, Tensors
from kampff.devices import is_bf16_cpu
from kampff.errors import BundleError
from kampff.manifest import EncoderSpec
from kampff.members.bases import load_base

# A stored tensor replaces the parameter of its name. A pair with these endings adds
# `up @ down` to it instead.
DOWN, UP = ".down", ".up"
# A CPU is at its peak early, and pads less in small batches.
CPU_BATCH_TOKENS, GPU_BATCH_TOKENS = 1024, 16_384
# torch compiles bf16 kernels for each length and keeps them, at some MB a length.
BF16_LENGTH_STEP = 8


class Classifier(nn.Module):
    """The network that training tunes and scoring runs."""

    def __init__(self, spec: EncoderSpec) -> None:
        super().__init__()
        self.spec = spec
        self.encoder, self.tokenizer = load_base(spec.base)
        self.head = nn.Linear(self.encoder.config.hidden_size, 1)

    def use_plain_attention(self) -> None:
        """In bf16 on a CPU, torch's fused attention is the slower one."""
        self.encoder.set_attn_implementation("eager")

    def tokenize(self, windows: Sequence[str], max_tokens: int | None = None) -> list[list[int]]:
        limit = max_tokens or self.spec.max_tokens
        encoded = self.tokenizer(list(windows), truncation=True, max_length=limit)
        return list(encoded["input_ids"])

    def forward(self, token_ids: Sequence[list[int]]) -> Tensor:
        """One logit a window."""
        length = max(map(len, token_ids))
        if self.encoder.dtype == torch.bfloat16 or torch.is_autocast_enabled("cpu"):
            length = min(length + -length % BF16_LENGTH_STEP, self.spec.max_tokens)
        batch = self.tokenizer.pad(
            {"input_ids": list(token_ids)},
            padding="max_length",
            max_length=length,
            padding_side="right",
            return_tensors="pt",
        ).to(self.head.weight.device)
        if self.encoder.config.model_type == "longformer":
            # Otherwise the first token sees only its neighbours.
            batch["global_attention_mask"] = torch.zeros_like(batch["input_ids"])
            batch["global_attention_mask"][:, 0] = 1
        states = self.encoder(**batch).last_hidden_state
        # The head is linear, so pooling its output is the same as pooling its input.
        logits: Tensor = self.head(states.to(self.head.weight.dtype)).squeeze(-1).float()
        if self.spec.pooling == "first":
            return logits[:, 0]
        mask: Tensor = batch["attention_mask"]
        return (logits * mask).sum(dim=1) / mask.sum(dim=1)


class EncoderMember:
    def __init__(self, spec: EncoderSpec, tensors: Tensors, device: str, fast: bool) -> None:
        self.classifier = Classifier(spec).eval().requires_grad_(False)
        try:
            _apply_trained(self.classifier, tensors)
        except (KeyError, RuntimeError) as error:
            message = f"member {spec.name}: its tensors do not fit {spec.base.id}: {error}"
            raise BundleError(message) from error
        self.classifier.to(device)
        self._batch_tokens = CPU_BATCH_TOKENS if device == "cpu" else GPU_BATCH_TOKENS
        if fast and is_bf16_cpu(device):
            self.classifier.use_plain_attention()
            for parameter in self.classifier.encoder.parameters():  # rotary buffers must stay exact
                parameter.data = parameter.data.bfloat16()
            # One window at a time: in bf16, the shape of a batch would show in its logits.
            self._batch_tokens = 0

    @torch.inference_mode()
    def logits(self, windows: Sequence[str]) -> Floats:
        token_ids = self.classifier.tokenize(windows)
        waiting = np.argsort([-len(ids) for ids in token_ids])  # to pad as little as possible
        result = np.empty(len(windows))
        while waiting.size:
            size = max(self._batch_tokens // len(token_ids[waiting[0]]), 1)
            batch, waiting = waiting[:size], waiting[size:]
            result[batch] = self.classifier([token_ids[index] for index in batch]).cpu().numpy()
        return result


def _apply_trained(classifier: Classifier, tensors: Tensors) -> None:
    trained = {name: torch.from_numpy(array.astype(np.float32)) for name, array in tensors.items()}
    parameters = dict(classifier.named_parameters())
    if missing := {"head.weight", "head.bias"} - trained.keys():
        raise KeyError(min(missing))
    for name, tensor in trained.items():
        if name.endswith(DOWN):
            target = name.removesuffix(DOWN)
            parameters[target].addmm_(trained[target + UP], tensor)
        elif not name.endswith(UP):
            parameters[name].copy_(tensor.view_as(parameters[name]))  # copy_ alone broadcasts
