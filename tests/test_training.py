import shutil
import subprocess
import sys

import numpy as np
import pytest
import yaml

from kampff import Detector
from kampff.bundle import MANIFEST, MODEL_CARD, Bundle
from kampff.devices import is_bf16_cpu
from kampff.ensemble import load_table
from kampff.errors import InputError
from tests import tiny
from tests.conftest import ROOT
from train.finetune import FineTuning
from train.pipeline import Run, train_bundle
from train.recipe import Recipe


@pytest.fixture
def two(bases):
    return [tiny.candidate(name, bases["bert"], steps=15) for name in ("first", "second")]


@pytest.fixture
def started(monkeypatch):
    """The name of each member whose fine-tuning starts. A name in `kill_at` is killed once."""
    names, kill_at, run = [], set(), FineTuning.run

    def watched(self, *arguments):
        names.append(self.classifier.spec.name)
        if names[-1] in kill_at:
            kill_at.clear()
            raise KeyboardInterrupt
        return run(self, *arguments)

    monkeypatch.setattr(FineTuning, "run", watched)
    return names, kill_at


def test_the_weakest_candidate_is_left_out(trained):
    ensemble, folder = trained
    kept = {"full", "adapted", "modern", "ngrams"}
    assert {spec.name for spec in ensemble.members} == kept
    assert {file.stem for file in (folder / "members").iterdir()} == kept


def test_the_card_gives_data_settings_figures_and_limits(bundle_dir):
    card = (bundle_dir / MODEL_CARD).read_text()
    for part in ("| untrained |", "| ensemble |", "| source-3 |", "keep: 3", "under 10 words"):
        assert part in card


def test_a_bundle_knows_the_language_that_it_trained_on(trained):
    assert trained[0].reading.languages == ("en",)


def test_a_killed_run_finishes_without_redoing_a_member(two, corpus_file, tmp_path, started):
    names, kill_at = started
    kill_at.add("second")
    with pytest.raises(KeyboardInterrupt):
        train_bundle(tiny.recipe(two), Run(corpus_file, tmp_path / "killed", device="cpu"))
    train_bundle(tiny.recipe(two), Run(corpus_file, tmp_path / "killed", device="cpu"))
    assert names == ["first", "second", "second"]
    train_bundle(tiny.recipe(two), Run(corpus_file, tmp_path / "unbroken", device="cpu"))
    killed, unbroken = ((tmp_path / run / MANIFEST).read_text() for run in ("killed", "unbroken"))
    assert killed == unbroken


def test_only_what_a_change_touches_is_trained_again(two, corpus_file, tmp_path, started):
    out = tmp_path / "bundle"
    train_bundle(tiny.recipe(two), Run(corpus_file, out))
    train_bundle(tiny.recipe([two[0], two[1] | {"steps": 16}], keep=1), Run(corpus_file, out))
    assert len(list((out / "members").iterdir())) == 1
    other_corpus = tiny.write_jsonl(tmp_path / "other.jsonl", tiny.corpus(150))
    train_bundle(tiny.recipe(two[:1]), Run(other_corpus, out))
    assert started[0] == ["first", "second", "second", "first"]


def test_the_command_trains_with_two_workers(two, corpus_file, tmp_path):
    recipe = tmp_path / "recipe.yml"
    recipe.write_text(yaml.safe_dump(tiny.recipe(two).model_dump(mode="json")))
    options = ["--train", corpus_file, "--out", tmp_path / "bundle", "--workers", "2"]
    subprocess.run([sys.executable, "-m", "train", recipe, *options], cwd=ROOT, check=True)
    human, machine = Detector.load(tmp_path / "bundle").score([tiny.text(0), tiny.text(1)])
    assert human < 0.5 < machine


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("candidates: [{name: a, base: b, stepz: 1}]", "candidates.0.stepz: Extra inputs"),
        ("candidates: [{name: a, base: b}]", "keep is 5, but there are 1"),
        ("candidates: [{name: a, base: b}, {name: a, base: c}]", "different names"),
        (
            "{candidates: [{name: a, base: b}], keep: 1, cascade: [{members: [c], windows: 1}]}",
            "a stage takes",
        ),
        ("candidates: [", "line 1"),
    ],
)
def test_a_bad_recipe_is_explained(tmp_path, content, cause):
    (tmp_path / "recipe.yml").write_text(content)
    with pytest.raises(InputError, match=f"(?s)recipe.yml: .*{cause}"):
        Recipe.from_yaml(tmp_path / "recipe.yml")


def test_every_base_that_cannot_be_had_is_named_before_training(
    two, corpus_file, tmp_path, started
):
    folders = [shutil.copytree(two[0]["base"], tmp_path / name) for name in ("one", "other")]
    for folder in folders:
        (folder / "model.safetensors").unlink()
    recipe = tiny.recipe([*two, *(tiny.candidate(each.name, str(each)) for each in folders)])
    with pytest.raises(InputError, match=r"(?s)one cannot be loaded.*other cannot be loaded"):
        train_bundle(recipe, Run(corpus_file, tmp_path / "bundle"))
    assert not started[0]


def test_two_processes_learn_what_one_learns(two, corpus_file, tmp_path):
    uneven = [two[0] | {"batch_size": 7}, two[1] | {"frozen_layers": 0}]
    recipe = tiny.recipe(uneven, memory={"micro_batch": 3, "gradient_checkpointing": True})
    (tmp_path / "recipe.yml").write_text(yaml.safe_dump(recipe.model_dump(mode="json")))
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    loopback = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    options = ["--train", corpus_file, "--out", tmp_path / "two", "--device", "cpu"]
    command = [*torchrun, *loopback, "-m", "train", tmp_path / "recipe.yml", *options]
    subprocess.run(command, cwd=ROOT, check=True)
    train_bundle(tiny.recipe(uneven), Run(corpus_file, tmp_path / "one", device="cpu"))
    one, both = (load_table(Bundle.open(tmp_path / name)).logits for name in ("one", "two"))
    tolerance = 0.05 if is_bf16_cpu("cpu") else 0.02  # bf16 rounds by batch
    assert np.sort(both) == pytest.approx(np.sort(one), abs=tolerance)


@pytest.mark.parametrize("path", sorted(ROOT.glob("train/recipes/*.yml")), ids=lambda p: p.name)
def test_our_recipes_choose_five_of_six_under_a_bagging_svc(path):
    recipe = Recipe.from_yaml(path)
    assert (len({each.base for each in recipe.candidates}), recipe.keep) == (6, 5)
    assert recipe.meta_model.kind == "bagging-svc"
