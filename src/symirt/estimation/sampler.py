"""NUTS on the marginal posterior, whitened by the Hessian. All use of nutpie and ArviZ is here."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from symirt.errors import InputError
from symirt.runtime.types import Array

from . import threads
from .draws import Posterior

WORST_R_HAT = 1.01
FEWEST_EFFECTIVE = 100  # draws a chain


@threads.engine()
def sample(
    posterior: Posterior,
    persons: pd.Index,
    draws: int,
    tune: int,
    chains: int,
    rng: np.random.Generator,
) -> Any:
    """An `xarray.DataTree`. It warns if R-hat, the effective size or divergences are amiss."""
    try:
        with warnings.catch_warnings(action="ignore"):  # ArviZ announces its next version
            import arviz
            import nutpie
            import xarray
            from nutpie.compiled_pyfunc import from_pyfunc
    except ImportError as error:
        raise InputError(
            f'sampling needs {error.name}: install the extra, "symirt[mcmc]"'
        ) from error

    def expander(*seeds: int) -> Callable[[Array], dict[str, Array]]:
        return lambda white: {"white": np.array(white)}

    size = posterior.size
    compiled = from_pyfunc(
        size,
        lambda: posterior.log_density,
        expander,
        [np.dtype(float)],
        [(size,)],
        ["white"],
        make_initial_point_fn=lambda seed: np.random.default_rng(seed).normal(size=size),
    )
    # The chains call back into Python, so on several cores they would only wait for each other.
    trace = nutpie.sample(
        compiled,
        draws=draws,
        tune=tune,
        chains=chains,
        cores=1,
        seed=int(rng.integers(2**63)),
        progress_bar=False,
    )
    white, statistics = trace["posterior"]["white"].to_numpy(), trace["sample_stats"]
    parameters, coordinates = posterior.parameters(white)
    coordinates |= {"chain": np.arange(chains), "draw": np.arange(draws)}
    fitted = xarray.Dataset(parameters, coordinates)
    everything = fitted.assign(posterior.traits(white, rng)).assign_coords(person=list(persons))
    kept = {name: statistics[name] for name in ("diverging", "energy", "n_steps", "step_size")}
    stats = xarray.Dataset({name: (("chain", "draw"), v.to_numpy()) for name, v in kept.items()})
    tree = xarray.DataTree.from_dict({"posterior": everything, "sample_stats": stats})
    moving = fitted.where(fitted.std(("chain", "draw"), skipna=False) > 0)
    with warnings.catch_warnings(action="ignore"):  # a fixed parameter has no R-hat
        r_hat = max(float(values.max()) for values in arviz.rhat(moving).fillna(1).values())
        effective = min(float(v.min()) for v in arviz.ess(moving).fillna(np.inf).values())
    tree.attrs = {"r_hat": r_hat, "effective": effective, "divergences": int(stats.diverging.sum())}
    if r_hat > WORST_R_HAT or effective < FEWEST_EFFECTIVE * chains or tree.attrs["divergences"]:
        warnings.warn(
            f"the chains may not be trustworthy: R-hat is up to {r_hat:.3f}, the effective sample "
            f"size down to {effective:.0f}, and {tree.attrs['divergences']} transitions diverged; "
            "take more draws, or add priors",
            stacklevel=4,
        )
    return tree
