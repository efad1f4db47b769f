"""Build and run an image with docker, podman or buildah: offline, read-only and as a stranger."""

import json
import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from deploy.submission import ROOT, Resources
from kampff.errors import KampffError

STRANGER = "54321:54321"  # a user id that the image does not know


@dataclass(frozen=True)
class Launch:
    volumes: Sequence[str] = ()
    variables: dict[str, str] = field(default_factory=dict)
    shell_command: str | None = None  # replaces the entry point, as TIRA does

    def flags(self) -> list[str]:
        variables = {"HOME": "/nonexistent", **self.variables}
        return [
            f"--user={STRANGER}",
            *(f"--volume={volume}" for volume in self.volumes),
            *(f"--env={name}={value}" for name, value in variables.items()),
        ]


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
        flags = ["--rm", "--network=none", "--read-only", *launch.flags()]
        flags += [f"--cpus={resources.cores}", f"--memory={resources.memory_gb}g"]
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
            root = _ask("buildah", "mount", container)
            run = ["buildah", "run", *launch.flags(), container, "--"]
            _ask(*run, "true")  # makes the mount points while the root can still be written
            # buildah has no --read-only, and ignores --network=none under chroot isolation.
            seal = 'mount --bind -o ro "$0" "$0" && exec "$@"'
            sealed = ["unshare", "--net", "--mount", "sh", "-c", seal, root]
            return _ask(*sealed, "taskset", "-c", cores, *run, *words)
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


def _call(*words: str | Path, stdout: int | None = None) -> str:
    result = subprocess.run(words, stdout=stdout, text=True, check=False)
    if result.returncode:
        raise KampffError(f"exit code {result.returncode} from: {' '.join(map(str, words))}")
    return (result.stdout or "").strip()


def _ask(*words: str) -> str:
    return _call(*words, stdout=subprocess.PIPE)
