"""The dummy columns of a generated workbook. Another base level, or merged levels, is right too."""

import numpy as np

from core.arrays import Floats
from core.design import Category
from verifier.audit import Audit
from verifier.parts import Dummy
from verifier.stages.mismatch import Causes, Mismatch, Verdict, judge, slipped_reference
from verifier.stages.terms import depends_only_on, levels_of
from xl_addin.levels import fold


def check_dummies(audit: Audit) -> None:
    dummies = [dummy for dummy in audit.parts.dummies if dummy.step != "data" or audit.data_is_sound]
    begun = [
        dummy for dummy in dummies if any(cell is not None for cell in audit.book.cells(dummy.column.area))
    ]
    sources = {source: levels_of(audit, source) for source in {dummy.source for dummy in begun}}
    for dummy in dummies:
        if dummy not in begun:
            audit.mark(dummy.step, "empty")
            continue
        levels = sources[dummy.source]
        right = (
            np.isin(
                levels.codes,
                [at for at, level in enumerate(levels.levels) if fold(level) == fold(dummy.level)],
            )
            * 1.0
        )
        held = audit.book.numbers(dummy.column.area)
        if np.array_equal(held, right) or _is_regrouped(audit, dummy, levels, right):
            right = held
        if dummy.step != "data" or right is not held:
            what = f"{dummy.column.name} dummy"
            judge(
                Mismatch(
                    audit,
                    dummy.column.area,
                    what,
                    dummy.step,
                    right,
                    may_be_typed=True,
                    sure=audit.data_is_sound,
                ),
                MISTAKES,
            )


def _is_regrouped(audit: Audit, dummy: Dummy, levels: Category, right: Floats) -> bool:
    """It marks whole levels that no other column marks, or is all 0 because another took its level in."""
    held = audit.book.numbers(dummy.column.area)
    siblings = [other for other in audit.parts.dummies if other.source == dummy.source and other != dummy]
    taken = (
        sum((np.nan_to_num(audit.book.numbers(other.column.area)) for other in siblings), np.zeros(len(held)))
        > 0
    )
    if not np.isin(held, (0, 1)).all() or not depends_only_on(held, levels):
        return False
    return not (taken & (held == 1)).any() and not held.all() if held.any() else bool(taken[right == 1].all())


MISTAKES = Causes[Mismatch]()
MISTAKES.add("unanchored-reference")(slipped_reference)


@MISTAKES.add("data-changed")
def given_dummy_changed(case: Mismatch) -> Verdict:
    if case.step == "data":
        case.audit.data_is_sound = False
        return (
            "It no longer agrees with the column that it is made from. Copy its formula from a fresh starter."
        )
    return None


@MISTAKES.add("unexplained")
def matches_no_row(case: Mismatch) -> Verdict:
    if case.wrong.sum() > 1 and case.matches(0):
        return "The column is 0 in every row, so the level in its formula matches nothing. Spell it as in the data, and put no quotes round a number."
    return None
