"""Proof that a logit has no finite fit.

Large coefficients prove nothing. The proof is a direction that improves some rows' fit and harms
none; the likelihood then rises along it for ever.
"""

from collections.abc import Sequence

import numpy as np

from core.arrays import Bools, Floats
from core.basis import Basis
from core.errors import SeparationError
from core.newton import Point

DOUBTFUL = 8.0  # a row with a smaller margin is not being predicted perfectly
EXACT = 1e-12  # how closely the doubtful rows must lie on a plane


def refuse_if_separated(x: Floats, y: Bools, names: Sequence[str], basis: Basis, point: Point) -> None:
    """Raise `SeparationError` if one column, or the way that the climb is heading, gives a proof."""
    kept = basis.kept[1:]
    ones, zeros = x[y], x[~y]
    gap = np.maximum(ones.min(axis=0) - zeros.max(axis=0), zeros.min(axis=0) - ones.max(axis=0))
    if (alone := np.flatnonzero(kept & (gap >= 0))).size:
        first = int(alone[gap[alone].argmax()])
        how = "separates the outcomes" + ("" if gap[first] else " in part")
        raise separation(f'"{names[first]}" {how}', [names[at] for at in alone.tolist()])
    doubtful = ~(point.beta @ basis.z > DOUBTFUL)
    for heading in point.step, point.beta:
        slopes = _unopposed(x[:, kept], y, doubtful, basis.coefficients(heading)[basis.kept])
        if slopes is not None:
            pull = np.abs(slopes) * basis.scale[kept]
            guilty = [names[at] for at in np.flatnonzero(kept)[pull >= 1e-6 * pull.max()]]
            listed = ", ".join(f'"{name}"' for name in guilty[:3]) + (" and others" if guilty[3:] else "")
            raise separation(f"{listed} together separate the outcomes", guilty)


def separation(cause: str, columns: Sequence[str]) -> SeparationError:
    return SeparationError(f"The logit has no finite fit: {cause}.", tuple(columns))


def _unopposed(x: Floats, y: Bools, doubtful: Bools, heading: Floats) -> Floats | None:
    """Slopes near `heading` that leave the doubtful rows as they are and help all others, if any do."""
    if not doubtful.any():
        return heading[1:] if ((x @ heading[1:] + heading[0] > 0) == y).all() else None
    freedom, slopes = len(heading), None
    while True:
        flat = Basis.of(x[doubtful], EXACT)
        if flat.null.shape[1] == freedom:  # the rows that seemed harmed lie on the plane too
            return slopes
        freedom = flat.null.shape[1]
        if not freedom:
            return None
        direction = flat.null @ (heading[1:] * flat.scale)[~flat.kept[1:]]
        slopes = direction[1:] / flat.scale
        change = (x - flat.centre) @ slopes + direction[0]
        doubtful = doubtful | ~(np.where(y, change, -change) > 0)
        if doubtful.all():
            return None
