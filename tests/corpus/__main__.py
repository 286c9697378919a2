"""Build a corpus of student workbooks with known slips, verify each one, and print the figures."""

import argparse
import tempfile
from pathlib import Path

from tests.corpus.building import TRIES, Corpus
from tests.corpus.cases import full_plan
from tests.corpus.judge import figures, judge
from tests.corpus.slips import SLIPS, STAGE_OF
from tests.corpus.students import LAYOUTS


def parse():
    parser = argparse.ArgumentParser(prog="python -m tests.corpus", description=__doc__)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument(
        "--out", type=Path, help="keep the workbooks under this folder, and reuse those there"
    )
    parser.add_argument(
        "--only",
        choices=[*STAGE_OF, "right", "singles", "pairs"],
        metavar="CODE",
        help="one code of the catalogue, or right, singles or pairs",
    )
    parser.add_argument("--layout", choices=LAYOUTS)
    parser.add_argument("--repeats", type=int, default=1, help="students for each way of making a slip")
    parser.add_argument("--build-only", action="store_true")
    return parser.parse_args()


def wanted(only, slips):
    return only in (None, ("right", "singles", "pairs")[len(slips)], *(SLIPS[name].code for name in slips))


def report_miss(corpus, verdict):
    case = verdict.case
    kind = "EXTRA" if case.slips and verdict.right_cause else "MISS"
    lab = f" (with the lab and sample-{case.student.sample}.csv)" if case.with_lab else ""
    print(
        f"{kind} {corpus.path(case)}{lab}\n  seeded {' + '.join(case.codes) or 'nothing'}: {verdict.status}"
    )
    for finding in verdict.findings:
        print(f"    {finding.code} at {finding.sheet}!{finding.cell}: {finding.message}")


def run(options, folder):
    corpus = Corpus(Path(folder, f"seed-{options.seed}"))
    right, orders = full_plan(options.seed, [options.layout] if options.layout else LAYOUTS, options.repeats)
    right = right if wanted(options.only, ()) else []
    cases = corpus.build(right, [order for order in orders if wanted(options.only, order.slips)])
    cases = [case for case in cases if wanted(options.only, case.slips)]
    verdicts = [] if options.build_only else [judge(corpus, case) for case in cases]
    for verdict in verdicts:
        if not verdict.exact:
            report_miss(corpus, verdict)
    print(f"\nSeed {options.seed}: {len(cases)} workbooks")
    print(f"Redrawn, as the slip changed no number or hit a tied optimum: {len(corpus.redrawn)}")
    for order in corpus.dropped:
        print(f"Dropped after {TRIES} such draws: {order.layout} {' + '.join(order.slips)}")
    for label, count, total in figures(verdicts):
        if total:
            print(f"{label:<42}{count:>4} of {total:<4}{count / total:>7.1%}")


if __name__ == "__main__":
    arguments = parse()
    with tempfile.TemporaryDirectory() as scratch:
        run(arguments, arguments.out or scratch)
