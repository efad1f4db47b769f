"""Keep the rows that judge the members apart from those that train them."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sklearn.model_selection import GroupShuffleSplit

from kampff.errors import InputError
from kampff.text.reading import Reading
from train.corpus import Row
from train.recipe import HeldOut
from train.sampling import crop

VALIDATION_SHARE = 0.2
MIN_HELD_OUT_PER_CLASS = 5


@dataclass(frozen=True)
class Split:
    """No group of `validation` or `unseen` is in `training`."""

    training: list[Row]
    validation: list[Row]  # other groups of the sources in training
    unseen: list[Row]  # whole sources


@dataclass(frozen=True)
class HeldOutText:
    windows: list[str]
    label: int
    source: str
    is_unseen: bool


def split_rows(
    train: list[Row], val: list[Row] | None, unseen_sources: Sequence[str], seed: int
) -> Split:
    if val is None:
        train, val = _hold_out_groups(train, seed)
    unseen = [row for row in train + val if row.source in unseen_sources]
    validation = [row for row in val if row.source not in unseen_sources]
    held_groups = {row.group for row in unseen + validation}
    training = [row for row in train if row.group not in held_groups]
    _require_classes(training, 1, "train on")
    _require_classes(unseen + validation, MIN_HELD_OUT_PER_CLASS, "fit the meta-model on")
    return Split(training, validation, unseen)


def draw_held_out(
    split: Split, settings: HeldOut, reading: Reading, seed: int
) -> list[HeldOutText]:
    """Up to half of `settings.texts` from each class, cropped and read as scoring reads them."""
    rng = random.Random(seed)
    texts = []
    for label in (0, 1):
        wanted = settings.texts // 2
        unseen, validation = (
            _alternate_sources([row for row in rows if row.label == label], rng)
            for rows in (split.unseen, split.validation)
        )
        unseen = unseen[: max(round(wanted * settings.unseen_share), wanted - len(validation))]
        for index, row in enumerate((unseen + validation)[:wanted]):
            text = " ".join(crop(row, rng.randint(*settings.crop_words), rng))
            if windows := reading.windows(text):
                texts.append(HeldOutText(windows, label, row.source, index < len(unseen)))
    _require_classes(texts, MIN_HELD_OUT_PER_CLASS, "fit the meta-model on")
    return texts


def _hold_out_groups(rows: list[Row], seed: int) -> tuple[list[Row], list[Row]]:
    groups = [row.group for row in rows]
    if len(set(groups)) < 2:
        raise InputError("all texts are in one group, so none can be held out; give --val")
    splitter = GroupShuffleSplit(n_splits=1, test_size=VALIDATION_SHARE, random_state=seed)
    kept, held = next(splitter.split(groups, groups=groups))
    return [rows[index] for index in kept], [rows[index] for index in held]


def _alternate_sources(rows: list[Row], rng: random.Random) -> list[Row]:
    """Shuffled so that any first part holds the sources as equally as their sizes allow."""
    taken: dict[str, int] = defaultdict(int)
    turns = []
    for row in rng.sample(rows, len(rows)):
        taken[row.source] += 1
        turns.append((taken[row.source], row))
    return [row for _, row in sorted(turns, key=lambda turn: turn[0])]


def _require_classes(rows: Sequence[Row | HeldOutText], least: int, purpose: str) -> None:
    machine = sum(row.label for row in rows)
    if min(machine, len(rows) - machine) < least:
        raise InputError(
            f"{len(rows) - machine} human and {machine} machine texts are left to {purpose}; "
            f"each class needs at least {least}"
        )
