"""The models that can be cross-validated. scikit-learn is loaded only for the trees."""

from functools import partial

import numpy as np

from core.arrays import Bools, Floats
from core.errors import InputError, SeparationError
from core.folds import Learner
from core.logit import fit_logit
from core.ols import fit_ols

MODELS = ("logit", "lpm", "forest", "boosting")
MAX_FOREST_ROWS = 200_000


def learner(model: str, seed: int) -> Learner:
    if model in ("forest", "boosting"):
        return partial(forest if model == "forest" else boosting, seed)
    return logit if model == "logit" else lpm


def logit(x: Floats, y: Bools, new: Floats) -> Floats:
    """A plain logit, or Firth's where these rows are separated, as a fold with a rare level often is."""
    try:
        return fit_logit(x, y).predict(new)
    except SeparationError:
        return fit_logit(x, y, firth=True).predict(new)


def lpm(x: Floats, y: Bools, new: Floats) -> Floats:
    return fit_ols(x, y).predict(new)


def forest(seed: int, x: Floats, y: Bools, new: Floats) -> Floats:
    if len(x) + len(new) > MAX_FOREST_ROWS:
        raise InputError(f'A forest takes at most {MAX_FOREST_ROWS:,} rows. Use "boosting", or fewer rows.')
    from sklearn.ensemble import RandomForestClassifier

    _require_tree_input(x, new)
    model = RandomForestClassifier(random_state=seed, n_jobs=-1).fit(x, y)
    # Threads would add up the trees' votes in a different order each time.
    return np.asarray(model.set_params(n_jobs=1).predict_proba(new)[:, 1])


def boosting(seed: int, x: Floats, y: Bools, new: Floats) -> Floats:
    from sklearn.ensemble import HistGradientBoostingClassifier

    _require_tree_input(x, new)
    # Early stopping holds out a tenth of each outcome, so it needs some of each.
    stopping = "auto" if min(y.sum(), (~y).sum()) >= 10 else False
    model = HistGradientBoostingClassifier(random_state=seed, early_stopping=stopping).fit(x, y)
    return np.asarray(model.predict_proba(new)[:, 1])


def _require_tree_input(x: Floats, new: Floats) -> None:
    if not x.shape[1]:
        raise InputError("Every row of X is the same, so trees have nothing to split on. Add a predictor.")
    if max(np.abs(x).max(), np.abs(new).max()) > 1e30:
        raise InputError("X holds numbers past 1E+30, which is too large for trees. Use larger units.")
