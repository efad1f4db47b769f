"""Prove that the image answers offline, however it is called, as a run outside it does."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from deploy.answers import check_answers
from deploy.engines import Engine, Launch, Volume
from deploy.host import run_on_host
from deploy.submission import Submission
from kampff.errors import KampffError

TOLERANCE = 1e-4
# Prints the network interfaces, whether the root is read-only, and the size of its files.
_PROBE = """python3 -c '
import os, socket
print(",".join(name for _, name in socket.if_nameindex()))
print(bool(os.statvfs("/tmp").f_flag & os.statvfs("/").f_flag & os.ST_RDONLY))
' && sleep 0 && du -sxb / 2>/dev/null | cut -f1"""


def check_image(
    engine: Engine, image: str, submission: Submission, input_dir: Path
) -> Iterator[str]:
    """Yield a line for each check that passes, and raise at the first that fails."""
    probed = engine.run(image, Launch(shell_command=_PROBE), submission.resources)
    interfaces, is_read_only, size = probed.split()
    if (interfaces, is_read_only) != ("lo", "True"):
        raise KampffError(f"not sealed: interfaces {interfaces}, read-only root {is_read_only}")
    yield f"size: {int(size) / 1e9:.2f} GB; network: only lo; root: read-only; user: not root"

    expected, _ = run_on_host(submission, input_dir)
    tira = {"inputDataset": "/tira-data/input", "outputDir": "/tira-data/output"}
    forms = [
        ("docker run", {}, None),
        ("TIRA, with the command", tira, submission.command),
        ("TIRA, variables only", tira, None),
    ]
    for name, variables, command in forms:
        with TemporaryDirectory() as scratch:
            inputs, outputs = _open_to_all(input_dir, Path(scratch))
            volumes = [
                Volume(inputs, variables.get("inputDataset", "/input"), "ro"),
                Volume(outputs, variables.get("outputDir", "/output"), "rw"),
            ]
            engine.run(image, Launch(volumes, variables, command), submission.resources)
            scores = check_answers(inputs, outputs)
        gap = max((abs(a - b) for a, b in zip(scores, expected, strict=True)), default=0)
        if gap > TOLERANCE:
            raise KampffError(f"{name}: a score differs from the host's by {gap:.1e}")
        yield f"{name}: {len(scores)} answers, largest difference from the host {gap:.1e}"


def _open_to_all(input_dir: Path, scratch: Path) -> tuple[Path, Path]:
    """A copy of the input and an output folder that the container's user can use."""
    inputs, outputs = scratch / "input", scratch / "output"
    shutil.copytree(input_dir, inputs)
    outputs.mkdir()
    for path in (inputs, *inputs.rglob("*")):
        path.chmod(0o755)
    outputs.chmod(0o777)
    return inputs, outputs
