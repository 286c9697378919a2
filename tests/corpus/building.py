"""Builds the workbooks of a plan in a folder, keeping those that are there already."""

import math
import tempfile
from pathlib import Path

from python_calamine import CalamineWorkbook

from tests.corpus.customers import customers
from tests.corpus.handout import write_handout
from tests.corpus.saving import calculate, save_draft
from tests.corpus.slips import NUMBERLESS, SLIPS
from tests.corpus.work import right_work

TRIES = 4


class Corpus:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.redrawn = []  # cases whose slip changed no number
        self.dropped = []  # orders for which every try was such a case

    def path(self, case):
        return self.folder / f"{case.name}.xlsx"

    def data_path(self, student):
        """The data as they were handed out."""
        path = self.folder / f"sample-{student.sample}.csv"
        if not path.exists():
            customers(student.seed, student.sample).to_csv(path, index=False)
        return path

    def build(self, right, orders):
        """The cases of a plan, with the right workbook of each student who makes a slip."""
        self._write(right)
        cases, waiting = list(right), {order: order.cases() for order in orders}
        for _ in range(TRIES):
            tried = {order: next(students) for order, students in waiting.items()}
            self._write([each for case in tried.values() for each in (case.twin.twin, case.twin, case)])
            for order, case in tried.items():
                if self._shows(case):
                    cases += [case.twin.twin, case]
                    del waiting[order]
                else:
                    self.redrawn.append(case)
        self.dropped += waiting
        return list(dict.fromkeys(cases))

    def _write(self, cases):
        missing = [case for case in dict.fromkeys(cases) if not self.path(case).exists()]
        for start in range(0, len(missing), 100):
            with tempfile.TemporaryDirectory() as drafts:
                calculate([self._draft(case, drafts) for case in missing[start : start + 100]], self.folder)

    def _draft(self, case, folder):
        student = case.student
        work = right_work(student, customers(student.seed, student.sample))
        for name in case.slips:
            SLIPS[name].make(work)
        self.data_path(student)
        book, places = write_handout(work)
        return save_draft(book, places, Path(folder, self.path(case).name))

    def _shows(self, case):
        """Whether each slip changes some value, as compared with the same workbook without it."""
        if not case.slips:
            return True
        changed = case.codes[-1] in NUMBERLESS or _differ(self.path(case), self.path(case.twin))
        return changed and self._shows(case.twin)


def _differ(path, other):
    ours, theirs = _values(path), _values(other)
    return len(ours) != len(theirs) or not all(map(_same, ours, theirs))


def _values(path):
    with CalamineWorkbook.from_path(path) as book:
        sheets = [book.get_sheet_by_name(name).to_python() for name in book.sheet_names]
    return [value for sheet in sheets for row in sheet for value in row]


def _same(one, other):
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=1e-12, abs_tol=1e-12)
    return one == other
