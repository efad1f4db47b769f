import subprocess
import sys

import pytest
import yaml

from kampff import Detector
from kampff.bundle import MANIFEST, MODEL_CARD
from kampff.errors import InputError
from kampff.metrics import measure
from tests import tiny
from tests.conftest import ROOT, SHARED, needs_shared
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
        ("candidates: [", "line 1"),
    ],
)
def test_a_bad_recipe_is_explained(tmp_path, content, cause):
    (tmp_path / "recipe.yml").write_text(content)
    with pytest.raises(InputError, match=f"(?s)recipe.yml: .*{cause}"):
        Recipe.from_yaml(tmp_path / "recipe.yml")


@needs_shared
def test_metrics_agree_with_the_official_evaluator():
    cases = tiny.read_jsonl(SHARED / "evaluator-cases" / "cases.jsonl")
    cases = [case for case in cases if len(set(case["truth"])) == 2]
    assert cases
    for case in cases:
        ours = measure(case["truth"], [0.5 if a is None else a for a in case["answers"]])
        for name in ("roc-auc", "brier", "c@1", "f1", "f05u"):
            assert ours[name] == pytest.approx(case["expected"][name] or 0, abs=6e-4)
