"""Choose which of an encoder's weights train, and how its activations are kept."""

from peft import LoraConfig, inject_adapter_in_model
from torch import nn

from kampff.errors import InputError
from kampff.members.encoder import Classifier


def unfreeze_top(classifier: Classifier, adapter_rank: int | None) -> None:
    encoder, top = classifier.encoder, _top_layers(classifier)
    encoder.requires_grad_(False)
    if adapter_rank is None:
        # With no layer frozen this is full fine-tuning, embeddings included.
        (top if classifier.spec.frozen_layers else encoder).requires_grad_(True)
    else:
        linears = {module for module in top.modules() if isinstance(module, nn.Linear)}
        targets = [name for name, module in encoder.named_modules() if module in linears]
        # alpha equal to the rank makes the update plain `up @ down`, as bundles store it.
        config = LoraConfig(r=adapter_rank, lora_alpha=adapter_rank, target_modules=targets)
        inject_adapter_in_model(config, encoder)


def checkpoint_gradients(classifier: Classifier) -> None:
    classifier.encoder.activation_checkpointing_enable({"use_reentrant": False})
    classifier.encoder.disable_input_require_grads()  # or gradients flow down the frozen layers
    for layer in _top_layers(classifier):
        layer.training = True  # only then is it checkpointed; train() would turn dropout on too


def _top_layers(classifier: Classifier) -> nn.ModuleList:
    base = classifier.spec.base
    for stack in classifier.encoder.modules():
        if isinstance(stack, nn.ModuleList) and len(stack) == base.layers:
            return stack[classifier.spec.frozen_layers :]
    raise InputError(f"{base.id} has no stack of {base.layers} layers to freeze")
