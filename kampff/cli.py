"""The `kampff` command. Each subcommand imports what it needs, so that --help is quick."""

import json
import logging
from pathlib import Path
from typing import Annotated

import typer

from kampff.bundle import Bundle
from kampff.console import EXIT_BAD_RECORDS, reporting
from kampff.manifest import EncoderSpec
from kampff.run.cases import PREDICTIONS, find_inputs

logger = logging.getLogger(__name__)
app = typer.Typer(
    help="Detect AI-generated text.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)

Models = Annotated[
    Path | None,
    typer.Option(envvar="KAMPFF_MODELS", help="A bundle's folder. Default: the one we ship."),
]


@app.command()
def predict(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="INPUT",
            envvar="inputDataset",
            help='A JSONL file of {"id", "text"} records, or a folder of such files.',
        ),
    ],
    output_dir: Annotated[
        Path, typer.Argument(envvar="outputDir", help=f"The folder to write {PREDICTIONS} to.")
    ],
    models: Models = None,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:1, ...")] = "auto",
    exact: Annotated[
        bool, typer.Option("--exact", help="Read every window of a long text, not a few.")
    ] = False,
) -> None:
    """Score texts: above 0.5 is machine, below is human, exactly 0.5 is no answer."""
    with reporting():
        files, bundle = find_inputs(source), Bundle.open(models)
        from kampff.detector import Detector
        from kampff.devices import follow_cpu_quota
        from kampff.run import predict as run

        follow_cpu_quota()
        outcome = run.predict(Detector(bundle, device, exact=exact), files, output_dir)
        logger.info(
            "wrote %s (answers: %d, of them 0.5: %d, faults in the input: %d)",
            *(output_dir / PREDICTIONS, outcome.answers, outcome.abstentions, outcome.faults),
        )
    if outcome.faults:
        raise typer.Exit(EXIT_BAD_RECORDS)


@app.command()
def inspect(
    models: Models = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON only.")] = False,
) -> None:
    """Check a bundle's files and describe it."""
    with reporting():
        bundle = Bundle.open(models)
    manifest, reading = bundle.manifest, bundle.manifest.reading
    if as_json:
        fields = manifest.model_dump(mode="json")
        fields |= {"meta_model": manifest.meta_model.kind, "meta_settings": fields["meta_model"]}
        print(json.dumps({"folder": str(bundle.folder), **fields}, indent=2))
        return
    print(f"bundle      {bundle.folder} (format {manifest.format})")
    for member in manifest.members:
        print(f"member      {member.name}: {member.kind}, {member.summary}")
    print(f"meta-model  {manifest.meta_model.kind}, {manifest.meta_model.kernel} kernel")
    print(f"reads       {reading.max_windows} windows of {reading.window_words} words at most")
    languages = ", ".join(reading.languages or ["any language"])
    print(f"needs       {reading.min_words} words in {languages}")


@app.command()
def fetch(
    models: Models = None,
    to: Annotated[
        Path | None,
        typer.Option(help="Also save just the layers in use here, for $KAMPFF_BASES to name."),
    ] = None,
) -> None:
    """Download a bundle's base models, so that scoring needs no network."""
    with reporting():
        members = Bundle.open(models).manifest.members
        from kampff.members.bases import export_base, load_base

        for base in dict.fromkeys(m.base for m in members if isinstance(m, EncoderSpec)):
            if to:
                export_base(base, to)
            else:
                load_base(base)
            logger.info("%s is ready", base.id)
