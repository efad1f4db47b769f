"""What a detector found in some texts, before it becomes their scores."""

from dataclasses import dataclass

import numpy as np

from kampff.arrays import Flags, Floats, Integers
from kampff.calibration import fit_calibration, to_scores
from kampff.formats import ABSTAIN
from kampff.manifest import Calibration
from kampff.meta import MetaTable


@dataclass(frozen=True)
class Evidence:
    is_judged: Flags  # one for each text; the other arrays have a row for each judged one
    logits: Floats
    glances: list[Floats]  # the logits that each stage of the cascade sees
    margins: Floats  # of the whole ensemble
    words: Integers

    def scores(self, calibration: Calibration) -> Floats:
        return self._for_all_texts(self.margins, calibration)

    def votes(self, table: MetaTable, calibration: Calibration) -> Floats:
        """A column for each member: its scores alone, calibrated as the ensemble's are."""
        return np.column_stack(
            [
                self._for_all_texts(logits, fit_calibration(held_out, table, calibration))
                for logits, held_out in zip(self.logits.T, table.logits.T, strict=True)
            ]
        )

    def _for_all_texts(self, margins: Floats, calibration: Calibration) -> Floats:
        scores = np.full(len(self.is_judged), ABSTAIN)
        scores[self.is_judged] = to_scores(margins, self.words, calibration)
        return scores
