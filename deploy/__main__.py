"""The command line of deployment."""

import shlex
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from deploy.engines import find_engine
from deploy.host import run_on_host
from deploy.image import check_image
from deploy.submission import ROOT, Submission
from kampff.console import reporting

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

TIRA_YML = ROOT / "tira.yml"
SettingsFile = Annotated[Path, typer.Option("--settings", show_default="tira.yml")]
InputDir = Annotated[
    Path, typer.Argument(exists=True, file_okay=False, help="A folder with a dataset.jsonl.")
]


@app.command()
def check(input_dir: InputDir, settings: SettingsFile = TIRA_YML) -> None:
    """Run the submission's command on this machine, and check its output and memory."""
    with reporting():
        scores, peak_gb = run_on_host(Submission.from_yaml(settings), input_dir)
    print(f"{len(scores)} valid answers, peak memory {peak_gb:.1f} GB")


@app.command()
def image(
    input_dir: InputDir,
    build_flags: Annotated[
        list[str] | None, typer.Argument(help="After --, more flags for the build.")
    ] = None,
    settings: SettingsFile = TIRA_YML,
    engine: Annotated[str | None, typer.Option(help="docker, podman or buildah.")] = None,
    tag: str = "kampff",
) -> None:
    """Build the image, run it offline in each form, and compare with a run outside it."""
    with reporting():
        submission, found = Submission.from_yaml(settings), find_engine(engine)
        found.build(tag, [*submission.build_flags(), *(build_flags or [])])
        for line in check_image(found, tag, submission, input_dir):
            print(line, flush=True)


@app.command()
def submit(
    settings: SettingsFile = TIRA_YML,
    start: Annotated[bool, typer.Option("--start", help="Run it, which uploads.")] = False,
) -> None:
    """Print the tira-cli command that submits this checkout."""
    with reporting():
        words = Submission.from_yaml(settings).tira_cli()
        print(shlex.join(words), flush=True)
        if start:
            beside_python = Path(sys.executable).with_name(words[0])
            raise typer.Exit(subprocess.call([beside_python, *words[1:]]))


if __name__ == "__main__":
    app(prog_name="python -m deploy")
