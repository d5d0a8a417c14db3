import numpy as np
import pytest
from scipy.stats import chi2

import symirt
from benchmarks.simulated import simulate
from symirt import InputError
from tests.support import small_fit


def test_a_likelihood_ratio_where_nesting_is_proved(data):
    pcm, gpcm = (symirt.fit(data("science.csv"), model) for model in ("pcm", "gpcm"))
    row = symirt.compare(gpcm, pcm).loc["gpcm"]
    assert (row["test"], row["df"]) == ("likelihood ratio", 3)
    assert row["p"] == pytest.approx(chi2.sf(2 * (1619.274 - 1612.682), 3), rel=0.01)


@pytest.mark.parametrize(
    ("smaller", "larger", "options", "obstacle"),
    [
        ("rlpe", "richards", {}, "boundary"),
        ("variability", "level_variability", {"adjust": False}, "boundary"),
        ("three_pl", "richards", {}, "priors"),
        ("brm", "bum", {"reverse": [], "adjust": False}, "not proved nested"),
    ],
)
def test_no_likelihood_ratio_where_it_is_not_valid(smaller, larger, options, obstacle):
    table, fit, reading = small_fit(larger)
    row = symirt.compare(symirt.fit(table, smaller, **reading, **options), fit).loc[larger]
    assert np.isnan(row["p"]) and obstacle in row["test"] and "bootstrap=" in row["test"]


def test_the_bootstrap_rejects_a_false_model_and_keeps_a_true_one():
    p = {}
    for truth in ("brm", "bum"):
        table, options, *_ = simulate(truth, 100, 4)
        fits = [
            symirt.fit(table, m, reverse=r, **options) for m, r in (("brm", "auto"), ("bum", None))
        ]
        p[truth] = symirt.compare(*fits, bootstrap=19, rng=1).loc["bum", "p"]
    assert p["bum"] == 1 / 20 < p["brm"]


def test_keying_and_order_may_differ_but_not_data_or_censoring():
    table, fit, options = small_fit("bum")
    keyed = symirt.fit(table.iloc[::-1, ::-1], "brm", reverse="item_1", **options)
    assert list(symirt.compare(fit, keyed)["aic"]) == [keyed.aic, fit.aic]
    with pytest.raises(InputError, match="different answers"):
        symirt.compare(fit, symirt.fit(table[1:], "bum", **options))
    with pytest.raises(InputError, match="censor"):
        symirt.compare(fit, symirt.fit(table, "bum", **options | {"censor": 0.01}))
