"""Find and load the pretrained models whose frozen weights the encoders borrow."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import snapshot_download, try_to_load_from_cache
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging as transformers_logging

from kampff.errors import BundleError
from kampff.manifest import BaseModelRef

BASES_VARIABLE = "KAMPFF_BASES"
# No code: a bundle may name any repository.
_FILES = ["config.json", "model*.safetensors*", "tokenizer*", "special_tokens_map.json"]
_FILES += ["added_tokens.json", "vocab.*", "merges.txt", "*.model"]
_TORCH_FILES = ["pytorch_model*.bin*"]

logger = logging.getLogger(__name__)


def pin_base(model_id: str, revision: str | None, layers: int | None) -> BaseModelRef:
    """Download a base model and fix its commit and depth, so that it can never drift."""
    with _loading(model_id):
        is_local = Path(model_id).is_dir()
        folder = Path(model_id).resolve() if is_local else _download(model_id, revision)
        layers = _config(folder, layers).num_hidden_layers
    return BaseModelRef(
        id=str(folder) if is_local else model_id,
        revision=None if is_local else folder.name,
        layers=layers,
    )


def load_base(base: BaseModelRef) -> tuple[Any, Any]:
    """The model, cut to its depth and in fp32, and its tokenizer."""
    with _loading(base.id):
        folder = _locate(base)
        model, report = AutoModel.from_pretrained(
            folder,
            config=_config(folder, base.layers),
            dtype=torch.float32,  # the default is the stored type, in which some models overflow
            weights_only=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
        model.pooler = None
        if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
            raise ValueError(f"{folder} lacks {len(missing)} tensors, first {missing[0]}")
        # A "[SEP]" or "<s>" that a user typed is text.
        tokenizer = AutoTokenizer.from_pretrained(
            folder, split_special_tokens=True, trust_remote_code=False
        )
        # Without its files, transformers makes up a tokenizer that knows no word.
        if len(tokenizer) <= len(tokenizer.added_tokens_decoder):
            raise ValueError(f"{folder} has no tokenizer")
    return model, tokenizer


def export_base(base: BaseModelRef, bases: Path) -> None:
    """Save just the layers in use, in a folder that $KAMPFF_BASES can name."""
    folder = bases / _export_name(base)
    if folder.is_dir():
        return
    draft = folder.with_name(f".{folder.name}.draft")
    parts = load_base(base)
    with _loading(base.id):
        for part in parts:
            part.save_pretrained(draft)
    draft.rename(folder)


def _config(folder: Path, layers: int | None) -> Any:
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    if layers is not None:
        if layers > config.num_hidden_layers:
            raise ValueError(f"it has {config.num_hidden_layers} layers, not {layers}")
        config.num_hidden_layers = layers
        for name in ("layer_types", "attention_window"):  # ModernBERT's and Longformer's
            if isinstance(by_layer := getattr(config, name, None), list):
                setattr(config, name, by_layer[:layers])
    return config


def _export_name(base: BaseModelRef) -> str:
    identity = sha256(f"{base.id}@{base.revision}".encode()).hexdigest()[:12]
    return f"{Path(base.id).name}-{base.layers}-layers-{identity}"


def _locate(base: BaseModelRef) -> Path:
    bases = os.environ.get(BASES_VARIABLE)
    if bases and (exported := Path(bases, _export_name(base))).is_dir():
        return exported
    if base.revision is None:
        if not Path(base.id).is_dir():
            raise FileNotFoundError("no such folder")
        return Path(base.id)
    return _download(base.id, base.revision)


def _download(model_id: str, revision: str | None) -> Path:
    if not try_to_load_from_cache(model_id, "config.json", revision=revision):
        logger.info("downloading %s; this happens once", model_id)
    folder = Path(snapshot_download(model_id, revision=revision, allow_patterns=_FILES))
    if not any(folder.glob("model*.safetensors")):  # older models were published without them
        snapshot_download(model_id, revision=folder.name, allow_patterns=_TORCH_FILES)
    return folder


@contextmanager
def _loading(model_id: str) -> Iterator[None]:
    """Name the model in any failure, and hush the report of the layers we leave out on purpose."""
    verbosity = transformers_logging.get_verbosity()
    had_bars = transformers_logging.is_progress_bar_enabled()
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # the hub, transformers and tokenizers share no narrower class
        raise BundleError(f"base model {model_id} cannot be loaded: {error}") from error
    finally:
        transformers_logging.set_verbosity(verbosity)
        if had_bars:
            transformers_logging.enable_progress_bar()
