import numpy as np
import pytest
import torch

from kampff.errors import InputError
from kampff.members import load_member
from tests import tiny
from train import finetune
from train.corpus import read_corpus
from train.finetune import FineTuning, mixed_precision_type
from train.members import describe
from train.recipe import Memory
from train.sampling import CropSampler

WINDOWS = [tiny.text(0, words=12), tiny.text(1, words=30)]


@pytest.fixture
def prepare(corpus_file):
    def prepare(base, memory=None, **changes):
        recipe = tiny.recipe([tiny.candidate("one", base, **({"steps": 6} | changes))])
        rows = read_corpus(corpus_file, recipe.curation, recipe.reading)
        (candidate,) = recipe.candidates
        tuning = FineTuning(describe(candidate), candidate, 0, "cpu", Memory(**memory or {}))
        return tuning, CropSampler(rows, recipe.sampling)

    return prepare


@pytest.mark.parametrize("adapter_rank", [None, 4])
@pytest.mark.parametrize("architecture", ["bert", "roberta", "modernbert"])
def test_frozen_weights_stay_and_the_others_change(
    prepare, bases, tmp_path, architecture, adapter_rank
):
    tuning, sampler = prepare(bases[architecture], adapter_rank=adapter_rank)
    before = {name: value.clone() for name, value in tuning.classifier.named_parameters()}
    stored = tuning.run(sampler, tmp_path / "checkpoint")
    changed = {n for n, p in tuning.classifier.named_parameters() if not p.equal(before[n])}
    in_top = {name for name in before if ".1." in name or ".2." in name}
    trainable = {name for name in in_top if adapter_rank is None or "lora" in name}
    assert {".1." in name for name in trainable} == {True, False}
    assert changed == trainable | {"head.weight", "head.bias"}
    assert len(stored) == len(changed)


@pytest.mark.parametrize(
    "changes", [{}, {"adapter_rank": 4}, {"pooling": "first", "frozen_layers": 0}]
)
def test_the_stored_tensors_rebuild_the_trained_network(prepare, bases, tmp_path, changes):
    tuning, sampler = prepare(bases["bert"], **changes)
    stored = tuning.run(sampler, tmp_path / "checkpoint")
    network = tuning.classifier
    expected = network(network.tokenize(WINDOWS)).tolist()
    rebuilt = load_member(network.spec, stored, "cpu")
    assert rebuilt.logits(WINDOWS) == pytest.approx(expected, abs=1e-5)


def test_a_resumed_member_ends_as_an_unbroken_one(prepare, bases, tmp_path, monkeypatch):
    monkeypatch.setattr(finetune, "CHECKPOINT_SECONDS", 0)
    tuning, sampler = prepare(bases["bert"], adapter_rank=4)
    unbroken = tuning.run(sampler, tmp_path / "unbroken")
    batch, drawn = sampler.batch, []

    def batch_or_kill(size, seed):
        drawn.append(seed[-1])
        if len(drawn) == 4:
            raise KeyboardInterrupt
        return batch(size, seed)

    monkeypatch.setattr(sampler, "batch", batch_or_kill)
    with pytest.raises(KeyboardInterrupt):
        prepare(bases["bert"], adapter_rank=4)[0].run(sampler, tmp_path / "killed")
    resumed = prepare(bases["bert"], adapter_rank=4)[0].run(sampler, tmp_path / "killed")
    assert "".join(drawn) == "0123345"
    np.testing.assert_equal(resumed, unbroken)


def test_with_no_layer_frozen_the_embeddings_train_too(prepare, bases, tmp_path):
    tuning, sampler = prepare(bases["bert"], frozen_layers=0)
    everything = dict(tuning.classifier.named_parameters())
    assert tuning.run(sampler, tmp_path / "checkpoint").keys() == everything.keys()


@pytest.mark.parametrize("adapter_rank", [None, 4])
@pytest.mark.parametrize("memory", [{"micro_batch": 3}, {"gradient_checkpointing": True}], ids=str)
def test_memory_settings_keep_fewer_activations_and_learn_the_same(
    prepare, bases, tmp_path, memory, adapter_rank
):
    def train(memory):
        tuning, sampler = prepare(bases["bert"], memory, adapter_rank=adapter_rank)
        network, kept = tuning.classifier, []
        network.register_forward_pre_hook(lambda *_: kept.append(0))

        def count(tensor):
            kept[-1] += tensor.numel()
            return tensor

        with torch.autograd.graph.saved_tensors_hooks(count, lambda tensor: tensor):
            tuning.run(sampler, tmp_path / "checkpoint")
        return max(kept), network(network.tokenize(WINDOWS)).tolist()

    (plain_kept, plain), (frugal_kept, frugal) = train({}), train(memory)
    assert frugal_kept < plain_kept / 2
    assert frugal == pytest.approx(plain, abs=1e-3)


def test_training_under_autocast_learns(prepare, bases, tmp_path, monkeypatch):
    monkeypatch.setattr(finetune, "mixed_precision_type", lambda _: torch.bfloat16)
    tuning, sampler = prepare(bases["bert"], steps=30)
    stored = tuning.run(sampler, tmp_path / "checkpoint")
    human, machine = load_member(tuning.classifier.spec, stored, "cpu").logits(WINDOWS)
    assert human < 0 < machine


@pytest.mark.parametrize(("major", "half"), [(6, None), (7, torch.float16), (9, torch.bfloat16)])
def test_precision_follows_the_card(monkeypatch, major, half):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (major, 0))
    assert mixed_precision_type("cuda") == half


def test_a_member_that_diverges_is_not_kept(prepare, bases, tmp_path):
    tuning, sampler = prepare(bases["bert"], learning_rate=1e30)
    with pytest.raises(InputError, match="diverged"):
        tuning.run(sampler, tmp_path / "checkpoint")


def test_freezing_every_layer_is_refused(prepare, bases):
    with pytest.raises(InputError, match="none of its 3 layers"):
        prepare(bases["bert"], frozen_layers=5)
