"""Check a run's output. TIRA's own check lets NaN, 7, strings and repeated ids through."""

import json
from pathlib import Path

from kampff.cases import find_inputs, read_cases
from kampff.errors import KampffError
from kampff.records import read_lines


def check_answers(input_dir: Path, output_dir: Path) -> list[float]:
    """The scores, if `output_dir` answers each case of `input_dir` once and in order."""
    files = list(output_dir.glob("*.jsonl"))
    if len(files) != 1:
        raise KampffError(f"the run wrote {len(files)} .jsonl files instead of one")
    ids, scores = [], []
    for line in read_lines(files[0]):
        score = line.fields.get("label")
        if not isinstance(score, float) or not 0 <= score <= 1:
            raise KampffError(f"{line.place}: {line.fault or f'label {score!r} is not in [0, 1]'}")
        ids.append(json.dumps(line.fields.get("id")))
        scores.append(score)
    cases = list(dict.fromkeys(case.id for case in read_cases(find_inputs(input_dir)) if case.id))
    if ids != cases:
        raise KampffError(f"the {len(ids)} answers do not match the {len(cases)} ids of the input")
    return scores
