"""Build and run an image with docker, podman or buildah: offline, read-only and as a stranger."""

import json
import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from deploy.submission import ROOT, Resources
from kampff.errors import KampffError

STRANGER = "54321:54321"  # a user id that the image does not know


@dataclass(frozen=True)
class Volume:
    source: Path
    target: str
    mode: Literal["ro", "rw"]


@dataclass(frozen=True)
class Launch:
    volumes: Sequence[Volume] = ()
    variables: dict[str, str] = field(default_factory=dict)
    shell_command: str | None = None  # replaces the entry point, as TIRA does

    @property
    def environment(self) -> list[str]:
        return ["HOME=/nonexistent", *(f"{name}={value}" for name, value in self.variables.items())]


class Engine(Protocol):
    def build(self, image: str, flags: Sequence[str]) -> None: ...

    def run(self, image: str, launch: Launch, resources: Resources) -> str:
        """What the container printed on standard output."""


@dataclass(frozen=True)
class DockerLike:
    program: str

    def build(self, image: str, flags: Sequence[str]) -> None:
        form = ["--format=docker"] if self.program == "podman" else []
        _call(self.program, "build", "--platform=linux/amd64", *form, *flags, "-t", image, ROOT)

    def run(self, image: str, launch: Launch, resources: Resources) -> str:
        flags = ["--rm", "--network=none", "--read-only", f"--user={STRANGER}"]
        flags += [f"--volume={v.source}:{v.target}:{v.mode}" for v in launch.volumes]
        flags += [f"--env={setting}" for setting in launch.environment]
        flags += [f"--cpus={resources.cores}", f"--memory={resources.memory_gb}g"]
        if self.program == "podman":
            flags.append("--read-only-tmpfs=false")
        if launch.shell_command is None:
            return _ask(self.program, "run", *flags, image)
        return _ask(
            self.program, "run", *flags, "--entrypoint=sh", image, "-c", launch.shell_command
        )


class Buildah:
    """For machines without a container engine. It needs root, and limits cores but not memory."""

    def build(self, image: str, flags: Sequence[str]) -> None:
        _call("buildah", "bud", "--format=docker", "--layers", *flags, "-t", image, ROOT)

    def run(self, image: str, launch: Launch, resources: Resources) -> str:
        config = json.loads(_ask("buildah", "inspect", "--type=image", image))["Docker"]["config"]
        words = ["sh", "-c", launch.shell_command] if launch.shell_command else config["Entrypoint"]
        cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[: resources.cores]))
        container = _ask("buildah", "from", "--pull-never", image)
        try:
            # `buildah run` has no read-only root, and may ignore --network=none without a word.
            root = Path(_ask("buildah", "mount", container))
            start = ["taskset", "-c", cores, "chroot", f"--userspec={STRANGER}", str(root)]
            start += ["env", "-i", "-C", config["WorkingDir"], *config["Env"], *launch.environment]
            script = " && ".join(map(shlex.join, [*_mounts(root, launch), [*start, *words]]))
            return _ask("unshare", "--net", "--mount", "sh", "-c", script)
        finally:
            _ask("buildah", "rm", container)


ENGINES: dict[str, Engine] = {
    "docker": DockerLike("docker"),
    "podman": DockerLike("podman"),
    "buildah": Buildah(),
}


def find_engine(name: str | None) -> Engine:
    """The named engine, or the first that answers."""
    names = [known for known in ENGINES if name in (None, known)]
    for known in filter(shutil.which, names):
        if subprocess.run([known, "info"], capture_output=True, check=False).returncode == 0:
            return ENGINES[known]
    raise KampffError(f"no working engine named {name or 'any'} among {', '.join(ENGINES)}")


def _mounts(root: Path, launch: Launch) -> list[list[str]]:
    targets = [f"{root}{volume.target}" for volume in launch.volumes]
    return [
        ["mkdir", "-p", str(root), *targets],
        ["mount", "--bind", "-o", "ro", str(root), str(root)],
        *(["mount", "--bind", "-o", "ro", at, f"{root}{at}"] for at in ("/dev", "/proc", "/sys")),
        ["mount", "-t", "tmpfs", "tmpfs", f"{root}/dev/shm"],
        *(
            ["mount", "--bind", "-o", volume.mode, str(volume.source), target]
            for volume, target in zip(launch.volumes, targets, strict=True)
        ),
    ]


def _call(*words: str | Path, stdout: int | None = None) -> str:
    result = subprocess.run(words, stdout=stdout, text=True, check=False)
    if result.returncode:
        raise KampffError(f"exit code {result.returncode} from: {' '.join(map(str, words))}")
    return (result.stdout or "").strip()


def _ask(*words: str) -> str:
    return _call(*words, stdout=subprocess.PIPE)
