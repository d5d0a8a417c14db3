"""Real data, against R's mirt 1.46.1 and TAM 4.3.25."""

import pytest

import symirt
from symirt import InputError


def test_two_countries(data):
    fit = symirt.fit(data("fims.csv"), "two_pl", group="country", exclude="sex")
    australia, japan = fit.groups.loc["Australia"], fit.groups.loc["Japan"]
    assert fit.log_likelihood == pytest.approx(-45437.330, abs=0.01)
    assert (japan["mean"] - australia["mean"]) / australia["sd"] == pytest.approx(1.282, abs=0.01)
    assert (japan["sd"] / australia["sd"]) ** 2 == pytest.approx(2.212, abs=0.01)


def test_a_latent_regression(data):
    fit = symirt.fit(data("fims.csv"), "rasch", covariates="country + C(sex, Treatment('female'))")
    assert fit.log_likelihood == pytest.approx(-46704.25, abs=0.01)
    expected = {"country[Japan]": 0.910, "C(sex)[male]": -0.002}
    assert fit.regression["estimate"].to_dict() == pytest.approx(expected, abs=0.002)
    assert fit.trait.sd == pytest.approx(0.923, abs=0.002)


def test_survey_weights(data):
    design = {"covariates": "female", "weights": "weight", "cluster": "school"}
    fit = symirt.fit(data("timss_austria.csv"), "rasch", **design)
    assert fit.log_likelihood == pytest.approx(-13572.54, abs=0.01)
    assert fit.regression["estimate"]["female"] == pytest.approx(-0.076, abs=0.002)
    assert fit.trait.sd == pytest.approx(0.976, abs=0.002)


def test_linked_forms(data):
    fit = symirt.fit(data("../inputs/linked_forms.csv"), "rasch", group="grade")
    assert fit.log_likelihood == pytest.approx(-10615.000, abs=0.01)
    assert fit.groups["mean"].diff()[5] == pytest.approx(1.280, abs=0.002)


def test_unlinked_forms_are_not_compared(data):
    path = data("../inputs/unlinked_forms.csv")
    with pytest.raises(InputError, match=r"cannot be compared: 4 \| 5"):
        symirt.fit(path, "rasch", group="grade")
    with pytest.warns(symirt.ConvergenceWarning, match="identify the effect of grade"):
        symirt.fit(path, "rasch", covariates="grade")
    assert "come from one population" in symirt.fit(path, "rasch", exclude="grade").warnings[0]
    anchored = symirt.fit(
        path, "rasch", group="grade", fixed={q: {"delta": 0} for q in ("q0", "q23")}
    )
    assert anchored.converged


def test_noels_inductions_move_the_mood_as_plain_scores_do(data):
    design = {"person": "id", "wave": "wave", "covariates": "wave * Induction", "high": "Happy"}
    fit = symirt.fit(
        data("noel_emotions_waves.csv"), "brm", scale=(0, 100), reverse="auto", **design
    )
    effects = fit.regression["estimate"]
    arms = ("Fear", "Sad", "Neutral", "Happy")
    change = [effects["wave[after]"] + effects[f"wave[after]:Induction[{arm}]"] for arm in arms]
    assert max(effects["wave[after]"], *change[:2]) < 0 < min(change[2:])
    assert fit.term_tests["p"]["wave:Induction"] < 1e-6 and fit.n_persons == 326
