"""Data as a host passes it, and results read back."""

import numpy as np
import pandas as pd

from tests.support.needs import shared

T8_X, T8_Y = [0, 0, 0, 0, 1, 1, 1, 1], [0, 0, 0, 1, 0, 1, 1, 1]
LAB_COSTS = [["TP benefit", 0.4], ["FP cost", 0.5], ["FN cost", 0.4]]
CHURN_COSTS = [["TP benefit", 450], ["TP cost", 50], ["FP cost", 50]]


def real(name, **options):
    return pd.read_csv(shared(name), **options)


def down(values, header=None):
    return [[header]] * bool(header) + [[value] for value in pd.Series(values, dtype=object).tolist()]


def block(frame):
    return [list(frame), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]


def answered(result):
    assert isinstance(result, list), result
    return result


def by_label(result):
    return {row[0]: row[1] for row in answered(result)}


def as_frame(result):
    """The part of a table above its first blank row."""
    rows = answered(result)
    end = next((at for at, row in enumerate(rows) if row[0] == ""), len(rows))
    return pd.DataFrame(rows[1:end], columns=rows[0]).replace("#N/A", np.nan).infer_objects()


def estimates(result):
    """A model table's estimated rows, by term."""
    table = as_frame(result).set_index("Term")
    return table[table.p != ""].replace("", np.nan).astype(float)


def per_row(result):
    """A per-row result as numbers, without its header."""
    cells = [row[0] for row in answered(result)]
    headed = isinstance(cells[0], str) and cells[0] != "#N/A"
    return np.array([np.nan if cell == "#N/A" else cell for cell in cells[headed:]])


def assert_refused(result, *phrases):
    assert isinstance(result, str) and result.startswith("#INPUT! "), result
    assert len(result) <= 255 and not result.endswith("..."), result
    for phrase in phrases:
        assert phrase in result, result


def customers(rows=600, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "income": rng.lognormal(3, 0.5, rows),
            "late": rng.integers(0, 4, rows).astype(float),
            "card": rng.integers(0, 2, rows).astype(float),
            "region": rng.choice(["east", "north", "west"], rows),
        }
    )
    odds = np.exp(
        -0.4 - 0.04 * frame.income + 0.6 * frame.late - 0.5 * frame.card + 0.7 * (frame.region == "west")
    )
    return frame, (rng.random(rows) < odds / (1 + odds)).to_numpy(float), (odds / (1 + odds)).to_numpy()
