import shutil
from pathlib import Path

import pytest
import torch
from hypothesis import settings
from typer.testing import CliRunner

from kampff import Detector
from kampff.cli import app
from tests import tiny
from train.pipeline import Run, train_bundle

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
def trained(tmp_path_factory, bases, corpus_file):
    """A tiny ensemble as training left it in memory, and the folder that it was saved to."""
    candidates = [
        tiny.candidate("untrained", bases["bert"], steps=1, learning_rate=1e-9, pooling="first"),
        tiny.candidate("full", bases["bert"]),
        tiny.candidate("adapted", bases["roberta"], adapter_rank=4, layers=2),
        tiny.candidate("modern", bases["modernbert"], adapter_rank=4, layers=2),
    ]
    recipe = tiny.recipe(candidates, keep=3, ngrams={"crops": 200, "buckets": 512})
    folder = tmp_path_factory.mktemp("trained") / "bundle"
    return train_bundle(recipe, Run(corpus_file, folder, device="cpu")), folder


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
def kampff(bundle_dir):
    """Runs the command line in this process, with the tiny bundle as its default."""

    def run(*words, **variables):
        variables = {"KAMPFF_MODELS": bundle_dir, **variables}
        env = {name: str(value) for name, value in variables.items()}
        return CliRunner().invoke(app, list(map(str, words)), env=env, catch_exceptions=False)

    return run
