import shutil
from pathlib import Path
from unittest import mock

import pytest
import torch
from hypothesis import settings
from typer.testing import CliRunner

from kampff import Detector
from kampff.cli import app
from tests import tiny
from train import pipeline

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)  # tiny models only lose by more

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device here")
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="no ../shared with PAN's texts here")


@pytest.fixture(scope="session")
def bases(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bases")
    return {name: tiny.make_base(folder / name, name) for name in ("bert", "roberta", "modernbert")}


@pytest.fixture(scope="session")
def corpus_file(tmp_path_factory):
    return tiny.write_jsonl(tmp_path_factory.mktemp("corpus") / "train.jsonl", tiny.corpus())


@pytest.fixture(scope="session")
def recipe(bases):
    candidates = [
        tiny.candidate("untrained", bases["bert"], steps=1, learning_rate=1e-9, pooling="first"),
        tiny.candidate("full", bases["bert"]),
        tiny.candidate("adapted", bases["roberta"], adapter_rank=4, layers=2),
        tiny.candidate("modern", bases["modernbert"], adapter_rank=4, layers=2),
    ]
    return tiny.recipe(candidates, keep=3, ngrams={"crops": 200, "buckets": 512})


@pytest.fixture(scope="session")
def train_with(tmp_path_factory, recipe, corpus_file):
    """Trains the tiny recipe with some changes, reusing its members.

    Returns the ensemble as training left it in memory, and the folder that it was saved to.
    """
    work = tmp_path_factory.mktemp("work")

    def train(**changes):
        run = pipeline.Run(corpus_file, tmp_path_factory.mktemp("bundle"), work=work, device="cpu")
        changed = recipe.model_validate(recipe.model_dump(exclude_unset=True) | changes)
        with mock.patch.object(pipeline, "save_bundle", wraps=pipeline.save_bundle) as saving:
            pipeline.train_bundle(changed, run)
        return saving.call_args.args[0], run.out

    return train


@pytest.fixture(scope="session")
def trained(train_with):
    return train_with()


@pytest.fixture(scope="session")
def bundle_dir(trained):
    return trained[1]


@pytest.fixture
def bundle_copy(bundle_dir, tmp_path):
    return Path(shutil.copytree(bundle_dir, tmp_path / "copy"))


@pytest.fixture(scope="session")
def detector(bundle_dir):
    return Detector.load(bundle_dir, device="cpu")


@pytest.fixture
def set_bf16(monkeypatch):
    """Claims that this CPU has bf16, or that it has none. torch can emulate it on any."""
    capabilities = dict(torch.cpu.get_capabilities())

    def claim(has_it):
        claimed = capabilities | {"avx512_bf16": has_it, "amx_bf16": False}
        monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: claimed)

    return claim


@pytest.fixture
def kampff(bundle_dir):
    """Runs the command line in this process, with the tiny bundle as its default."""

    def run(*words, **variables):
        variables = {"KAMPFF_MODELS": bundle_dir, **variables}
        env = {name: str(value) for name, value in variables.items()}
        return CliRunner().invoke(app, list(map(str, words)), env=env, catch_exceptions=False)

    return run
