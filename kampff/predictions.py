"""Answer every case, whatever is wrong with the others."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from kampff.cases import PREDICTIONS, Case, read_cases, refuse_to_overwrite
from kampff.detector import TEXTS_AT_ONCE, Detector
from kampff.errors import KampffError
from kampff.evidence import ABSTAIN
from kampff.files import replacing
from kampff.journal import Journal, open_journal

logger = logging.getLogger(__name__)


@dataclass
class Outcome:
    answers: int = 0
    abstentions: int = 0
    faults: int = 0

    def __str__(self) -> str:
        return f"answers: {self.answers}, of them 0.5: {self.abstentions}, faults: {self.faults}"

    def report(self, place: str, fault: str) -> None:
        self.faults += 1
        logger.error("%s: %s", place, fault)


def write_predictions(detector: Detector, files: list[Path], output_dir: Path) -> Outcome:
    """Write `output_dir`/predictions.jsonl, which appears only when it is whole."""
    output = output_dir / PREDICTIONS
    refuse_to_overwrite(files, output)
    output_dir.mkdir(parents=True, exist_ok=True)
    outcome = Outcome()
    with open_journal(output_dir, detector.fingerprint) as journal, logging_redirect_tqdm():
        output.unlink(missing_ok=True)  # if this run dies, an older file must not pass for its own
        cases = tqdm(read_cases(files), unit=" texts", disable=None)
        _score_all(detector, cases, journal, outcome)
        _write_answers(journal, output, outcome)
    return outcome


def _score_all(
    detector: Detector, cases: Iterable[Case], journal: Journal, outcome: Outcome
) -> None:
    waiting: list[Case] = []
    for case in cases:
        if case.fault:
            outcome.report(case.place, case.fault)
        if case.id is None:
            continue
        if earlier := journal.add_case(case.id, case.place, None if case.fault else case.text):
            outcome.report(case.place, f"duplicate id {case.id:.200}, first seen at {earlier}")
        if not case.fault and not journal.has_score(case.text):
            waiting.append(case)
        if len(waiting) == TEXTS_AT_ONCE:
            journal.add_scores(_score(detector, waiting, outcome))
            waiting = []
    journal.add_scores(_score(detector, waiting, outcome))


def _score(detector: Detector, cases: list[Case], outcome: Outcome) -> dict[str, float]:
    texts = [case.text for case in cases]
    try:
        return dict(zip(texts, detector.score(texts), strict=True))
    except KampffError:
        raise
    except Exception as error:  # on TIRA, one crash on one text would cost the whole submission
        if len(cases) == 1:
            outcome.report(cases[0].place, f"could not be scored: {error!r:.300}")
            return {}
    return {
        text: score for case in cases for text, score in _score(detector, [case], outcome).items()
    }


def _write_answers(journal: Journal, output: Path, outcome: Outcome) -> None:
    try:
        with replacing(output) as draft, draft.open("w", encoding="ascii", newline="\n") as file:
            for case_id, score in journal.answers():
                label = ABSTAIN if score is None else score
                file.write(f'{{"id": {case_id}, "label": {label!r}}}\n')
                outcome.answers += 1
                outcome.abstentions += label == ABSTAIN
    except OSError as error:
        raise KampffError(f"{output}: {error.strerror}; run again to carry on") from error
