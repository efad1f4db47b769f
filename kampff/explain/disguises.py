"""List the characters that scoring sees through: look-alike letters and invisible ones."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass

from kampff.text.lookalikes import fold_lookalikes
from kampff.text.normalise import STEPS


@dataclass(frozen=True)
class Disguise:
    code_point: str
    name: str
    read_as: str  # empty for an invisible character
    offsets: list[int]


def find_disguises(text: str) -> list[Disguise]:
    invisible = {char for char in set(text) if not STEPS["invisibles"](char)}
    offsets = defaultdict(list)
    for at, (char, folded) in enumerate(zip(text, fold_lookalikes(text), strict=True)):
        if char in invisible or char != folded:
            offsets[char, "" if char in invisible else folded].append(at)
    return [
        Disguise(f"U+{ord(char):04X}", unicodedata.name(char, "unnamed").lower(), read_as, found)
        for (char, read_as), found in offsets.items()
    ]
