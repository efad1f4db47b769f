"""The command line of the study."""

from pathlib import Path
from typing import Annotated

import typer

from kampff.console import reporting
from kampff.errors import needs_extra
from train import options
from train.recipe import Recipe

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def main(
    recipe: options.RecipeFile,
    train: options.Train,
    out: Annotated[Path, typer.Option(help="The folder for the report and the bundle.")],
    val: options.Val = None,
    foreign: Annotated[
        list[Path] | None, typer.Option(help="Labelled JSONL to judge on as well. May be repeated.")
    ] = None,
    work: options.Work = None,
    device: options.Device = "auto",
    workers: options.Workers = 1,
) -> None:
    """Train a recipe's bundle, and make the paper's comparisons for it."""
    with reporting():
        settings = Recipe.from_yaml(recipe)
        with needs_extra("study"):
            import lightgbm  # noqa: F401  (now, and not after the hours of training)
            import xgboost  # noqa: F401

            from train.study.run import run_study
        from kampff.devices import follow_cpu_quota
        from train.pipeline import Run
        from train.ranks import joining

        follow_cpu_quota()
        with joining(device) as own_device:
            run_study(settings, Run(train, out, val, work, own_device, workers), foreign or [])


if __name__ == "__main__":
    app(prog_name="python -m train.study")
