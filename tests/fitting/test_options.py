"""Priors, anchors, the trait's SD and its direction."""

import numpy as np
import pandas as pd
import pytest

import symirt
from symirt import InputError
from symirt.api.examples import ratings
from tests.support import small_fit


@pytest.fixture(scope="module")
def table():
    return ratings()


def test_priors_can_be_changed_or_turned_off():
    table, default, options = small_fit("bum")
    plain = symirt.fit(table, "bum", priors=False, **options)
    tight = symirt.fit(table, "bum", priors={"*": None, "tau": (0.5, 1e-3)}, **options)
    assert plain.log_posterior == plain.log_likelihood > default.log_likelihood
    np.testing.assert_allclose(tight.items["tau"], 0.5, atol=0.01)
    assert "Priors: tau ~ N(0.5, 0.001²)\n" in tight.summary()


def test_a_gpcm_with_unit_slopes_is_the_pcm(table):
    fixed, pcm = symirt.fit(table, "gpcm", fixed={"alpha": 1}), symirt.fit(table, "pcm")
    assert fixed.log_likelihood == pytest.approx(pcm.log_likelihood, abs=1e-4)
    assert fixed.trait.sd == pytest.approx(pcm.trait.sd, abs=1e-4)
    assert fixed.items["alpha_se"].isna().all()


def test_anchors_put_a_new_group_on_the_old_scale(table):
    old = symirt.fit(table, "gpcm")
    theta = np.random.default_rng(0).normal(0.8, 1.4, 4000)
    new = symirt.fit(old.simulate(traits=theta, rng=1), "gpcm", fixed=old.items.iloc[:4])
    assert (new.trait.mean, new.trait.sd) == pytest.approx((0.8, 1.4), abs=0.08)
    assert new.items["alpha"][:4].tolist() == old.items["alpha"][:4].tolist()
    np.testing.assert_allclose(new.items["alpha"], old.items["alpha"], rtol=0.12)


def test_anchors_keep_a_category_that_the_new_group_never_chose(table):
    old, high = symirt.fit(table, "pcm"), table[table.min(axis=1) > 1]
    with pytest.raises(InputError, match="run from 2 to 5; give its ends with scale="):
        symirt.fit(high, "pcm", fixed=old.items.filter(like="beta"))
    new = symirt.fit(high, "pcm", fixed=old.items)
    np.testing.assert_array_equal(new.parameters["beta"], old.parameters["beta"])
    assert not new.warnings


def test_the_unit_of_the_trait_only_rescales_the_slopes(table):
    one, two = (symirt.fit(table, "gpcm", trait_sd=sd) for sd in (1, 2))
    np.testing.assert_allclose(one.items["alpha"], 2 * two.items["alpha"], rtol=1e-4)
    np.testing.assert_allclose(2 * one.persons["theta"], two.persons["theta"], atol=1e-3)


def test_baums_trait_sd_can_be_estimated():
    table, fixed, options = small_fit("baum")
    free = symirt.fit(table, "baum", trait_sd="estimate", start=fixed.items, **options)
    assert free.converged and free.n_parameters == fixed.n_parameters + 1
    assert free.log_posterior > fixed.log_posterior


@pytest.mark.parametrize("model", ["bum", "baum", "two_pl"])
def test_high_chooses_the_direction(model):
    table, default, options = small_fit(model)
    if model == "two_pl":
        table = table.assign(item_1=1 - table["item_1"])
        default = symirt.fit(table, model)
    falling = table.corrwith(default.persons["theta"]).idxmin()
    turned = symirt.fit(table, model, high=falling, **options)
    assert (
        table[falling].corr(default.persons["theta"])
        < 0
        < table[falling].corr(turned.persons["theta"])
    )
    if model == "baum":
        cost = default.log_posterior - turned.log_posterior
        said = next(text for text in turned.warnings if " cost " in text).split(" cost ")[1]
        assert float(said.split()[0]) == pytest.approx(cost, abs=0.3)
    else:
        assert turned.log_posterior == pytest.approx(default.log_posterior, abs=1e-3)


def test_a_close_rival_is_reported():
    """Few people cannot tell the BAUM's two directions apart."""
    table, _, options = small_fit("bum")
    fit = symirt.fit(table.iloc[:100], "baum", **options)
    assert any("clearly different solution" in warning for warning in fit.warnings)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("gcpm", {}, "Did you mean gpcm"),
        ("gpcm", {"trait_sd": "estimate"}, "not identified"),
        ("gpcm", {"trait_sd": -1}, "positive number"),
        ("gpcm", {"priors": {"alhpa": (1, 1)}}, "Did you mean 'alpha'"),
        ("gpcm", {"priors": {"alpha": (1, 0)}}, "positive SD"),
        ("gpcm", {"fixed": {"item_1": {"alpha": 1}}}, "Did you mean 'item_01'"),
        ("gpcm", {"fixed": pd.DataFrame({"alpha": ["x"]}, ["item_01"])}, "numbers"),
        ("pcm", {"fixed": {"beta_1": -np.inf}}, "someone chose"),
    ],
)
def test_bad_options_are_refused(table, model, options, message):
    with pytest.raises(InputError, match=message):
        symirt.fit(table, model, **options)
