"""What is reached by working down the list from the highest score."""

from dataclasses import dataclass

import numpy as np

from core.arrays import Bools, Floats
from core.counting import Ranking, require_each_class


@dataclass(frozen=True)
class Gains:
    """Cumulative figures at the end of each of some equal shares of the list."""

    share: Floats
    rows: Floats
    positives: Floats
    lowest_score: Floats

    @classmethod
    def of(cls, y: Bools, score: Floats, bins: int) -> "Gains":
        """A run of equal scores that straddles a boundary is shared pro rata, so row order never matters."""
        cuts, counts = Ranking.of(y, score).every_cut()
        ends = np.arange(1, bins + 1)
        rows, flagged = ends * len(y) / bins, counts.flagged
        return cls(ends / bins, rows, np.interp(rows, flagged, counts.tp), cuts[flagged.searchsorted(rows)])

    @property
    def gain(self) -> Floats:
        return self.positives / float(self.positives[-1])

    @property
    def lift(self) -> Floats:
        return self.gain / self.share


def gains(y: Bools, score: Floats, bins: int) -> Gains:
    require_each_class(y, 1, "Lift")
    return Gains.of(y, score, bins)
