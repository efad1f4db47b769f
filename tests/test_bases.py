import shutil
import socket

import pytest
import torch
from huggingface_hub import constants
from huggingface_hub.utils import filter_repo_objects
from safetensors.torch import load_file, save_file

from kampff.errors import BundleError
from kampff.manifest import BaseModelRef
from kampff.members import bases as module
from kampff.members.bases import BASES_VARIABLE, export_base, load_base, pin_base
from tests import tiny


@pytest.mark.parametrize("architecture", ["bert", "roberta", "modernbert"])
def test_an_export_holds_only_the_layers_in_use_and_needs_no_network(
    bases, architecture, tmp_path, monkeypatch
):
    on_hub = BaseModelRef(id="someone/model", revision="0" * 40, layers=2)
    with monkeypatch.context() as online:
        online.setattr(module, "_download", lambda *_: bases[architecture])
        export_base(on_hub, tmp_path)
        expected = load_base(on_hub)[0].state_dict()
    monkeypatch.setenv(BASES_VARIABLE, str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "empty"))
    for name in ("socket", "getaddrinfo"):
        monkeypatch.setattr(socket, name, lambda *_, **__: pytest.fail("used the network"))
    torch.testing.assert_close(load_base(on_hub)[0].state_dict(), expected)
    with pytest.raises(BundleError, match="it has 2 layers"):
        load_base(BaseModelRef(id=str(next(tmp_path.iterdir())), layers=tiny.LAYERS + 1))


def test_a_base_that_is_not_at_hand_offline_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(BundleError, match="base model someone/model cannot be loaded"):
        load_base(BaseModelRef(id="someone/model", revision="0" * 40, layers=2))


def test_more_layers_than_the_base_has_are_refused(bases):
    with pytest.raises(BundleError, match="it has 3 layers, not 4"):
        pin_base(bases["bert"], None, 4)


def test_special_tokens_in_a_text_stay_text(bases):
    _, tokenizer = load_base(pin_base(bases["bert"], None, None))
    tokens = tokenizer.tokenize("the [SEP] [PAD] [CLS] and")
    assert set(tokens) == {"the", "[UNK]", "and"}


@pytest.mark.parametrize("lost", ["tokenizer", "tensor"])
def test_an_incomplete_base_is_not_filled_in_with_noise(bases, tmp_path, lost):
    folder = shutil.copytree(bases["bert"], tmp_path / "base")
    if lost == "tokenizer":
        for file in folder.glob("tokenizer*"):
            file.unlink()
    else:
        tensors = load_file(folder / "model.safetensors")
        del tensors["embeddings.word_embeddings.weight"]
        save_file(tensors, folder / "model.safetensors")
    with pytest.raises(BundleError, match=lost):
        load_base(BaseModelRef(id=str(folder), layers=2))


def test_weights_in_torchs_own_format_load_but_run_no_code(bases, tmp_path):
    class Toucher:
        def __reduce__(self):
            return open, (str(tmp_path / "touched"), "w")

    folder = shutil.copytree(bases["bert"], tmp_path / "base")
    base = pin_base(str(folder), None, None)
    weights = load_base(pin_base(bases["bert"], None, None))[0].state_dict()
    (folder / "model.safetensors").unlink()
    torch.save(weights, folder / "pytorch_model.bin")
    torch.testing.assert_close(load_base(base)[0].state_dict(), weights)
    torch.save(weights | {"more": Toucher()}, folder / "pytorch_model.bin")
    with pytest.raises(BundleError, match="Weights only load failed"):
        load_base(base)
    assert not (tmp_path / "touched").exists()


@pytest.mark.parametrize("published", [["model.safetensors"], []])
def test_torchs_format_is_downloaded_only_for_want_of_safetensors(tmp_path, monkeypatch, published):
    def download(model_id, revision, allow_patterns):
        for name in filter_repo_objects(files, allow_patterns=allow_patterns):
            (tmp_path / name).touch()
        return tmp_path

    files = ["modeling.py", "training_args.bin", "pytorch_model.bin", *published]
    monkeypatch.setattr(module, "snapshot_download", download)
    assert [file.name for file in module._download("someone/model", None).iterdir()] == files[-1:]
