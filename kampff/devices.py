"""Choose where the encoders run, and on how many threads."""

import logging
import os

import joblib
import torch
from threadpoolctl import threadpool_limits

from kampff.errors import DeviceError

AUTO = "auto"
# What torch raises for a device that is absent, too old for this build or out of memory.
DEVICE_FAULTS = (RuntimeError, AssertionError, ImportError)

logger = logging.getLogger(__name__)


def choose_device(wanted: str) -> str:
    """A device that has just run a kernel. Only "auto" may fall back to the CPU."""
    if wanted == "cpu" or (wanted == AUTO and not torch.cuda.is_available()):
        return "cpu"
    device = "cuda" if wanted == AUTO else wanted
    try:
        _run_a_kernel(device)
    except DEVICE_FAULTS as error:
        return fall_back(wanted, device, error)
    return device


def fall_back(wanted: str, device: str, error: Exception) -> str:
    """The device to carry on with after `device` failed."""
    cause = str(error).strip().partition("\n")[0]
    if wanted != AUTO:
        raise DeviceError(f"device {device} cannot run: {cause}") from error
    logger.warning("device %s cannot run (%s); using the CPU", device, cause)
    return "cpu"


def is_bf16_cpu(device: str) -> bool:
    """Without instructions for it, bf16 is emulated and slower than fp32."""
    capabilities = torch.cpu.get_capabilities()
    return device == "cpu" and any(map(capabilities.get, ("avx512_bf16", "amx_bf16")))


def follow_cpu_quota() -> None:
    """torch counts the host's cores; joblib also reads the container's quota."""
    threads = min(torch.get_num_threads(), joblib.cpu_count())
    torch.set_num_threads(threads)
    threadpool_limits(threads)  # numpy's and scikit-learn's
    os.environ.setdefault("RAYON_NUM_THREADS", str(threads))  # the tokenizers' pool


def _run_a_kernel(device: str) -> None:
    matrix = torch.ones(2, 2, device=device)
    (matrix @ matrix).sum().item()
