"""Changes to a text that should not change its verdict."""

import random
import re
import textwrap
from collections.abc import Callable

# Cyrillic, Greek and Armenian letters, listed apart from the table that undoes them.
_TWINS = dict(zip("aceijopsxyhnvABCEHIKMOPT", "асеіјорѕхуһոνАВСЕНІКМОРТ", strict=True))
_INVISIBLES = "\u200b\u200c\u200d\u2060\ufeff\u00ad"


def _lookalikes(text: str, rng: random.Random) -> str:
    rate = rng.choice([0.1, 0.5, 1])
    return "".join(_TWINS.get(char, char) if rng.random() < rate else char for char in text)


def _invisibles(text: str, rng: random.Random) -> str:
    return "".join(char + rng.choice(_INVISIBLES) if rng.random() < 0.1 else char for char in text)


def _rewrap(text: str, rng: random.Random) -> str:
    return textwrap.fill(text, rng.randint(50, 100), break_long_words=False)


def _other_quotes(text: str, _: random.Random) -> str:
    if re.search("[‘’“”]", text):
        return text.translate(str.maketrans("‘’“”", "''\"\""))
    opened = re.sub(r"(?<!\S)'", "‘", re.sub(r'(?<!\S)"', "“", text))
    return opened.translate(str.maketrans("'\"", "’”"))


DISGUISES: dict[str, Callable[[str, random.Random], str]] = {
    "look-alike letters": _lookalikes,
    "invisible characters": _invisibles,
    "re-wrapped lines": _rewrap,
    "another quote style": _other_quotes,
}
