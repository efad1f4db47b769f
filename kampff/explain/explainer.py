"""Gather what a person needs in order to weigh a score."""

import json
from dataclasses import dataclass
from enum import StrEnum

from kampff.calibration import to_scores
from kampff.cases import Case
from kampff.detector import Detector
from kampff.ensemble import load_table
from kampff.explain.disguises import Disguise, find_disguises
from kampff.explain.passages import Passage, score_passages
from kampff.formats import ABSTAIN
from kampff.meta import held_out_margins

NOT_SURE = (0.25, 0.75)


class Verdict(StrEnum):
    MACHINE = "likely machine-written"
    HUMAN = "likely human-written"
    NOT_SURE = "not sure"
    TOO_SHORT = "too short"
    FOREIGN = "unknown language"
    UNREADABLE = "could not be read"


@dataclass(frozen=True)
class Explanation:
    id: str | int | float
    text: str
    score: float
    verdict: Verdict
    humans_as_high: int | None  # of the bundle's held-out human texts
    votes: dict[str, float]
    passages: list[Passage]
    disguises: list[Disguise]


class Explainer:
    def __init__(self, detector: Detector) -> None:
        self.manifest = detector.bundle.manifest
        self._detector = detector
        self._table = load_table(detector.bundle)
        margins = held_out_margins(self._table, self.manifest.meta_model)
        scores = to_scores(margins, self._table.words, self.manifest.calibration)
        self.human_scores = scores[self._table.labels == 0]

    def explain(self, case: Case) -> Explanation:
        case_id, text = json.loads(case.id or "null"), case.text
        found = self._detector.weigh([text])
        if not found.is_judged[0]:
            verdict = self._why_not_judged(case)
            return Explanation(case_id, text, ABSTAIN, verdict, None, {}, [], find_disguises(text))
        (score,) = self._detector.score([text])
        votes = found.votes(self._table, self.manifest.calibration)[0].tolist()
        return Explanation(
            case_id,
            text,
            score,
            verdict_for(score),
            humans_as_high=int((self.human_scores >= score).sum()),
            votes={
                spec.name: vote for spec, vote in zip(self.manifest.members, votes, strict=True)
            },
            passages=score_passages(self._detector, text),
            disguises=find_disguises(text),
        )

    def _why_not_judged(self, case: Case) -> Verdict:
        if case.fault:
            return Verdict.UNREADABLE
        reading = self.manifest.reading
        is_short = len(reading.words(case.text)) < reading.min_words
        return Verdict.TOO_SHORT if is_short else Verdict.FOREIGN


def verdict_for(score: float) -> Verdict:
    low, high = NOT_SURE
    return Verdict.HUMAN if score < low else Verdict.MACHINE if score > high else Verdict.NOT_SURE
