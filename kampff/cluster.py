"""Score on a Ray cluster, with one loaded detector a worker."""

import logging
import pickle
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import ray
import ray.data

from kampff.bundle import Bundle
from kampff.cases import Case, read_cases
from kampff.detector import TEXTS_AT_ONCE, Detector
from kampff.errors import KampffError
from kampff.formats import Format
from kampff.predictions import Outcome, answering, score_cases

# About one batch of texts. Ray's default would hand a whole file to one worker.
BLOCK_BYTES = 64_000
RETRIES = 5  # of a batch whose worker dies

Row = dict[str, Any]


def write_predictions(
    bundle: Bundle,
    files: list[Path],
    output_dir: Path,
    form: Format,
    *,
    address: str,
    workers: int | None,
    gpus: bool,
    exact: bool,
) -> Outcome:
    """As on one machine. Every node must see the bundle and the files at the same paths."""
    try:
        with ray.init(address, logging_level=logging.WARNING, log_to_driver=False):
            scored = _plan(bundle, files, form, _count_workers(workers, gpus), gpus, exact)
            with answering(files, output_dir, bundle.fingerprint(exact), form) as sheet:
                for row in scored.iter_rows():
                    cases, scores, faults = pickle.loads(row["batch"])
                    for case in cases:
                        sheet.add_case(case)
                    sheet.add_scores(scores, faults)
    except (ConnectionError, ray.exceptions.RayError) as error:
        raise KampffError(f"Ray cluster {address}: {error}") from error
    return sheet.outcome


def _count_workers(wanted: int | None, gpus: bool) -> int:
    resources = ray.cluster_resources()
    room = int(min(resources.get(kind, 0) for kind in (["CPU", "GPU"] if gpus else ["CPU"])))
    if wanted is None and not room:
        raise KampffError(f"the Ray cluster has no {'GPU' if gpus else 'CPU'} to score on")
    return wanted or room


def _plan(
    bundle: Bundle, files: list[Path], form: Format, workers: int, gpus: bool, exact: bool
) -> ray.data.Dataset:
    context = ray.data.DataContext.get_current()
    context.execution_options.preserve_order = True
    context.target_max_block_size = BLOCK_BYTES
    context.enable_progress_bars = False
    paths = ray.data.from_items([{"path": str(file.absolute())} for file in files])
    # Reading is quick, and must not wait for a core that a detector holds.
    batches = paths.flat_map(
        _read, fn_args=[form], compute=ray.data.TaskPoolStrategy(size=1), num_cpus=0
    )
    return batches.map(
        _Worker,
        fn_constructor_args=[bundle.folder.absolute(), "cuda" if gpus else "cpu", exact],
        compute=ray.data.ActorPoolStrategy(min_size=1, max_size=workers, initial_size=workers),
        num_cpus=1,
        num_gpus=int(gpus),
        max_task_retries=RETRIES,
    )


def _read(row: Row, form: Format) -> Iterator[Row]:
    # Ray's own readers fail a whole file for one bad line, and Arrow holds no lone surrogate.
    cases = read_cases([Path(row["path"])], form=form)
    while batch := list(islice(cases, TEXTS_AT_ONCE)):
        yield {"batch": pickle.dumps(batch)}


class _Worker:
    def __init__(self, models: Path, device: str, exact: bool) -> None:
        self._detector = Detector.load(models, device=device, exact=exact)

    def __call__(self, row: Row) -> Row:
        cases: list[Case] = pickle.loads(row["batch"])
        scores, faults = score_cases(self._detector, [case for case in cases if not case.fault])
        return {"batch": pickle.dumps((cases, scores, faults))}
