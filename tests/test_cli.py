import json
import subprocess
import sys
from pathlib import Path

from kampff.members.bases import BASES_VARIABLE
from tests import tiny
from tests.conftest import ROOT


def test_inspect_json_is_only_json(kampff):
    described = json.loads(kampff("inspect", "--json").stdout)
    assert [member["kind"] for member in described["members"]] == ["encoder"] * 3 + ["ngrams"]
    assert described["meta_model"] == "bagging-svc"


def test_inspect_names_each_member(kampff, detector):
    shown = kampff("inspect").stdout
    assert all(member.name in shown for member in detector.bundle.manifest.members)


def test_a_missing_bundle_is_named(kampff, tmp_path):
    result = kampff("inspect", "--json", "--models", tmp_path)
    assert (result.exit_code, result.stdout) == (2, "")
    assert f"{tmp_path / 'manifest.json'}: No such file" in result.stderr


def test_fetched_bases_stand_in_for_the_originals(kampff, bases, tmp_path, request):
    dataset = tiny.write_jsonl(tmp_path / "in.jsonl", [{"id": 1, "text": tiny.text(1)}])
    kampff("predict", dataset, tmp_path / "before")
    assert kampff("fetch", "--to", tmp_path / "bases").exit_code == 0
    originals = Path(bases["bert"]).parent
    moved = originals.rename(tmp_path / "moved")
    request.addfinalizer(lambda: moved.rename(originals))
    kampff("predict", dataset, tmp_path / "after", **{BASES_VARIABLE: tmp_path / "bases"})
    before, after = (
        tiny.read_jsonl(tmp_path / n / "predictions.jsonl") for n in ("before", "after")
    )
    assert after == before


def test_the_command_line_starts_without_torch_or_train():
    code = "import sys, kampff.cli; print(sorted({'torch', 'sklearn', 'train'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "[]\n"
