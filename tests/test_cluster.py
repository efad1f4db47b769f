"""Scoring on a real Ray cluster, which these tests start on the loopback interface."""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pyarrow.parquet
import pytest

from tests import tiny
from tests.conftest import ROOT

RECORDS = [{"id": at, "text": tiny.text(at % 2, at, words=400)} for at in range(640)]


@pytest.fixture(scope="module")
def cluster():
    """The head's process, and the variables with which to reach it."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with TemporaryDirectory() as home:  # pytest's folders are too long for a socket's path
        # Without this file, Ray asks the clouds' metadata addresses where it is running.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        variables = os.environ | {
            "HOME": home,
            "PYTHONPATH": str(ROOT),
            "RAY_TMPDIR": home,
            "RAY_ADDRESS": f"127.0.0.1:{port}",
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, 0 means loopback only
            "PYTHONUNBUFFERED": "1",
        }
        ray = shutil.which("ray", path=Path(sys.executable).parent)
        subprocess.check_output([ray, "get-auth-token", "--generate"], env=variables)
        options = [f"--port={port}", "--num-cpus=2", "--object-store-memory=200000000"]
        command = [ray, "start", "--head", "--block", "--include-dashboard=false", *options]
        with psutil.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as head:
            try:
                assert any("runtime started" in line for line in head.stdout)
                yield head, variables
            finally:
                family = [head, *head.children(recursive=True)]
                head.terminate()
                for survivor in psutil.wait_procs(family, timeout=10)[1]:
                    survivor.kill()


def start(cluster, *words):
    command = [sys.executable, "-m", "kampff", "predict-on-ray", *map(str, words)]
    return subprocess.Popen(command, env=cluster[1], stderr=subprocess.PIPE, text=True)


def busy_worker(head):
    for process in head.children(recursive=True):
        try:
            title = " ".join(process.cmdline())
        except psutil.NoSuchProcess:
            continue
        if "_Worker" in title and ".submit" in title:
            return process
    return None


def test_a_killed_worker_loses_and_doubles_no_answer(cluster, kampff, bundle_dir, tmp_path):
    source = tiny.write_jsonl(tmp_path / "in" / "a.jsonl", RECORDS[:320]).parent
    odd = [{"id": "odd", "text": f"{tiny.text(1)} \ud800"}, {"id": "bad"}, RECORDS[0]]
    tiny.write_jsonl(source / "b.jsonl", [*odd, *RECORDS[320:]])
    with start(cluster, source, tmp_path / "ray", "--models", bundle_dir) as run:
        # By this report, half of the texts are answered and half are not.
        assert any('b.jsonl:2: no "text" field' in line for line in run.stderr)
        while not (worker := busy_worker(cluster[0])):
            assert run.poll() is None, "the run ended before a worker could be killed"
            time.sleep(0.005)
        worker.kill()
        assert "duplicate id 0" in run.stderr.read()
    assert run.returncode == kampff("predict", source, tmp_path / "here").exit_code == 1
    assert_same_answers(tmp_path / "ray", tmp_path / "here")


def test_parquet_gets_the_scores_of_predict(cluster, kampff, bundle_dir, tmp_path):
    source = tmp_path / "texts.parquet"
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(RECORDS[:40]), source)
    with start(cluster, source, tmp_path / "ray", "--models", bundle_dir, "--workers", 1) as run:
        assert "answers: 40" in run.stderr.read()
    kampff("predict", source, tmp_path / "here")
    assert_same_answers(tmp_path / "ray", tmp_path / "here")


def assert_same_answers(*folders):
    on_ray, here = (tiny.read_jsonl(folder / "predictions.jsonl") for folder in folders)
    assert [row["id"] for row in on_ray] == [row["id"] for row in here]
    assert [r["label"] for r in on_ray] == pytest.approx([r["label"] for r in here], abs=1e-5)
