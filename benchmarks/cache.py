"""Remember members' logits, so that measuring again costs only what has changed."""

import sqlite3
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

import numpy as np

from kampff.arrays import Floats
from kampff.bundle import member_file
from kampff.detector import Detector
from kampff.devices import is_bf16_cpu
from kampff.members import Member

CACHE = Path("out/logits.sqlite")


class CachedMember:
    def __init__(self, member: Member, identity: str, cache: Path) -> None:
        self._member, self._identity = member, identity
        cache.parent.mkdir(parents=True, exist_ok=True)
        self._database = sqlite3.connect(cache, timeout=60)
        self._database.execute("CREATE TABLE IF NOT EXISTS logits (key BLOB PRIMARY KEY, logit)")

    def logits(self, windows: Sequence[str]) -> Floats:
        if new := [window for window in dict.fromkeys(windows) if self._find(window) is None]:
            rows = zip(map(self._key, new), self._member.logits(new).tolist(), strict=True)
            with self._database:
                self._database.executemany("INSERT OR REPLACE INTO logits VALUES (?, ?)", rows)
        return np.array([self._find(window) for window in windows])

    def _find(self, window: str) -> float | None:
        query = "SELECT logit FROM logits WHERE key = ?"
        row = self._database.execute(query, [self._key(window)]).fetchone()
        return row[0] if row else None

    def _key(self, window: str) -> bytes:
        return sha256(f"{self._identity} {window}".encode()).digest()


def load_cached(models: Path | None, cache: Path, *, exact: bool = False) -> Detector:
    detector = Detector.load(models, exact=exact)
    checksums = detector.bundle.manifest.checksums
    precision = "bf16" if is_bf16_cpu(detector.panel.device) and not exact else "fp32"
    detector.panel.members = {
        spec: CachedMember(member, f"{checksums[member_file(spec)]} {precision}", cache)
        for spec, member in detector.panel.members.items()
    }
    return detector
