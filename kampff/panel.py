"""A bundle's members, loaded on a device that works."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from kampff import devices
from kampff.arrays import Floats
from kampff.bundle import Bundle, member_file
from kampff.manifest import MemberSpec
from kampff.members import Member, load_member


class Panel:
    def __init__(self, bundle: Bundle, device: str, *, fast: bool) -> None:
        self._bundle = bundle
        self._fast = fast
        self._wanted_device = device
        self.device = devices.choose_device(device)
        try:
            self.members = self._load()
        except devices.DEVICE_FAULTS as error:
            self._fall_back(error)

    def convene(self) -> dict[MemberSpec, Member]:
        """The members for one batch, in which none reads a window twice."""
        return {spec: _Remembering(partial(self._ask, spec)) for spec in self.members}

    def _ask(self, spec: MemberSpec, windows: Sequence[str]) -> Floats:
        try:
            return self.members[spec].logits(windows)
        except devices.DEVICE_FAULTS as error:
            self._fall_back(error)
        return self.members[spec].logits(windows)

    def _load(self) -> dict[MemberSpec, Member]:
        load = partial(load_member, device=self.device, fast=self._fast)
        return {
            spec: load(spec, self._bundle.tensors(member_file(spec)))
            for spec in self._bundle.manifest.members
        }

    def _fall_back(self, error: Exception) -> None:
        if self.device == "cpu":
            raise error
        self.device = devices.fall_back(self._wanted_device, self.device, error)
        self.members = self._load()


class _Remembering:
    def __init__(self, ask: Callable[[Sequence[str]], Floats]) -> None:
        self._ask = ask
        self._known: dict[str, float] = {}

    def logits(self, windows: Sequence[str]) -> Floats:
        if new := [window for window in dict.fromkeys(windows) if window not in self._known]:
            self._known.update(zip(new, self._ask(new).tolist(), strict=True))
        return np.array([self._known[window] for window in windows])
