"""What tira.yml says, and the tira-cli command that it amounts to."""

import os
from pathlib import Path

from pydantic import PositiveFloat, PositiveInt, field_validator

from kampff.settings import Settings

ROOT = Path(__file__).resolve().parent.parent


class Resources(Settings):
    cores: PositiveInt
    memory_gb: PositiveFloat


class Submission(Settings):
    task: str
    smoke_set: str
    command: str
    resources: Resources
    build_args: dict[str, str] = {}

    @field_validator("command")
    @classmethod
    def _survives_tira(cls, command: str) -> str:
        if '"' in command:
            raise ValueError("double quotes break a command on TIRA")
        return command

    @field_validator("build_args")
    @classmethod
    def _survive_splitting(cls, build_args: dict[str, str]) -> dict[str, str]:
        if any(len(f"{name}={value}".split()) > 1 for name, value in build_args.items()):
            raise ValueError("tira-cli splits build arguments at spaces, so they may hold none")
        return build_args

    @property
    def bundle(self) -> Path:
        return ROOT / self.build_args.get("BUNDLE", "models/default")

    def build_flags(self) -> list[str]:
        return [f"--build-arg={name}={value}" for name, value in self.build_args.items()]

    def tira_cli(self) -> list[str]:
        words = ["tira-cli", "code-submission", "--path", os.path.relpath(ROOT)]
        words += ["--task", self.task, "--dataset", self.smoke_set, "--command", self.command]
        # Joined by "=", since argparse would take a value that starts with "--" for a flag.
        return (
            [*words, f"--build-args={' '.join(self.build_flags())}"] if self.build_args else words
        )
