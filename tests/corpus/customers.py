"""Small made-up samples with Lab 10's columns."""

import numpy as np
import pandas as pd

OUTCOME = "bad_ar"
PAYMENT_COLUMNS = [
    "outstanding_balance",
    "pay_this_month",
    "no_activity_this_month",
    "last_payment_portion",
    "num_recent_payments",
    "credit_limit",
]
COLUMNS = [OUTCOME, "gender", "education", "marital_status", "age_decile", *PAYMENT_COLUMNS]
LEVELS = {
    "gender": {"female": 0.6, "male": 0.4},
    "education": {
        "1-high school": 0.2,
        "2-university": 0.3,
        "3-trade school": 0.1,
        "4-graduate school": 0.3,
        "5-phd": 0.1,
    },
    "marital_status": {"divorced": 0.1, "married": 0.4, "single": 0.5},
    "age_decile": {20: 0.25, 30: 0.28, 40: 0.17, 50: 0.12, 60: 0.1, 70: 0.08},
    "pay_this_month": {0: 0.68, 1: 0.14, 2: 0.12, 3: 0.06},
    "no_activity_this_month": {0: 0.88, 1: 0.12},
}


def customers(seed, sample):
    """A few hundred customers. Every level holds both outcomes, so that each logit has a finite fit."""
    rng = np.random.default_rng([seed, sample])
    while True:
        data = _draw(rng, int(rng.integers(240, 400)))
        if all((data.groupby(column)[OUTCOME].nunique() == 2).all() for column in LEVELS):
            return data


def _draw(rng, rows):
    data = pd.DataFrame(
        {name: rng.choice(list(shares), rows, p=list(shares.values())) for name, shares in LEVELS.items()}
    )
    data["credit_limit"] = (0.1 + rng.gamma(1.6, 1.0, rows)).round(1)
    data["outstanding_balance"] = (data.credit_limit * rng.beta(0.8, 1.8, rows)).round(5)
    data["last_payment_portion"] = np.where(rng.random(rows) < 0.3, 1, 2 * rng.beta(0.6, 5, rows)).round(6)
    data["num_recent_payments"] = 6 - rng.binomial(6, rng.beta(0.7, 2.4, rows))
    log_odds = (
        0.1
        + 0.95 * data.pay_this_month
        + 0.3 * data.outstanding_balance
        - 0.35 * data.credit_limit
        - 0.24 * data.num_recent_payments
        - 0.4 * data.last_payment_portion
        + 0.25 * (data.gender == "male")
    )
    data[OUTCOME] = (rng.random(rows) < 1 / (1 + np.exp(-log_odds))).astype(int)
    return data[COLUMNS]
