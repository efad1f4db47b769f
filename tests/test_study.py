import json
from typing import get_args

import pytest
import yaml
from typer.testing import CliRunner

from kampff import Detector
from kampff import ensemble as ensemble_module
from kampff.calibration import to_scores
from kampff.manifest import MetaKind
from kampff.meta import fit_meta_model
from tests import tiny
from train import members, resampling
from train.study.__main__ import app

TEXTS = [tiny.text(0), tiny.text(1)]


@pytest.mark.parametrize("kind", get_args(MetaKind))
def test_each_meta_model_is_saved_and_loaded_and_no_tree_is_unpickled(
    train_with, kind, monkeypatch
):
    ensemble, folder = train_with(meta_model={"kind": kind, "inputs": "probabilities", "c": 1})
    if kind != "bagging-svc":
        monkeypatch.setattr(ensemble_module, "unpickle", lambda _: pytest.fail("unpickled"))
    detector = Detector.load(folder, device="cpu")
    found, (human, machine) = detector.weigh(TEXTS), detector.score(TEXTS)
    before = fit_meta_model(ensemble.table, ensemble.meta_spec).margins(found.logits)
    assert human < 0.5 < machine
    assert [human, machine] == pytest.approx(to_scores(before, found.words, ensemble.calibration))


def test_one_command_makes_every_comparison_and_a_second_loads_no_member(
    bases, corpus_file, tmp_path, monkeypatch
):
    monkeypatch.setattr(resampling, "RESAMPLES", 20)
    weak = tiny.candidate("weak", bases["bert"], steps=1, learning_rate=1e-9, pooling="first")
    recipe = tiny.recipe([weak, tiny.candidate("strong", bases["bert"], steps=15)], keep=1)
    (tmp_path / "recipe.yml").write_text(yaml.safe_dump(recipe.model_dump(mode="json")))
    reversed_labels = [{"text": tiny.text(at % 2, at), "label": 1 - at % 2} for at in range(19)]
    foreign = tiny.write_jsonl(tmp_path / "odd.jsonl", [*reversed_labels, {"text": "", "label": 0}])
    out = tmp_path / "study"
    words = [tmp_path / "recipe.yml", "--train", corpus_file, "--foreign", foreign, "--out", out]

    def study():
        assert CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).exit_code == 0
        return json.loads((out / "study.json").read_text())

    validation, odd = first = study()
    assert list(validation["members"]) == ["strong", "strong, full", "weak", "weak, full"]
    assert len(validation["ensembles"]) == 2 * len(get_args(MetaKind))
    assert validation["ensembles"]["stacking, top 2"]["f1"]["low"] > 0.9
    assert odd["ensembles"]["stacking, top 2"]["accuracy"]["value"] == 1 / 20  # the abstention
    assert "bagging-svc less strong, the best member" in odd["differences"]
    assert "| weighted-mix, top 1 | 1.000 (1.000, 1.000) |" in (out / "study.md").read_text()
    assert (out / "study.png").read_bytes().startswith(b"\x89PNG")
    assert Detector.load(out / "bundle").score(TEXTS)[1] > 0.5
    monkeypatch.setattr(members, "load_member", lambda *_: pytest.fail("loaded a member"))
    assert study() == first
