import os

import joblib
import pytest
import torch

from kampff import Detector, devices, panel
from kampff.errors import DeviceError
from kampff.members import load_member
from tests import tiny
from tests.conftest import needs_cuda
from train.pipeline import Run, train_bundle

TEXTS = [tiny.text(0), tiny.text(1)]


@pytest.fixture(params=["first kernel", "loading", "scoring"])
def failing_gpu(request, monkeypatch):
    """A GPU that reports itself, then fails at the given stage."""

    def fail_at(stage):
        if stage == request.param:
            raise torch.OutOfMemoryError(f"CUDA failed in {stage}\nand a page of advice")

    class OnGpu:
        def logits(self, windows):
            fail_at("scoring")

    def load(spec, tensors, device, fast):
        if device == "cpu":
            return load_member(spec, tensors, device, fast=fast)
        fail_at("loading")
        return OnGpu()

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(devices, "_run_a_kernel", lambda _: fail_at("first kernel"))
    monkeypatch.setattr(panel, "load_member", load)
    return request.param


def test_auto_falls_back_with_one_line(detector, bundle_dir, failing_gpu, caplog):
    assert Detector.load(bundle_dir).score(TEXTS) == detector.score(TEXTS)
    assert caplog.messages == [
        f"device cuda cannot run (CUDA failed in {failing_gpu}); using the CPU"
    ]


def test_a_named_device_does_not_fall_back(bundle_dir, failing_gpu):
    with pytest.raises(DeviceError, match=f"device cuda cannot run: CUDA failed in {failing_gpu}"):
        Detector.load(bundle_dir, device="cuda").score(TEXTS)


@pytest.mark.parametrize("name", ["toaster", "cuda:99", "meta"])
def test_a_device_that_is_not_there_is_named(name):
    with pytest.raises(DeviceError, match=f"device {name} cannot run"):
        devices.choose_device(name)


@pytest.mark.parametrize(("host", "quota", "threads"), [(64, 2, 2), (1, 8, 1)])
def test_threads_follow_the_quota(monkeypatch, host, quota, threads):
    chosen = []
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(torch, "get_num_threads", lambda: host)
    monkeypatch.setattr(torch, "set_num_threads", chosen.append)
    monkeypatch.setattr(joblib, "cpu_count", lambda: quota)
    monkeypatch.setattr(devices, "threadpool_limits", chosen.append)
    devices.follow_cpu_quota()
    assert chosen == [threads, threads]
    assert os.environ["RAYON_NUM_THREADS"] == str(threads)


@pytest.mark.parametrize("exact", [False, True])
def test_bf16_changes_the_fast_path_a_little_and_exact_not_at_all(bundle_dir, set_bf16, exact):
    def logits(has_bf16):
        set_bf16(has_bf16)
        return Detector.load(bundle_dir, device="cpu", exact=exact).weigh(TEXTS).logits

    gap = abs(logits(True) - logits(False)).max()
    assert gap == 0 if exact else 0 < gap < 0.1


@needs_cuda
@pytest.mark.parametrize("adapter_rank", [None, 4])
def test_a_bundle_trained_on_cuda_scores_on_the_cpu(bases, corpus_file, tmp_path, adapter_rank):
    recipe = tiny.recipe([tiny.candidate("one", bases["bert"], adapter_rank=adapter_rank)])
    train_bundle(recipe, Run(corpus_file, tmp_path / "bundle", device="cuda"))
    on_cpu = Detector.load(tmp_path / "bundle", device="cpu", exact=True).score(TEXTS)
    assert on_cpu[0] < 0.5 < on_cpu[1]
    on_cuda = Detector.load(tmp_path / "bundle", device="cuda", exact=True).score(TEXTS)
    assert on_cuda == pytest.approx(on_cpu, abs=1e-3)
