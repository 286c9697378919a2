"""Which workbooks a seed calls for."""

import functools
import itertools
import random
from dataclasses import dataclass

from tests.corpus.slips import SLIPS, STAGE_OF, STAGES
from tests.corpus.students import Student, student


@dataclass(frozen=True)
class Case:
    student: Student
    slips: tuple = ()  # their names, earliest stage first

    @property
    def name(self):
        return "-".join([self.student.layout, f"{self.student.number:03}", *(self.slips or ["right"])])

    @property
    def codes(self):
        return [SLIPS[name].code for name in self.slips]

    @property
    def with_lab(self):
        return self.student.with_lab or any(SLIPS[name].needs_lab for name in self.slips)

    @property
    def twin(self):
        """The same workbook without its last slip."""
        return Case(self.student, self.slips[:-1])


@dataclass(frozen=True)
class Order:
    """Slips to be made by some student among the first `pool`, or by the next one who could make them."""

    seed: int
    layout: str
    slips: tuple
    pool: int
    turn: int = 0

    def cases(self):
        """Each student who could make these slips, in the order in which to try them."""
        numbers = random.Random(repr(self)).sample(range(self.pool), self.pool)
        for number in itertools.chain(numbers, range(self.pool, 2000)):
            drawn = student(self.seed, self.layout, number)
            if all(SLIPS[name].suits(drawn) for name in self.slips):
                yield Case(drawn, self.slips)


def full_plan(seed, layouts, repeats, students=60, pairs=40):
    """Per layout: the students' right workbooks, every slip `repeats` times, and pairs of slips."""
    right, orders = [], []
    for layout in layouts:
        right += [Case(student(seed, layout, number)) for number in range(students)]
        orders += [Order(seed, layout, (name,), students, turn) for turn in range(repeats) for name in SLIPS]
        orders += [Order(seed, layout, pair, students) for pair in _pairs(f"{seed} {layout}", pairs)]
    return right, orders


def quick_plan(seed):
    """Each code once, mostly in the handout's layout, which LibreOffice computes sooner; and some pairs."""
    dice = random.Random(seed)
    singles = [(dice.choice(_ways(code)),) for code in STAGE_OF]
    seeded = enumerate([*singles, *_pairs(seed, 3)])
    return [], [Order(seed, "handout" if n % 6 else "ours", slips, pool=1) for n, slips in seeded]


def _ways(code):
    return [name for name, slip in SLIPS.items() if slip.code == code]


def _pairs(seed, count):
    """Each code in turn, with a slip from another stage that the same student could make."""
    dice = random.Random(seed)
    possible = [pair for pair in itertools.permutations(SLIPS.values(), 2) if _can_follow(*pair)]
    by_code = {code: [pair for pair in possible if code in (pair[0].code, pair[1].code)] for code in STAGE_OF}
    codes = [code for code in dice.sample(list(by_code), len(by_code)) if by_code[code]]
    chosen = [dice.choice(by_code[code]) for code in itertools.islice(itertools.cycle(codes), count)]
    return [(first.name, second.name) for first, second in chosen]


def _can_follow(first, second):
    stages = list(STAGES)
    return (
        stages.index(first.stage) < stages.index(second.stage)
        and second.stage not in first.spoils
        and first.stage not in second.spoils
        and any(first.suits(drawn) and second.suits(drawn) for drawn in _crowd())
    )


@functools.cache
def _crowd():
    return [student(0, "handout", number) for number in range(300)]
