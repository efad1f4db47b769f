"""The command line of training."""

from pathlib import Path
from typing import Annotated

import typer

from kampff.console import reporting
from train.recipe import Recipe

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def main(
    recipe: Annotated[Path, typer.Argument(help="A YAML recipe; see train/recipes.")],
    train: Annotated[Path, typer.Option(help="Labelled JSONL, plain or gzip.")],
    out: Annotated[Path, typer.Option(help="The folder to write the bundle to.")],
    val: Annotated[
        Path | None, typer.Option(help="Held-out JSONL. Default: a fifth of the groups in --train.")
    ] = None,
    work: Annotated[
        Path | None, typer.Option(help="Keeps checkpoints and finished members. Default: OUT.work.")
    ] = None,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:1, ...")] = "auto",
    workers: Annotated[
        int, typer.Option(min=1, help="Members to train at once. On a CPU, one a core is fastest.")
    ] = 1,
) -> None:
    """Train a bundle. After a kill, the same command carries on."""
    with reporting():
        settings = Recipe.from_yaml(recipe)
        # torch takes seconds to import, which --help and a typo in the recipe need not wait for.
        from kampff.devices import follow_cpu_quota
        from train.pipeline import Run, train_bundle

        follow_cpu_quota()
        train_bundle(settings, Run(train, out, val, work, device, workers))


if __name__ == "__main__":
    app(prog_name="python -m train")
