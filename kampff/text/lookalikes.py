"""Undo the disguise of Latin letters as look-alikes, by Unicode's table of confusables."""

import unicodedata
from functools import cache
from itertools import groupby

import regex
from confusable_homoglyphs.confusables import confusables_data

_WORD_OR_GAP = regex.compile(r"\S+\s*|\s+")
_ASCII_LETTER = regex.compile(r"[A-Za-z]")
_NON_LATIN_LETTER = regex.compile(r"[^\P{L}\p{Latin}\p{Common}]")


def fold_lookalikes(text: str) -> str:
    """Replace look-alikes with the letters they imitate, except in real non-Latin passages."""
    if text.isascii():
        return text
    runs = groupby(_WORD_OR_GAP.findall(text), key=lambda word: bool(_ASCII_LETTER.search(word)))
    return "".join(_fold_run("".join(words), has_latin) for has_latin, words in runs)


def _fold_run(run: str, has_latin: bool) -> str:
    folded = run.translate(imitated_letters())
    # Real Greek or Cyrillic soon uses a letter that imitates no Latin one; a disguise does not.
    is_real_passage = not has_latin and _NON_LATIN_LETTER.search(folded)
    return run if is_real_passage else folded


@cache
def imitated_letters() -> dict[int, str]:
    """For each look-alike's code point, the ASCII letter that it passes for."""
    table = {}
    for glyph, twins in confusables_data.items():
        if len(glyph) != 1 or glyph.isascii() or unicodedata.category(glyph)[0] in "PMZ":
            continue
        plain = unicodedata.normalize("NFKC", glyph)
        for twin in (plain, *(entry["c"] for entry in twins)):
            # Unicode files "m" under "rn", and "I" under "l".
            letter = "m" if twin == "rn" else twin
            if _ASCII_LETTER.fullmatch(letter):
                table[ord(glyph)] = "I" if letter == "l" and glyph.isupper() else letter
                break
    return table
