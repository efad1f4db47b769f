"""The `kampff` command. Each subcommand imports what it needs, so that --help is quick."""

import gc
import json
import logging
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from kampff.bundle import Bundle
from kampff.cases import find_inputs, read_cases, refuse_to_overwrite
from kampff.console import EXIT_BAD_RECORDS, reporting
from kampff.errors import needs_extra
from kampff.files import write_whole
from kampff.formats import PREDICTIONS, Format
from kampff.manifest import EncoderSpec

if TYPE_CHECKING:
    from kampff.detector import Detector

logger = logging.getLogger(__name__)
app = typer.Typer(
    help="Detect AI-generated text.",
    epilog="Example: kampff explain essays/ --output report.html",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)


def _between_0_and_1(value: float) -> float:
    if not 0 < value < 1:
        raise typer.BadParameter("must be above 0 and below 1")
    return value


INPUT_HELP = "JSONL, CSV or Parquet with id and text, .txt or .md, a folder, or - for piped text."
Models = Annotated[
    Path | None,
    typer.Option(envvar="KAMPFF_MODELS", help="A bundle's folder. Default: the one we ship."),
]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda, cuda:1, ...")]
Exact = Annotated[bool, typer.Option("--exact", help="Every member and window, in fp32.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]
Form = Annotated[Format, typer.Option("--format", help="The task whose files to read and write.")]
NewBundle = Annotated[Path, typer.Option(help="The folder for the new bundle.")]


@app.command(
    epilog="Examples:\n\nkampff predict dataset.jsonl out/\n\ncat essay.txt | kampff predict -"
)
def predict(
    source: Annotated[
        Path, typer.Argument(metavar="INPUT", envvar="inputDataset", help=INPUT_HELP)
    ],
    output_dir: Annotated[
        Path | None,
        typer.Argument(envvar="outputDir", help=f"Gets {PREDICTIONS}. Default: print the answers."),
    ] = None,
    models: Models = None,
    device: Device = "auto",
    exact: Exact = False,
    form: Form = Format.PAN,
) -> None:
    """Score texts: above 0.5 is machine, below is human, exactly 0.5 is no answer."""
    with reporting():
        files = find_inputs(source)
        detector = _load(models, device, exact)
        from kampff.predictions import write_predictions

        if output_dir:
            outcome = write_predictions(detector, files, output_dir, form)
            logger.info("wrote %s (%s)", output_dir / form.file_name, outcome)
        else:
            with TemporaryDirectory() as scratch:
                outcome = write_predictions(detector, files, Path(scratch), form)
                with Path(scratch, form.file_name).open() as answers:
                    shutil.copyfileobj(answers, sys.stdout)
    raise typer.Exit(EXIT_BAD_RECORDS if outcome.faults else 0)


@app.command(epilog="Example: kampff predict-on-ray /data/crawl /data/scores")
def predict_on_ray(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="A file or a folder of texts.")],
    output_dir: Annotated[Path, typer.Argument(help=f"Gets {PREDICTIONS}.")],
    address: Annotated[
        str, typer.Option(envvar="RAY_ADDRESS", help="A running cluster; auto finds this node's.")
    ] = "auto",
    workers: Annotated[
        int | None, typer.Option(min=1, help="Detectors to run. Default: one a core, or a GPU.")
    ] = None,
    gpus: Annotated[bool, typer.Option("--gpus", help="Give each worker a GPU.")] = False,
    models: Models = None,
    exact: Exact = False,
    form: Form = Format.PAN,
) -> None:
    """Give predict's answers, worked out on a Ray cluster."""
    with reporting():
        files, bundle = find_inputs(source), Bundle.open(models)
        with needs_extra("ray"):
            from kampff.cluster import write_predictions

        outcome = write_predictions(
            bundle,
            files,
            output_dir,
            form,
            address=address,
            workers=workers,
            gpus=gpus,
            exact=exact,
        )
        logger.info("wrote %s (%s)", output_dir / form.file_name, outcome)
    raise typer.Exit(EXIT_BAD_RECORDS if outcome.faults else 0)


@app.command(epilog="Example: kampff evaluate out/predictions.jsonl truth.jsonl --by genre")
def evaluate(
    predictions: Annotated[Path, typer.Argument(help="JSONL with id and label, or is_human.")],
    truth: Annotated[Path, typer.Argument(help="The same, with each label 0 or 1.")],
    by: Annotated[
        list[str] | None, typer.Option(help="Also slice by genre, generator, attack or any field.")
    ] = None,
    plots: Annotated[
        Path | None, typer.Option(help="Draw ROC and reliability in this .png, .svg or .pdf.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure a run as PAN's organisers do."""
    with reporting():
        from kampff.evaluate import figures

        evaluation = figures.evaluate(predictions, truth, by or [])
        print(evaluation.as_json() if as_json else evaluation.as_text())
        if plots:
            with needs_extra("plots"):
                from kampff.evaluate.plots import draw

            draw(evaluation.run, plots)


@app.command(epilog="Example: kampff explain essays/ --output report.html")
def explain(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help=INPUT_HELP)],
    output: Annotated[Path | None, typer.Option(help="The HTML page to write.")] = None,
    as_json: AsJson = False,
    models: Models = None,
    device: Device = "auto",
    exact: Exact = False,
) -> None:
    """Show the evidence for each text: shaded passages, members' votes, disguised characters."""
    if not output and not as_json:
        raise typer.BadParameter("give --output report.html, or --json, or both")
    with reporting():
        files = find_inputs(source)
        if output:
            refuse_to_overwrite(files, output)
        detector = _load(models, device, exact)
        from kampff.explain.explainer import Explainer
        from kampff.explain.report import build_report

        report = build_report(Explainer(detector), read_cases(files))
        if as_json:
            print(report.as_json())
        if output:
            write_whole(output, report.as_page())
            logger.info("wrote %s", output)
    raise typer.Exit(EXIT_BAD_RECORDS if report.faults else 0)


@app.command(epilog="Example: kampff calibrate essays-2019/ --fpr 0.01 --out my-bundle")
def calibrate(
    human_texts: Annotated[
        Path, typer.Argument(help="Texts that people are known to have written.")
    ],
    out: NewBundle,
    fpr: Annotated[
        float, typer.Option(callback=_between_0_and_1, help="The most of such writers to flag.")
    ] = 0.01,
    confidence: Annotated[
        float, typer.Option(callback=_between_0_and_1, help="How surely that must hold.")
    ] = 0.95,
    models: Models = None,
    device: Device = "auto",
    exact: Exact = False,
) -> None:
    """Make a bundle whose 0.5 line flags at most a given share of your human writers."""
    with reporting():
        cases = read_cases(find_inputs(human_texts), need_ids=False)
        from kampff import refit

        print(refit.calibrate(_load(models, device, exact), cases, out, fpr, confidence))


@app.command(epilog="Example: kampff adapt labelled.jsonl --out my-bundle")
def adapt(
    labelled: Annotated[Path, typer.Argument(help="JSONL with text and label (1 is machine).")],
    out: NewBundle,
    models: Models = None,
    device: Device = "auto",
    exact: Exact = False,
) -> None:
    """Make a bundle whose meta-model and calibration are fitted on your labelled texts."""
    with reporting():
        cases = read_cases(find_inputs(labelled), need_ids=False)
        from kampff import refit

        print(refit.adapt(_load(models, device, exact), cases, out))


@app.command(epilog="Example: kampff inspect --models my-bundle --json")
def inspect(models: Models = None, as_json: AsJson = False) -> None:
    """Check a bundle's files and describe it."""
    with reporting():
        bundle = Bundle.open(models)
    manifest, reading = bundle.manifest, bundle.manifest.reading
    if as_json:
        fields = manifest.model_dump(mode="json")
        fields |= {"meta_model": manifest.meta_model.kind, "meta_settings": fields["meta_model"]}
        print(json.dumps({"folder": str(bundle.folder), **fields}, indent=2))
        return
    languages = ", ".join(reading.languages or ["any language"])
    print(f"bundle      {bundle.folder} (format {manifest.format})")
    for member in manifest.members:
        print(f"member      {member.name}: {member.kind}, {member.summary}")
    print(f"meta-model  {manifest.meta_model.kind} over {manifest.meta_model.inputs}")
    for stage in manifest.cascade:
        print(f"early stage {', '.join(stage.members)}; windows an encoder: {stage.windows}")
    print(f"reads       {reading.max_windows} windows of {reading.window_words} words at most")
    print(f"needs       {reading.min_words} words in {languages}")


@app.command(epilog="Example: kampff fetch --to bases/")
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


def _load(models: Path | None, device: str, exact: bool) -> "Detector":
    bundle = Bundle.open(models)
    gc.disable()  # what is imported here stays to the end, so searching it for garbage is lost time
    try:
        from kampff.detector import Detector
        from kampff.devices import follow_cpu_quota

        follow_cpu_quota()
        return Detector(bundle, device, exact=exact)
    finally:
        gc.freeze()
        gc.enable()
