"""Answer every case, whatever is wrong with the others."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from kampff.cases import Case, read_cases, refuse_to_overwrite
from kampff.detector import TEXTS_AT_ONCE, Detector
from kampff.errors import KampffError
from kampff.files import replacing
from kampff.formats import ABSTAIN, Answer, Format
from kampff.journal import Journal, open_journal

logger = logging.getLogger(__name__)


@dataclass
class Outcome:
    answers: int = 0
    abstentions: int = 0
    faults: int = 0

    def __str__(self) -> str:
        return f"answers: {self.answers}, of them 0.5: {self.abstentions}, faults: {self.faults}"


class AnswerSheet:
    """Takes a run's cases in the input's order and their scores in any, and reports faults."""

    def __init__(self, journal: Journal, advance: Callable[[], object]) -> None:
        self.journal = journal
        self.outcome = Outcome()
        self._advance = advance

    def add_case(self, case: Case) -> None:
        self._advance()
        if case.fault:
            self._report(f"{case.place}: {case.fault}")
        if case.id is not None and (earlier := self.journal.add_case(case)):
            self._report(f"{case.place}: duplicate id {case.id:.200}, first seen at {earlier}")

    def add_scores(self, scores: dict[str, float], faults: Iterable[str]) -> None:
        self.journal.add_scores(scores)
        for fault in faults:
            self._report(fault)

    def answers(self) -> Iterator[Answer]:
        for answer in self.journal.answers():
            self.outcome.answers += 1
            self.outcome.abstentions += answer.value == ABSTAIN
            yield answer

    def _report(self, fault: str) -> None:
        self.outcome.faults += 1
        logger.error("%s", fault)


def write_predictions(
    detector: Detector, files: list[Path], output_dir: Path, form: Format
) -> Outcome:
    with answering(files, output_dir, detector.bundle.fingerprint(detector.exact), form) as sheet:
        waiting: list[Case] = []
        for case in read_cases(files, form=form):
            sheet.add_case(case)
            if not case.fault and not all(map(sheet.journal.has_score, case.texts)):
                waiting.append(case)
            if len(waiting) == TEXTS_AT_ONCE:
                sheet.add_scores(*score_cases(detector, waiting))
                waiting = []
        sheet.add_scores(*score_cases(detector, waiting))
    return sheet.outcome


@contextmanager
def answering(
    files: list[Path], output_dir: Path, fingerprint: str, form: Format
) -> Iterator[AnswerSheet]:
    """A sheet to fill in. Its answers appear in `output_dir` only when they are whole."""
    output = output_dir / form.file_name
    refuse_to_overwrite(files, output)
    output_dir.mkdir(parents=True, exist_ok=True)
    with open_journal(output_dir, fingerprint) as journal:
        output.unlink(missing_ok=True)  # if this run dies, an older file must not pass for its own
        with logging_redirect_tqdm(), tqdm(unit=" texts", disable=None) as progress:
            sheet = AnswerSheet(journal, progress.update)
            yield sheet
        try:
            with replacing(output) as draft, draft.open("w", encoding="ascii", newline="") as file:
                file.writelines(f"{line}\n" for line in form.lines(sheet.answers()))
        except OSError as error:
            raise KampffError(f"{output}: {error.strerror}; run again to carry on") from error


def score_cases(detector: Detector, cases: Sequence[Case]) -> tuple[dict[str, float], list[str]]:
    """Scores by text, and a message for each case that could not be scored."""
    texts = [text for case in cases for text in case.texts]
    try:
        return dict(zip(texts, detector.score(texts), strict=True)), []
    except KampffError:
        raise
    except Exception as error:  # on TIRA, one crash on one text would cost the whole submission
        if len(cases) == 1:
            return {}, [f"{cases[0].place}: could not be scored: {error!r:.300}"]
    alone = [score_cases(detector, [case]) for case in cases]
    return (
        {text: score for scores, _ in alone for text, score in scores.items()},
        [fault for _, faults in alone for fault in faults],
    )
