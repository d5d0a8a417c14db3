"""Published and reference results on real data."""

import numpy as np
import pandas as pd
import pytest

import symirt

NOEL = {"scale": (0, 100), "exclude": "Induction", "reverse": "Passive,Bored,Asleep,Calm"}
ANES = {"scale": (0, 100), "exclude": "presvote"}
NARROW = {"censor": 0.005, "adjust": False}  # as the models were published
NOEL, ANES = NOEL | NARROW, ANES | NARROW
WRIGHT = {"items": "active,alert,attentive,determined,inspired", "person": "id", "time": "day"}
FRIED = {"items": "relax,irritable,worry,nervous", "person": "id", "time": "beep"}
FRIED |= {"within": "day", "duplicates": "first", "adjust": False}
WRIGHT |= {"adjust": False}


@pytest.mark.parametrize(
    ("name", "model", "options", "value", "sd"),
    [
        ("noel_emotions", "bum", NOEL, -1118.850, 1.009),
        ("noel_emotions", "brm", NOEL | {"reverse": "auto"}, -929.528, 0.726),
        ("anes2008_thermometers", "bum", ANES, -12800.062, 1.217),
        ("epia", "brm", {"scale": (0, 112)} | NARROW, 425.372, 0.501),
        ("selfeff", "brm", {"scale": (0, 11)} | NARROW, 2789.781, 0.566),
        ("lsat6", "rasch", {}, -2466.938, 0.755),
        ("lsat6", "two_pl", {}, -2466.653, 1),
        ("lsat7", "2PL", {}, -2658.805, 1),
        ("science", "pcm", {}, -1619.274, None),
        ("science", "gpcm", {}, -1612.682, 1),
        ("science", "rating_scale", {}, -1636.908, None),
        ("bfi", "rating_scale", {"items": "N1:N5"}, -22154.927, None),
        ("science", "gpcm", {"shared": "alpha"}, -1619.274, 1),
        ("bfi", "pcm", {"items": "N1:N5"}, -22119.291, None),
        ("bfi", "gpcm", {"items": "N1:N5"}, -21874.596, 1),
        ("wright_diary", "variability", WRIGHT, -50054.079, 0.416),
        ("wright_diary", "level_variability", WRIGHT, -47184.69, [0.675, 0.369]),
        ("fried2021_esm", "variability", FRIED, -10243.126, None),
        ("fried2021_esm", "level_variability", FRIED, -9715.248, None),
    ],
)
def test_reference_value(data, name, model, options, value, sd):
    fit = symirt.fit(data(f"{name}.csv"), model, **options)
    assert fit.converged
    assert fit.log_posterior == pytest.approx(value, abs=0.01)
    assert sd is None or fit.trait.sd == pytest.approx(sd, abs=0.01)


def test_noels_published_table(data):
    fit = symirt.fit(data("noel_emotions.csv"), "bum", **NOEL | {"scale": (-1, 101)}, trait_sd=1)
    published = pd.read_csv(data("noel_emotions_bum_reference.csv"), index_col="item")
    names = ["delta", "lambda", "tau"]
    assert fit.log_likelihood == pytest.approx(7707.57, abs=0.01)
    np.testing.assert_allclose(fit.items.loc[published.index, names], published[names], atol=0.05)


def test_standard_errors_of_lsat7(data):
    items = symirt.fit(data("lsat7.csv"), "two_pl").items
    np.testing.assert_allclose(items["alpha"], [0.988, 1.081, 1.707, 0.765, 0.736], atol=0.002)
    np.testing.assert_allclose(items["alpha_se"], [0.177, 0.169, 0.321, 0.134, 0.151], atol=0.002)
    np.testing.assert_allclose(items["delta_se"], [0.264, 0.109, 0.115, 0.130, 0.446], atol=0.002)


def test_wrights_diary(data):
    one, two = (
        symirt.fit(data("wright_diary.csv"), model, **WRIGHT)
        for model in ("variability", "level_variability")
    )
    assert "41,324 transitions" in one.summary()
    assert one.trait.mean == pytest.approx(-0.869, abs=0.01)
    assert one.reliability()["latent"] == pytest.approx(0.95, abs=0.01)
    assert two.trait.mean == pytest.approx([0, -0.634], abs=0.01)
    assert two.trait.correlation == pytest.approx(-0.157, abs=0.01)


@pytest.mark.parametrize(
    ("name", "options", "best_known"),
    [("noel_emotions", NOEL, 28.38), ("anes2008_thermometers", ANES, -9559.83)],
)
def test_baum_reaches_the_best_known_on_shuffled_data(data, name, options, best_known):
    table = pd.read_csv(data(f"{name}.csv"))
    table = table.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)
    baum, bum = (symirt.fit(table, model, search="highest", **options) for model in ("baum", "bum"))
    assert baum.converged
    assert baum.log_posterior > best_known - 0.5
    assert baum.aic < bum.aic - 1000
    assert "style of answering" in baum.warnings[0]
