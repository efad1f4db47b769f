"""The command line of training."""

from pathlib import Path
from typing import Annotated

import typer

from kampff.console import reporting
from train import options
from train.recipe import Recipe

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def main(
    recipe: options.RecipeFile,
    train: options.Train,
    out: Annotated[Path, typer.Option(help="The folder to write the bundle to.")],
    val: options.Val = None,
    work: options.Work = None,
    device: options.Device = "auto",
    workers: options.Workers = 1,
) -> None:
    """Train a bundle. After a kill, the same command carries on."""
    with reporting():
        settings = Recipe.from_yaml(recipe)
        # torch takes seconds to import, which --help and a typo in the recipe need not wait for.
        from kampff.devices import follow_cpu_quota
        from train.pipeline import Run, train_bundle
        from train.ranks import joining

        follow_cpu_quota()
        with joining(device) as own_device:
            train_bundle(settings, Run(train, out, val, work, own_device, workers))


if __name__ == "__main__":
    app(prog_name="python -m train")
