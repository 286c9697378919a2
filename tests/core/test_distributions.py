import pytest
from scipy import stats

from core.distributions import chi2_tail, f_tail, t_95, t_tails

VALUES = [1e-9, 0.3, 1, 2.5, 12, 400]


@pytest.mark.parametrize("freedom", [1, 2, 3, 10, 499, 30_000, 1_000_000])
def test_t_and_f_match_scipy(freedom):
    assert t_95(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=1e-8)
    for value in VALUES:
        assert t_tails(value, freedom) == pytest.approx(2 * stats.t.sf(value, freedom), rel=1e-7, abs=1e-300)
        for top in 2, 7, 500:
            assert f_tail(value, top, freedom) == pytest.approx(
                stats.f.sf(value, top, freedom), rel=1e-7, abs=1e-250
            )


@pytest.mark.parametrize("freedom", [1, 2, 3, 18, 499])
def test_chi_square_matches_scipy(freedom):
    for value in VALUES:
        assert chi2_tail(value, freedom) == pytest.approx(stats.chi2.sf(value, freedom), rel=1e-10, abs=0)
