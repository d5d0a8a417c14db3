"""The variability model in NumPyro, written twice, with symirt's flat priors."""

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import xarray as xr
from numpyro import distributions as dist
from numpyro.distributions import constraints

from benchmarks.measure import timed

CHAINS, WARMUP, DRAWS = 4, 1000, 1000
DIMENSIONS = {"beta": ["item", "category"], "eta": ["person"], "eta_mean": [], "eta_sd": []}


def parameters(series):
    persons, _, items = series.shape
    flat = dist.ImproperUniform
    beta = numpyro.sample("beta", flat(constraints.zero_sum(1), (items,), (series.max() + 1,)))
    mean = numpyro.sample("eta_mean", flat(constraints.real, (), ()))
    sd = numpyro.sample("eta_sd", flat(constraints.positive, (), ()))
    return numpyro.sample("eta", dist.Normal(mean, sd).expand([persons])), beta


def by_response(series):
    """``series`` holds categories by person, time and item."""
    eta, beta = parameters(series)
    steps = np.abs(np.arange(beta.shape[1]) - series[:, :-1, :, None])
    logits = eta[:, None, None, None] * steps + beta
    numpyro.sample("x", dist.Categorical(logits=logits), obs=series[:, 1:])


def by_counts(series):
    eta, beta = parameters(series)
    categories = np.arange(beta.shape[1])
    chosen = np.eye(len(categories))[series]
    counts = np.einsum("ptij,ptik->pijk", chosen[:, :-1], chosen[:, 1:])
    logits = eta[:, None, None, None] * np.abs(categories - categories[:, None]) + beta[:, None]
    numpyro.factor("x", jnp.sum(counts * jax.nn.log_softmax(logits)))


def sample(name, series):
    """Seconds in all, seconds of those spent compiling, and the posterior. Needs a new process."""
    numpyro.set_host_device_count(CHAINS)
    numpyro.enable_x64()
    compiling = []

    def listen(event, seconds, **_):
        if event.endswith(("backend_compile_duration", "jaxpr_to_mlir_module_duration")):
            compiling.append(seconds)

    def run():
        model = {"by-response": by_response, "by-counts": by_counts}[name]
        sizes = {"num_warmup": WARMUP, "num_samples": DRAWS, "num_chains": CHAINS}
        mcmc = numpyro.infer.MCMC(
            numpyro.infer.NUTS(lambda: model(series)), progress_bar=False, **sizes
        )
        mcmc.run(jax.random.key(1))
        return jax.device_get(mcmc.get_samples(group_by_chain=True))

    jax.monitoring.register_event_duration_secs_listener(listen)
    seconds, draws = timed(run)
    posterior = {key: (["chain", "draw", *axes], draws[key]) for key, axes in DIMENSIONS.items()}
    return seconds, sum(compiling), xr.Dataset(posterior)
