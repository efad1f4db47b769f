"""Roughen both classes alike, so that errors and plain style mean neither of them."""

import random
import re
import string

from train.recipe import Augmentation

TYPO_RATES = (0.01, 0.08)  # from a careful writer's to a struggling pupil's, per word


def augment(text: str, shares: Augmentation, rng: random.Random) -> str:
    if rng.random() < shares.shuffled_sentences:
        sentences = re.split(r"(?<=[.!?]) ", text)
        text = " ".join(rng.sample(sentences, len(sentences)))
    if rng.random() < shares.typos:
        rate = rng.uniform(*TYPO_RATES)
        text = " ".join(_typo(word, rng) if rng.random() < rate else word for word in text.split())
    if rng.random() < shares.dropped_punctuation:
        rate = rng.random()
        text = re.sub(r"[,.;:']", lambda mark: "" if rng.random() < rate else mark[0], text)
    if rng.random() < shares.lower_case:
        text = text.lower()
    return text


def _typo(word: str, rng: random.Random) -> str:
    if len(word) < 4:
        return word
    at = rng.randrange(1, len(word) - 1)
    before, letter, after = word[:at], word[at], word[at + 1 :]
    return rng.choice(
        [
            before + after,
            before + letter * 2 + after,
            before + after[0] + letter + after[1:],
            before + rng.choice(string.ascii_lowercase) + after,
        ]
    )
