"""The options that training and the study share."""

from pathlib import Path
from typing import Annotated

import typer

RecipeFile = Annotated[Path, typer.Argument(help="A YAML recipe; see train/recipes.")]
Train = Annotated[Path, typer.Option(help="Labelled JSONL, plain or gzip.")]
Val = Annotated[
    Path | None, typer.Option(help="Held-out JSONL. Default: a fifth of the groups in --train.")
]
Work = Annotated[
    Path | None, typer.Option(help="Keeps checkpoints and finished members. Default: OUT.work.")
]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:1, ...")]
Workers = Annotated[
    int, typer.Option(min=1, help="Members to train at once. On a CPU, one a core is fastest.")
]
