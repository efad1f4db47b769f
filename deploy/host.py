"""Run tira.yml's command on this machine, outside any image."""

import os
import resource
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from deploy.answers import check_answers
from deploy.submission import ROOT, Submission
from kampff.errors import KampffError


def peak_gb(usage: resource.struct_rusage) -> float:
    # ru_maxrss counts bytes on macOS and kilobytes elsewhere.
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def run_on_host(submission: Submission, input_dir: Path) -> tuple[list[float], float]:
    """The checked scores, and the peak memory in GB."""
    command = submission.command.replace("/app/", f"{shlex.quote(str(ROOT))}/")
    with TemporaryDirectory() as scratch:
        # The command leaves its variables unquoted, so they need a path without spaces.
        input_link, output_dir = Path(scratch, "input"), Path(scratch, "output")
        input_link.symlink_to(input_dir.resolve())
        output_dir.mkdir()
        variables = {
            "inputDataset": str(input_link),
            "outputDir": str(output_dir),
            "KAMPFF_MODELS": str(submission.bundle),
            "OMP_NUM_THREADS": str(submission.resources.cores),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        }
        # Like TIRA, judge the output and not the exit code.
        subprocess.run(["sh", "-c", command], env=os.environ | variables, cwd=ROOT, check=False)
        scores = check_answers(input_dir, output_dir)
    memory = peak_gb(resource.getrusage(resource.RUSAGE_CHILDREN))
    if memory > submission.resources.memory_gb:
        raise KampffError(f"the run took {memory:.1f} GB, more than tira.yml's resources allow")
    return scores, memory
