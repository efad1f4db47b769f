import json
import pickle
from pathlib import Path

import joblib
import numpy as np
import pytest
from safetensors.numpy import load_file, save
from sklearn.ensemble import BaggingClassifier
from sklearn.svm import SVC

from kampff import Detector
from kampff.bundle import MANIFEST, META_MODEL, META_TABLE
from kampff.errors import BundleError
from kampff.files import checksum
from tests import tiny

TEXTS = [tiny.text(0), tiny.text(1)]
MEMBER = "members/adapted.safetensors"


def edit_manifest(folder, change):
    fields = json.loads((folder / MANIFEST).read_text())
    change(fields)
    (folder / MANIFEST).write_text(json.dumps(fields))


def forge(folder, name, content):
    """Replace a file as a stranger would, with a checksum to match."""
    (folder / name).write_bytes(content)
    edit_manifest(folder, lambda m: m["checksums"].update({name: checksum(folder / name)}))


def test_joblib_reads_the_meta_model(bundle_dir):
    model = joblib.load(bundle_dir / META_MODEL)
    assert isinstance(model, BaggingClassifier)
    assert all(isinstance(estimator, SVC) for estimator in model.estimators_)


def test_a_pickle_that_names_another_class_is_refused_unrun(bundle_copy, tmp_path):
    class Toucher:
        def __reduce__(self):
            return open, (str(tmp_path / "touched"), "w")

    forge(bundle_copy, META_MODEL, pickle.dumps(Toucher()))
    with pytest.raises(BundleError, match=r"meta_model\.pkl.*io\.open, which is not allowed"):
        Detector.load(bundle_copy)
    assert not (tmp_path / "touched").exists()


def test_another_scikit_learn_refits_and_never_opens_the_pickle(bundle_copy, detector):
    forge(bundle_copy, META_MODEL, b"not to be read")
    edit_manifest(bundle_copy, lambda manifest: manifest.update(scikit_learn="1.0.0"))
    refitted = Detector.load(bundle_copy, device="cpu")
    assert refitted.score(TEXTS) == pytest.approx(detector.score(TEXTS), abs=1e-9)


@pytest.mark.parametrize("name", [MANIFEST, META_MODEL, META_TABLE, MEMBER])
@pytest.mark.parametrize(
    ("damage", "cause"),
    [(Path.unlink, "No such file"), (lambda f: f.write_bytes(f.read_bytes()[:-9]), "damaged")],
)
def test_a_damaged_file_is_named(bundle_copy, name, damage, cause):
    damage(bundle_copy / name)
    with pytest.raises(BundleError, match=f"{name}: {cause}"):
        Detector.load(bundle_copy)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m.update(format=99), "format 99 needs a newer Kampff"),
        (lambda m: m.pop("calibration"), "calibration: Field required"),
        (lambda m: m["members"][0].update(name="../../outside"), "name: String should match"),
        (lambda m: m["members"].pop(), "not a Bagging-SVC over 3 members"),
        (
            lambda m: m["members"][0]["base"].update(id="/gone"),
            "base model /gone .* no such folder",
        ),
    ],
)
def test_a_wrong_manifest_is_explained(bundle_copy, change, message):
    edit_manifest(bundle_copy, change)
    with pytest.raises(BundleError, match=message):
        Detector.load(bundle_copy)


@pytest.mark.parametrize("stray", ["head.weight", "encoder.elsewhere"])
def test_tensors_that_do_not_fit_the_base_are_refused(bundle_copy, stray):
    tensors = load_file(bundle_copy / MEMBER) | {stray: np.ones(1, np.float16)}
    forge(bundle_copy, MEMBER, save(tensors))
    with pytest.raises(BundleError, match="member adapted: its tensors do not fit"):
        Detector.load(bundle_copy)


@pytest.mark.parametrize("field", ["score", "exact"])
def test_a_bundle_saved_in_format_1_keeps_its_scores(monkeypatch, set_bf16, field):
    """Never regenerate these files: they stand for the bundles that users have saved."""
    set_bf16(False)
    monkeypatch.chdir(Path(__file__).parent / "data" / "format-1")
    expected = tiny.read_jsonl("scores.jsonl")
    detector = Detector.load("bundle", device="cpu", exact=field == "exact")
    scores = detector.score(case["text"] for case in expected)
    assert scores == pytest.approx([case[field] for case in expected], abs=1e-4)
