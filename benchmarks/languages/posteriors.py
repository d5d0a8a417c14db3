"""The posteriors of the Stan program, and of NumPyro on the JAX functions, on simulated data."""

import numpy as np
import pandas as pd
import xarray as xr

import symirt

from .tools import compiled, jax_functions

CHAINS, DRAWS, CENSOR = 4, 1000, 0.02


def brm():
    """100 persons × 5 sliders, with about a seventh of the answers at a censored end."""
    known = {"delta": np.linspace(-1, 1, 5), "tau": np.linspace(0, 2, 5)}
    table = symirt.from_items("brm", known, scale=(0, 1), trait_sd=1.5).simulate(100, rng=1)
    fit = symirt.fit(table, "brm", scale=(0, 1), censor=CENSOR)
    return fit, _long(table.to_numpy()[:, None]) | {"censor": np.full(5, CENSOR)}


def variability():
    """40 persons × 30 occasions × 2 ratings."""
    known = pd.DataFrame([[-0.5, 0.5, 0.5, -0.5], [0, 0.3, 0, -0.3]]).add_prefix("beta_")
    truth = symirt.from_items("variability", known, scale=(0, 3), trait_mean=-1, trait_sd=0.5)
    table = truth.simulate(40, rng=1, occasions=30)
    fit = symirt.fit(table, "variability", person="person")
    series = table.drop(columns="person").to_numpy(int).reshape(40, 30, 2)
    return fit, _long(series[:, 1:]) | {"previous": series[:, :-1].ravel(), "K": 4}


def three_pl():
    """200 persons × 6 items. It has a prior on each scale: real, log and logit."""
    known = {"delta": np.linspace(-1, 1, 6), "alpha": [2] * 6, "guess": [0.2] * 6}
    table = symirt.from_items("three_pl", known).simulate(200, rng=1)
    return symirt.fit(table, "three_pl"), _long(table.to_numpy(int)[:, None])


def graded():
    return _ratings("graded")


def nominal():
    return _ratings("nominal")


def _ratings(model):
    """300 persons × 5 ratings in 3 categories, from a GPCM."""
    known = {
        "alpha": np.linspace(0.8, 1.4, 5),
        "beta_1": [0.5] * 5,
        "beta_2": np.linspace(-1, 1, 5),
    }
    table = symirt.from_items("gpcm", pd.DataFrame(known), scale=(0, 2)).simulate(300, rng=1)
    return symirt.fit(table, model), _long(table.to_numpy(int)[:, None]) | {"K": 3}


def _long(answers):
    """The program's data, from answers by person, occasion and item."""
    person, _, item = np.indices(answers.shape).reshape(3, -1) + 1
    sizes = {"N": answers.size, "P": len(answers), "J": answers.shape[2]}
    return sizes | {"person": person, "item": item, "x": answers.ravel()}


def by_stan(model, data, folder, like):
    """The traits start at symirt's scores, so that no chain is mirrored."""
    traits = {
        name: own.mean(("chain", "draw")).values
        for name, own in like.items()
        if "person" in own.dims
    }
    fit = compiled(folder / f"{model}.stan").sample(
        data,
        inits=traits,
        chains=CHAINS,
        parallel_chains=1,
        iter_sampling=DRAWS,
        seed=1,
        show_progress=False,
    )
    return _dataset(fit.stan_variables(), like)


def by_numpyro(model, data, folder, like):
    import jax
    import numpyro

    program = {"brm": _brm, "variability": _variability}[model]
    log_likelihood = jax_functions(model, folder)["log_likelihood"]
    indices = data["person"] - 1, data["item"] - 1
    kernel = numpyro.infer.NUTS(lambda: program(log_likelihood, data, *indices))
    sizes = {"num_warmup": DRAWS, "num_samples": DRAWS, "num_chains": CHAINS}
    mcmc = numpyro.infer.MCMC(kernel, chain_method="sequential", progress_bar=False, **sizes)
    mcmc.run(jax.random.key(1))
    return _dataset(jax.device_get(mcmc.get_samples()), like)


def _brm(log_likelihood, data, person, item):
    from numpyro import distributions as dist
    from numpyro import factor, sample

    delta, tau = (sample(name, dist.Normal(0, 10).expand([data["J"]])) for name in ("delta", "tau"))
    sd = sample("theta_sd", dist.ImproperUniform(dist.constraints.positive, (), ()))
    theta = sample("theta", dist.Normal(0, sd).expand([data["P"]]))
    factor("x", log_likelihood(data["x"], theta[person], delta[item], tau[item], CENSOR))


def _variability(log_likelihood, data, person, item):
    from numpyro import factor

    from benchmarks.numpyro_models import parameters

    eta, beta = parameters(data["x"].reshape(data["P"], -1, data["J"]))
    factor("x", log_likelihood(data["x"], eta[person], data["previous"], beta[item]))


def _dataset(draws, like):
    """Draws, which come a chain after another, under the dimensions of symirt's own."""
    variables = {}
    for name, own in like.items():
        values = draws[name][..., -own.shape[-1] :] if "category" in own.dims else draws[name]
        variables[name] = own.dims, np.reshape(values, (CHAINS, DRAWS, *own.shape[2:]))
    return xr.Dataset(variables)
