"""How each shared task names its texts and wants its answers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

ABSTAIN = 0.5
PREDICTIONS = "predictions.jsonl"


@dataclass(frozen=True)
class Answer:
    id: str  # as JSON
    scores: Sequence[float]  # of the one text, or of a pair's two

    @property
    def value(self) -> float:
        """For a pair, the chance that text2 is the human one, given that exactly one is."""
        if len(self.scores) == 1:
            return self.scores[0]
        first, second = self.scores
        second_is_human, first_is_human = first * (1 - second), second * (1 - first)
        if first == second:
            return ABSTAIN
        return second_is_human / (second_is_human + first_is_human)


class Format(StrEnum):
    PAN = "pan"
    COLING = "coling"
    RAID = "raid"

    @property
    def file_name(self) -> str:
        return "predictions.json" if self is Format.RAID else PREDICTIONS

    @property
    def text_field(self) -> str:
        return "generation" if self is Format.RAID else "text"

    def lines(self, answers: Iterable[Answer]) -> Iterator[str]:
        if self is Format.RAID:
            yield "["
            for index, answer in enumerate(answers):
                yield f'{"," if index else " "}{{"id": {answer.id}, "score": {answer.value!r}}}'
            yield "]"
            return
        for answer in answers:
            field = "label" if len(answer.scores) == 1 else "is_human"
            value = int(answer.value > 0.5) if self is Format.COLING else answer.value
            yield f'{{"id": {answer.id}, "{field}": {value!r}}}'
