"""Fit a bundle to a user's own texts. The members stay as they are."""

import logging
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from kampff.arrays import Floats
from kampff.bundle import MODEL_CARD, Bundle
from kampff.calibration import fit_calibration, guarantee, require_sample, to_scores
from kampff.cascade import accusing_margins, fit_stage
from kampff.cases import Case
from kampff.detector import Detector
from kampff.ensemble import Ensemble, load_ensemble, save_bundle
from kampff.errors import InputError
from kampff.evidence import Evidence
from kampff.meta import MetaTable, fit_meta_model, folds, held_out_margins
from kampff.metrics import measure
from kampff.tables import markdown_table

MIN_PER_CLASS = 20

logger = logging.getLogger(__name__)


def calibrate(
    detector: Detector, cases: Iterable[Case], out: Path, share: float, confidence: float
) -> str:
    """Save a bundle that flags at most `share` of such human writers, and return a summary."""
    _prepare(out, detector.bundle)
    texts = _labels_by_text(cases, {None, 0}, "0 or absent, since all must be human")
    require_sample(len(texts), share, confidence)  # before the minutes of scoring, too
    found = _weigh(detector, texts)
    old = load_ensemble(detector.bundle)
    before, margins = old.calibration, accusing_margins(old.cascade, found.glances, found.margins)
    after = guarantee(before, margins, found.words, share, confidence)
    flagged = [(found.scores(calibration) > 0.5).sum() for calibration in (before, after)]
    summary = (
        f"The 0.5 line was set on {len(found.margins)} human texts. It flags {flagged[1]} of them; "
        f"the old line flagged {flagged[0]}. With confidence {confidence:g}, it flags a share of "
        f"at most {share:g} of further texts that are drawn in the same way."
    )
    _save(replace(old, calibration=after), detector.bundle, summary, out)
    return summary


def adapt(detector: Detector, cases: Iterable[Case], out: Path) -> str:
    """Save a bundle whose meta-model is fitted on labelled texts, and return a summary."""
    _prepare(out, detector.bundle)
    labels = _labels_by_text(cases, {0, 1}, "0 (human) or 1 (machine)")
    found = _weigh(detector, labels)
    table = MetaTable(found.logits, np.array(list(labels.values()))[found.is_judged], found.words)
    humans, machines = ((table.labels == label).sum() for label in (0, 1))
    if min(humans, machines) < MIN_PER_CLASS:
        raise InputError(
            f"adapting takes {MIN_PER_CLASS} different texts of each class that are long enough "
            f"to judge, and there are {humans} human and {machines} machine ones"
        )
    old = load_ensemble(detector.bundle)
    before = measure(table.labels, to_scores(found.margins, found.words, old.calibration))
    after = measure(table.labels, _cross_validated_scores(old, table))
    if after["mean"] < before["mean"]:
        logger.warning("on these texts the new bundle is worse than the old; see the figures")
    rows = [["before", *before.values()], ["after, cross-validated", *after.values()]]
    summary = (
        f"The meta-model and calibration were fitted on {humans} human and {machines} machine "
        f"texts.\n\n{markdown_table(['', *before], rows)}"
    )
    margins = held_out_margins(table, old.meta_spec)
    stages = zip(old.cascade, found.glances, strict=True)
    cascade = tuple(fit_stage(stage, logits, margins) for stage, logits in stages)
    calibration = fit_calibration(margins, table, old.calibration)
    new = replace(old, table=table, calibration=calibration, cascade=cascade)
    _save(new, detector.bundle, summary, out)
    return summary


def _cross_validated_scores(old: Ensemble, table: MetaTable) -> Floats:
    scores = np.empty(len(table.labels))
    for part, left_out in folds(table, old.meta_spec):
        margins = fit_meta_model(part, old.meta_spec).margins(table.logits[left_out])
        calibration = fit_calibration(held_out_margins(part, old.meta_spec), part, old.calibration)
        scores[left_out] = to_scores(margins, table.words[left_out], calibration)
    return scores


def _labels_by_text(
    cases: Iterable[Case], allowed: Collection[int | None], wanted: str
) -> dict[str, object]:
    """Each text once: a copy would pass for independent evidence."""
    labels: dict[str, object] = {}
    for case in cases:
        if case.fault:
            raise InputError(f"{case.place}: {case.fault}")
        label = {"0": 0, "1": 1, "": None}.get(str(case.label), case.label)  # CSV has only strings
        if label not in tuple(allowed):
            raise InputError(f'{case.place}: "label" must be {wanted}, not {case.label!r:.50}')
        label = int(label == 1)
        if labels.setdefault(case.text, label) != label:
            raise InputError(f"{case.place}: the same text came earlier with the other label")
    return labels


def _weigh(detector: Detector, texts: Collection[str]) -> Evidence:
    found = detector.weigh(tqdm(texts, unit=" texts", disable=None))
    if left_out := len(texts) - len(found.margins):
        logger.warning("%d texts are left out: too short, or in another language", left_out)
    return found


def _prepare(out: Path, origin: Bundle) -> None:
    out.mkdir(parents=True, exist_ok=True)
    if out.samefile(origin.folder):
        raise InputError(
            f"{out} is the bundle to start from; choose another folder for the new one"
        )


def _save(ensemble: Ensemble, origin: Bundle, summary: str, out: Path) -> None:
    card = origin.folder / MODEL_CARD
    earlier = card.read_text(encoding="utf-8", errors="replace") if card.exists() else ""
    note = (
        "The card below is that of the bundle that this one started from, and so are its figures."
    )
    save_bundle(ensemble, f"# Fitted to a user's texts\n\n{summary}\n\n{note}\n\n{earlier}", out)
