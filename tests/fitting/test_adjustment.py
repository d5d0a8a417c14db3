"""The second trait that protects a model's own. benchmarks/validity.py has the long studies."""

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from scipy import stats
from scipy.special import logsumexp, softmax

import symirt
from benchmarks import content, validity
from benchmarks.simulated import simulate
from symirt.cli import main
from tests.support import by_node


@pytest.fixture(scope="module")
def precise():
    table = validity.with_precision("bum", 150, 6, seed=1)[0]
    return table, symirt.fit(table, "bum")


def test_precision_agrees_with_a_plain_quadrature(precise):
    table, fit = precise
    grid = np.linspace(-7, 7, 141)
    theta, eta = (axis.ravel() for axis in np.meshgrid(grid * fit.trait.sd, grid[::2] * 0.8))
    joint = stats.norm.logpdf(theta, 0, fit.trait.sd) + stats.norm.logpdf(eta, 0, fit.adjustment.sd)
    joint = joint - logsumexp(joint)
    for name, row in fit.items.iterrows():
        m = np.exp(row["lambda"] + eta)
        n = np.exp(row["tau"] + eta) * 2 * np.cosh(theta - row["delta"])
        x, law = table[[name]].to_numpy(), stats.beta(m, n)
        with np.errstate(divide="ignore"):
            ends = [np.log(law.cdf(0.05)), np.log(law.sf(0.95))]
        joint = joint + np.select([x <= 0.05, x >= 0.95], ends, law.logpdf(x.clip(0.05, 0.95)))
    assert fit.converged and fit.adjustment.name == "precision"
    assert fit.log_likelihood == pytest.approx(logsumexp(joint, axis=1).sum(), abs=0.005)
    means = softmax(joint, axis=1) @ np.c_[theta, eta]
    np.testing.assert_allclose(fit.persons[["theta", "precision"]], means, atol=2e-3)


def test_results_keep_their_shapes_and_the_summary_says_why(precise):
    table, fit = precise
    published = symirt.fit(table, "bum", adjust=False)
    assert published.adjustment is None and fit.trait.names == ("theta",)
    assert list(fit.reliability().index) == ["andrich", "latent"]
    assert set(fit.persons) - set(published.persons) == {"precision", "precision_se"}
    assert fit.adjustment.bic_gain == pytest.approx(published.bic - fit.bic)
    assert fit.summary().splitlines()[1].startswith("Adjusted for precision")
    row = symirt.compare(published, fit).iloc[1]
    assert (row["adjustment"], row["df"]) == ("precision", 1) and np.isnan(row["p"])


def test_saving_known_items_anchors_and_simulation_carry_it(precise, tmp_path):
    table, fit = precise
    fit.save(tmp_path / "fit.json")
    assert symirt.load(tmp_path / "fit.json").summary().splitlines()[1].startswith("Adjusted")
    sds = fit.trait.sd, fit.adjustment.sd
    known = symirt.from_items("bum", fit.items, censor=0.05, adjust=True, trait_sd=sds)
    of_fit = symirt.from_items("bum", fit, trait_sd=fit.trait.sd)
    for other in (symirt.load(tmp_path / "fit.json"), known, of_fit):
        pd.testing.assert_frame_equal(other.score_persons(table), fit.persons, atol=2e-3)
    new = fit.simulate(traits=np.random.default_rng(0).normal(0.5, 1, 500), rng=0)
    anchored = symirt.fit(new, "bum", fixed=fit.items)
    assert abs(anchored.adjustment.sd - sds[1]) < 3 * anchored.adjustment.sd_se
    assert abs(anchored.trait.mean - 0.5) < 3 * anchored.trait.mean_se


def test_anchors_from_an_adjusted_fit_keep_it_in_a_small_sample(precise):
    fit = precise[1]
    few = fit.simulate(traits=np.c_[np.linspace(-1, 1, 12), np.zeros(12)], rng=0)
    assert symirt.fit(few, "bum", fixed=fit.items).adjustment is None
    assert symirt.fit(few, "bum", fixed=fit).adjustment.name == "precision"


def test_on_the_command(precise, tmp_path, capsys):
    precise[0].to_csv(tmp_path / "data.csv", index=False)
    for flags, said in ([], True), (["--no-adjust"], False):
        assert main(["fit", str(tmp_path / "data.csv"), "--model", "bum", *flags]) == 0
        assert ("--no-adjust fits" in " ".join(capsys.readouterr().out.split())) == said


@pytest.mark.parametrize("model", ["brm", "variability"])
def test_data_without_it_is_not_adjusted(model):
    truths = [simulate(model, 100, 5, seed) for seed in range(12)]
    assert not any(symirt.fit(t.table, model, **t.options).adjustment for t in truths)
    forced = symirt.fit(truths[0].table, model, adjust=True, **truths[0].options)
    assert forced.converged and forced.adjustment.bic_gain < 0


def test_an_adjustment_on_which_nobody_differs_changes_no_score():
    table, options, *_ = simulate("variability", 100, 4)
    fits = [symirt.fit(table, "variability", adjust=a, **options) for a in (True, False)]
    assert fits[0].adjustment.sd == 0
    forced, published = (fit.score_persons(method="wle") for fit in fits)
    pd.testing.assert_frame_equal(forced[published.columns], published, atol=1e-3)


def test_a_model_without_one_refuses():
    with pytest.raises(symirt.InputError, match="no second trait"):
        symirt.fit(simulate("rasch", 50, 4).table, "rasch", adjust=True)


@pytest.mark.parametrize("kind", ["brm", "level"])
def test_intervals_cover(kind):
    shares = pd.DataFrame([validity.recovery(kind, seed) for seed in range(4)]).mean()
    assert shares.drop("SD").between(0.89, 0.99).all()


def test_rounding_to_a_card_leaves_little_bias():
    assert max(map(abs, validity.rounding_bias(validity.CARD, 0).values())) < 2


@pytest.mark.parametrize("seed", range(3))
def test_people_who_differ_only_in_level(seed):
    table = validity.with_level(100, seed, eta_sd=0)[0]
    one, two = (symirt.fit(table, m, person="person") for m in ("variability", "level_variability"))
    assert one.converged and two.converged and one.trait.sd < 0.15
    assert max(one.reliability()["latent"], two.reliability().loc["eta", "latent"]) < 0.3
    assert "differ" in one.warnings[0] and "eta" in one.warnings[0]


def test_an_sd_of_zero_is_a_converged_fit():
    """Persons whose totals vary less than chance allows: the maximum is that of independence."""
    rng = np.random.default_rng(0)
    answers = rng.permuted(np.tile([1, 1, 0, 0, 0], (300, 1)), axis=1)
    answers[::4] = rng.random((75, 5)) < 0.4
    fit, shares = symirt.fit(answers, "rasch", reverse=[]), answers.mean(axis=0)
    assert fit.converged and fit.trait.sd == 0 and fit.reliability()["latent"] == 0
    assert fit.log_likelihood == pytest.approx(
        stats.bernoulli(shares).logpmf(answers).sum(), abs=0.01
    )


def test_copied_items_add_no_precision():
    table = simulate("variability", 150, 1, seed=0, occasions=40).table
    once = symirt.fit(table, "variability", person="person", time="time")
    noisy = table["item_1"].mask(np.random.default_rng(0).random(len(table)) < 0.01)
    thrice = table.assign(b=noisy, c=noisy.mask(table["time"] == 9))
    again = symirt.fit(thrice, "variability", person="person", time="time", items="item_1,b,c")
    assert again.persons["eta_se"].mean() == pytest.approx(once.persons["eta_se"].mean(), rel=0.15)
    assert again.reliability()["latent"] == pytest.approx(once.reliability()["latent"], abs=0.04)


@pytest.mark.parametrize("name", validity.DIARIES)
def test_odd_and_even_days_agree(data, name):
    data(f"{name}.csv")
    assert validity.odd_against_even(name) <= 0.1


def test_a_slider_diary_is_one_of_21_ratings_on_another_unit():
    table = simulate("variability", 40, 2, seed=0, categories=21, occasions=30).table
    options = {"person": "person", "time": "time", "adjust": False}
    jitter = np.random.default_rng(0).integers(-2, 3, (len(table), 2))
    sliders = table.assign(**(5 * table.filter(like="item") + jitter).clip(0, 100))
    fit = symirt.fit(sliders, "variability", scale=(0, 100), **options)
    nodes = np.linspace(-3, 1, 401)[:, None]
    prior = stats.norm.logpdf(nodes[:, 0], fit.trait.mean / 20, fit.trait.sd / 20)
    joint = by_node("variability", fit.parameters, table, nodes) + prior - logsumexp(prior)
    assert fit.converged
    assert fit.log_likelihood == pytest.approx(logsumexp(joint, axis=1).sum(), abs=0.01)
    assert fit.simulate(3, rng=0).filter(like="item").isin(range(0, 101, 5)).all(axis=None)


def test_baum_follows_the_content_of_noels_questions(data):
    """In this direction the curves could be bent through the answers of the saddest person."""
    data("noel_emotions_waves.csv")
    case = content.noel()
    fit = symirt.fit(case.table, "baum", high="Happy", **case.options)
    f, changes = validity.change_by_induction(fit, case)
    assert fit.converged and fit.persons["theta"].corr(case.content) > 0.85
    assert f >= 30 and (changes[["Fear", "Sad", "Angry"]] < 0).all()
    assert not any("style" in warning for warning in fit.warnings)


def test_an_adjusted_model_keeps_its_processes():
    items = {
        "delta": [0.0],
        "lambda": [1.0],
        "tau": [0.5],
        "alpha": [1.0],
        "beta": [1.0],
        "gamma": [2.0],
    }
    pyplot.switch_backend("agg")
    adjusted, published = (
        np.ravel(symirt.from_items("baum", items, adjust=adjust).plot.processes())[0]
        .lines[0]
        .get_ydata()
        for adjust in (True, False)
    )
    pyplot.close("all")
    np.testing.assert_allclose(adjusted, published)


@pytest.mark.filterwarnings("ignore:the chains")
def test_sampling_carries_it():
    pytest.importorskip("nutpie")
    fit = symirt.fit(validity.with_precision("brm", 100, 4, seed=1, sd=1)[0], "brm")
    draws = fit.sample(40, tune=40, chains=2, rng=0)["posterior"]
    assert abs(draws["precision_sd"].median() - fit.adjustment.sd) < fit.adjustment.sd_se
    means = draws["precision"].mean(("chain", "draw"))
    assert np.corrcoef(means, fit.persons["precision"])[0, 1] > 0.95
