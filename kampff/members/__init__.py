"""A member turns windows into logits; higher means machine."""

from collections.abc import Iterable, Sequence
from typing import Protocol

import numpy as np

from kampff.arrays import Floats, Tensors
from kampff.manifest import EncoderSpec, MemberSpec


class Member(Protocol):
    def logits(self, windows: Sequence[str]) -> Floats:
        """One logit a window, whatever windows come with it."""


def load_member(spec: MemberSpec, tensors: Tensors, device: str, *, fast: bool = False) -> Member:
    """Build a member from its trained tensors, importing only the back end that it needs.

    With `fast`, an encoder may trade precision for speed.
    """
    if isinstance(spec, EncoderSpec):
        from kampff.members.encoder import EncoderMember

        return EncoderMember(spec, tensors, device, fast)
    from kampff.members.ngrams import NgramMember

    return NgramMember(spec, tensors)


def text_logits(member: Member, texts: Sequence[Sequence[str]]) -> Floats:
    """The mean logit over each text's windows."""
    logits = member.logits([window for windows in texts for window in windows])
    counts = np.array([len(windows) for windows in texts])
    means: Floats = np.add.reduceat(logits, counts.cumsum() - counts) / counts
    return means


def all_logits(members: Iterable[Member], texts: Sequence[Sequence[str]]) -> Floats:
    """A row for each text, given as its windows, and a column for each member."""
    return np.column_stack([text_logits(member, texts) for member in members])
