"""NUTS on the marginal posterior, whitened by the Hessian. All use of nutpie and ArviZ is here."""

import importlib
import itertools
import warnings
from typing import Any

import numpy as np
import pandas as pd

from symirt.errors import InputError
from symirt.likelihood import threads
from symirt.progress import progress_bar
from symirt.runtime.types import Array

from .posterior import SAMPLES, Posterior

WORST_R_HAT = 1.01
FEWEST_EFFECTIVE = 100  # draws a chain
FEWEST_DRAWS = 4  # from which ArviZ computes R-hat
NO_MOVEMENT = 1e-12  # the range of the draws of a fixed parameter
CALLER = 5  # the stack level of whoever called `Fit.sample`
# The acceptance rate to tune for, and the steps to tune it in. Long steps are the most efficient
# on a normal, and diverge where the posterior bends; each setting is tried until none does.
SETTINGS = ((0.55, 100), (0.9, 300), (0.99, 500))
STATISTICS = ("diverging", "energy", "n_steps", "step_size")


def _library(name: str) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):  # ArviZ announces its next version
            return importlib.import_module(name)
    except ImportError as error:
        raise InputError(
            f"sampling needs {error.name}: install symirt's mcmc extra, on Python 3.14"
        ) from error


@threads.engine()
def sample(
    posterior: Posterior,
    persons: pd.Index,
    draws: int,
    tune: int | None,
    chains: int,
    rng: np.random.Generator,
) -> Any:
    """An `xarray.DataTree`. It warns if R-hat, the effective size or divergences are amiss."""
    xarray = _library("xarray")
    if chains < 2 or draws < FEWEST_DRAWS or (tune is not None and tune < FEWEST_DRAWS):
        raise InputError(
            f"checking the chains takes 2 of them, and {FEWEST_DRAWS} draws and tuning steps"
        )
    for acceptance, warm_up in SETTINGS[0 if posterior.is_nearly_normal(rng) else 1 :]:
        white, statistics = _nuts(posterior, draws, tune or warm_up, chains, acceptance, rng)
        if not statistics["diverging"].any():
            break
    parameters, coordinates = posterior.parameters(white)
    coordinates |= {"chain": np.arange(chains), "draw": np.arange(draws), "person": list(persons)}
    groups = {
        "posterior": xarray.Dataset(parameters | posterior.traits(white, rng), coordinates),
        "sample_stats": xarray.Dataset({name: (SAMPLES, v) for name, v in statistics.items()}),
    }
    tree = xarray.DataTree.from_dict(groups)
    columns = np.concatenate([v.reshape(chains, draws, -1) for _, v in parameters.values()], axis=2)
    tree.attrs = _checks(columns, int(statistics["diverging"].sum()))
    return tree


def _nuts(
    posterior: Posterior,
    draws: int,
    tune: int,
    chains: int,
    acceptance: float,
    rng: np.random.Generator,
) -> tuple[Array, dict[str, Array]]:
    """The whitened draws, (n_chains, n_draws, size), and the sampler's statistics for each."""
    size, counter = posterior.size, itertools.count(1)
    with progress_bar("Draws", chains * (tune + draws)) as show:

        def record(white: Array) -> dict[str, Array]:
            show(next(counter))
            return {"white": np.array(white)}

        compiled = _library("nutpie.compiled_pyfunc").from_pyfunc(
            size,
            lambda: posterior.log_density,
            lambda *seeds: record,
            [np.dtype(float)],
            [(size,)],
            ["white"],
            make_initial_point_fn=lambda seed: np.random.default_rng(seed).normal(size=size),
        )
        sampler = _library("nutpie").sample(
            compiled,
            draws=draws,
            tune=tune,
            chains=chains,
            # The chains are threads. With a light density they would only queue for Python.
            cores=min(chains, threads.count()) if posterior.is_heavy else 1,
            target_accept=acceptance,
            seed=int(rng.integers(2**63)),
            progress_bar=False,
            blocking=False,  # blocking, it would answer Ctrl-C with a partial trace
        )
        try:
            trace = sampler.wait()
        except BaseException:
            sampler.cancel()
            raise
    statistics = {name: trace["sample_stats"][name].to_numpy() for name in STATISTICS}
    return trace["posterior"]["white"].to_numpy(), statistics


def _checks(columns: Array, divergences: int) -> dict[str, float]:
    """`columns` is chain × draw × parameter. A fixed parameter has no R-hat, and is left out."""
    arviz, moves = _library("arviz"), np.ptp(columns, axis=(0, 1)) > NO_MOVEMENT
    moving = _library("xarray").Dataset({"v": ((*SAMPLES, "parameter"), columns[..., moves])})
    r_hat, effective = float(arviz.rhat(moving)["v"].max()), float(arviz.ess(moving)["v"].min())
    if divergences or not (r_hat <= WORST_R_HAT and effective >= FEWEST_EFFECTIVE * len(columns)):
        warnings.warn(
            f"the chains may not be trustworthy: R-hat is up to {r_hat:.3f}, the effective sample "
            f"size down to {effective:.0f}, and {divergences} transitions diverged; "
            "take more draws, or add priors",
            stacklevel=CALLER,
        )
    return {"r_hat": r_hat, "effective": effective, "divergences": divergences}
