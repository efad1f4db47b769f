"""Erase the traces of where a text was copied from.

Bundles name these steps, so a step never changes its meaning: add a new one instead.
"""

import unicodedata
from collections.abc import Callable, Iterable
from functools import partial

import regex

from kampff.text.lookalikes import fold_lookalikes

Step = Callable[[str], str]


def _rewrite(*rules: tuple[str, str]) -> Step:
    compiled = [(regex.compile(pattern), replacement) for pattern, replacement in rules]

    def step(text: str) -> str:
        for pattern, replacement in compiled:
            text = pattern.sub(replacement, text)
        return text

    return step


STEPS: dict[str, Step] = {
    "invisibles": _rewrite(
        (r"\s", " "),
        (r"[\p{Cc}\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}\ufffd]", ""),
        (r"(\p{M}{30})\p{M}+", r"\1"),  # Unicode's own cap; NFKC is quadratic in longer piles
    ),
    "look-alikes": fold_lookalikes,
    # Quotation marks go altogether: their shape and spacing belong to the publisher.
    "quotes": _rewrite(
        (r"[‘’‚‛ʼ´`′＇]", "'"),
        (r"(?<=\p{L})(?:' +| +')(?=(?:s|t|d|m|re|ve|ll)\b)", "'"),
        (r"(?<=\p{L}) +(?=n't\b)", ""),
        (r"[\"“”„‟«»‹›″＂]|(?<![\p{L}\d])'|'(?!\p{L})", " "),
    ),
    "compatibility": partial(unicodedata.normalize, "NFKC"),
    "markdown": _rewrite((r"[*_#>•]+", " ")),
    "dashes": _rewrite(
        (r"(?<=\d)–(?=\d)|[‐−]", "-"),
        (r"[‒–—―⸺⸻]|--+", " - "),
        (r"(?<=[\p{L}\d]-) +(?=[\p{L}\d])", ""),  # a line that was wrapped at a hyphen
        (r"(?<!\S)-(?: +-)+(?!\S)", "-"),
    ),
    "spacing": _rewrite(
        (r"\s+", " "),
        (r" (?=[.,;:!?)\]%])|(?<=[(\[]) ", ""),
        (r"\.{2,}", "... "),
        (r"(?<=[\p{Ll}\d)][.!?])(?=\p{Lu})|(?<=\p{L}[,;])(?=\p{L})", " "),
        (r"^ | +$|(?<= ) | (?=[.,;:!?)\]%])", ""),
    ),
}


def normalise(text: str, steps: Iterable[str] = tuple(STEPS)) -> str:
    """Apply the named steps in order."""
    for name in steps:
        text = STEPS[name](text)
    return text
