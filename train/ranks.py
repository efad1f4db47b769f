"""Share each training batch among the processes that torchrun starts."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import torch
from torch import distributed

from kampff.devices import AUTO

# The others wait while the first process scores texts and fits meta-models.
PATIENCE = timedelta(days=1)


@contextmanager
def joining(device: str) -> Iterator[str]:
    """Yield this process's device. Outside torchrun, nothing changes."""
    if not distributed.is_torchelastic_launched():
        yield device
        return
    on_gpus = device != "cpu" and (device != AUTO or torch.cuda.is_available())
    device = f"cuda:{os.environ['LOCAL_RANK']}" if on_gpus else "cpu"
    if on_gpus:
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if on_gpus else "gloo", timeout=PATIENCE)
    try:
        yield device
    finally:
        distributed.destroy_process_group()


def count() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def own() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def is_first() -> bool:
    """Only the first process writes files."""
    return own() == 0


def wait_for_all() -> None:
    if distributed.is_initialized():
        distributed.barrier()
