"""The peer in time_hosts.py: a logit as xlwings' manual would have one written."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
import xlwings as xw


@xw.func
@xw.arg("y", pd.DataFrame, index=False)
@xw.arg("X", pd.DataFrame, index=False)
def LOGIT_FIT(y, X):
    fit = sm.Logit(y, sm.add_constant(X)).fit(disp=0)
    return pd.DataFrame(
        {"Coef": fit.params, "Std Err": fit.bse, "p": fit.pvalues, "Odds": np.exp(fit.params)}
    )
