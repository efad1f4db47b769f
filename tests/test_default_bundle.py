"""End to end, with the committed bundle. The first run downloads its base models."""

import json
import os
import subprocess
import sys

import pytest

from kampff import Detector
from kampff.bundle import Bundle
from kampff.metrics import measure
from tests import tiny
from tests.conftest import ROOT, SHARED, needs_shared
from train.recipe import Recipe

DEFAULT = ROOT / "models" / "default"
EXAMPLES = {row["id"]: row["text"] for row in tiny.read_jsonl(ROOT / "examples" / "dataset.jsonl")}


@pytest.fixture(scope="module")
def default():
    return Detector.load(DEFAULT, device="cpu")


def test_it_is_five_encoders_under_a_bagging_svc_and_small(kampff):
    described = json.loads(kampff("inspect", "--json", "--models", DEFAULT).stdout)
    assert [member["kind"] for member in described["members"]].count("encoder") == 5
    assert described["meta_model"] == "bagging-svc"
    assert sum(file.stat().st_size for file in DEFAULT.rglob("*")) < 40e6


def test_it_matches_the_committed_recipe():
    manifest = Bundle.open(DEFAULT).manifest
    recipe = Recipe.from_yaml(ROOT / "train" / "recipes" / "default.yml")
    assert (manifest.reading, manifest.meta_model) == (recipe.reading, recipe.meta_model)
    assert {spec.name for spec in manifest.members} < {member.name for member in recipe.members}


def test_special_tokens_stay_text_and_a_score_ignores_its_batch(default):
    odd = f"{EXAMPLES['abstract']} <s> </s> <pad> <mask> [SEP] [PAD] \ud800 {'x' * 20_000}"
    (alone,) = default.score([odd])
    assert default.score([EXAMPLES["story"] * 40, odd])[1] == pytest.approx(alone, abs=1e-5)
    assert alone != 0.5


@needs_shared
def test_pans_smoke_set(default):
    cases = tiny.read_jsonl(SHARED / "pan-smoke" / "input" / "dataset.jsonl")
    truth = {row["id"]: row["label"] for row in tiny.read_jsonl(SHARED / "pan-smoke/truth.jsonl")}
    scores = default.score(case["text"] for case in cases)
    assert measure([truth[case["id"]] for case in cases], scores)["mean"] >= 0.85


def test_the_installed_package_scores_the_examples_from_any_folder(tmp_path):
    site = tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, ROOT]
    subprocess.run(pip, check=True)

    def installed(*words):
        command, env = [site / "bin" / "kampff", *words], os.environ | {"PYTHONPATH": str(site)}
        return subprocess.check_output(command, cwd=tmp_path, env=env, text=True)

    assert json.loads(installed("inspect", "--json"))["folder"].startswith(str(site))
    answers = map(json.loads, installed("predict", ROOT / "examples").splitlines())
    scores = {answer["id"]: answer["label"] for answer in answers}
    assert min(scores["essay"], scores["story"]) > 0.5 == scores["too-short"] == scores["german"]
    assert (site / "kampff" / "explain" / "report.html").is_file()
