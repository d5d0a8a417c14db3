import matplotlib
import numpy as np
import pandas as pd
import pytest

import symirt

matplotlib.use("agg")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    from matplotlib import pyplot

    pyplot.close("all")


@pytest.fixture(scope="package")
def sliders():
    """Known parameters, with b reversed."""
    values = [[-1, 2, 0.5, 1.2, 1, 2.5], [0, 1.5, 1, 0.8, 1.5, 2], [1, 1, 0.5, 1, 1, 0.5]]
    table = pd.DataFrame(values, list("abc"), ["delta", "lambda", "tau", "alpha", "beta", "gamma"])
    return symirt.from_items("baum", table, scale=(10, 30), reverse="b", censor=0)


@pytest.fixture(scope="package")
def ratings():
    """Known parameters, with b reversed."""
    values = [[1.5, 1, 1, 0], [0.8, 0.5, 0, -1], [1.2, 0, -1, -3], [1, 1, 1.5, 1]]
    table = pd.DataFrame(values, list("abcd"), ["alpha", "beta_1", "beta_2", "beta_3"])
    return symirt.from_items("gpcm", table, scale=(3, 6), reverse="b")


@pytest.fixture(scope="package")
def diary():
    """Known parameters, with b reversed. Those of a are Hosoya's."""
    beta = [[-0.5, 0.5, 0.5, -0.5], [0.6, 0.2, -0.1, -0.7]]
    table = pd.DataFrame(beta, list("ab"), [f"beta_{k}" for k in range(4)])
    return symirt.from_items(
        "variability", table, scale=(1, 4), reverse="b", trait_mean=-1, trait_sd=0.5
    )


@pytest.fixture(scope="package")
def awkward_table(ratings):
    """Names that matplotlib, a browser or a spreadsheet might take for more than text."""
    table = ratings.simulate(200, rng=1).set_axis(["$x$", r"$\a$b", "<b>", "=1+1"], axis=1)
    table.index = ["=2+2", *(f"p{number}" for number in range(1, 200))]
    return table.assign(arm=np.resize([r"$\g$", "<script>", "=3"], 200))


@pytest.fixture(scope="package")
def awkward(awkward_table):
    return symirt.fit(awkward_table, "gpcm", group="arm", reverse=[r"$\a$b"])
