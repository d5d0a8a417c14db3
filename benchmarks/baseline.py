"""For models with no peer: symirt's objective on JAX autodiff, maximised by SciPy's L-BFGS.

Like symirt, it reduces the responses to statistics and evaluates the model on an items × grid
table. Compilation is not timed, and it computes no standard errors or person scores.
"""

from time import perf_counter

import jax
import jax.numpy as jnp
import numpy as np
from jax.flatten_util import ravel_pytree
from jax.scipy.special import gammaln, logsumexp
from scipy.optimize import minimize

from benchmarks.definitions import MODELS, spread
from benchmarks.measure import measure
from benchmarks.ours import Reached

jax.config.update("jax_enable_x64", True)

CENSOR = 0.005
DEPTH = 4
PRIORS = {
    "delta": (0, 3),
    "lambda": (0, 10),
    "tau": (0, 10),
    "log_alpha": (0, 1),
    "log_beta": (0, 1),
    "log_gamma": (np.log(2), 1),
}
# Half-width in trait SDs, and nodes: about the least within 0.01. Every run reports its error.
GRIDS = {"bum": (4.5, 61), "baum": (5.5, 101), "variability": (5, 61)}


def log_beta(m, n):
    return gammaln(m) + gammaln(n) - gammaln(m + n)


def log_end(m, n, depth):
    """log P(X ≤ CENSOR), by a continued fraction (DLMF 8.17.22) that JAX can differentiate."""
    direct = m + 1 > CENSOR * (m + n + 2)
    x = jnp.where(direct, CENSOR, 1 - CENSOR)
    m, n = jnp.where(direct, m, n), jnp.where(direct, n, m)
    fraction = 1.0
    for k in reversed(range(depth)):
        fraction = 1 + (k + 1) * (n - k - 1) * x / ((m + 2 * k + 1) * (m + 2 * k + 2) * fraction)
        fraction = 1 - (m + k) * (m + n + k) * x / ((m + 2 * k) * (m + 2 * k + 1) * fraction)
    tail = m * jnp.log(x) + n * jnp.log1p(-x) - log_beta(m, n) - jnp.log(m * fraction)
    return jnp.where(direct, tail, jnp.log1p(-jnp.exp(jnp.where(direct, -1, tail))))


def slider_statistics(table, scale):
    x = (table.to_numpy() - scale[0]) / (scale[1] - scale[0])
    low, high, inside = x <= CENSOR, x >= 1 - CENSOR, (x > CENSOR) & (x < 1 - CENSOR)
    logs = np.log(np.where(inside, [x, 1 - x], 1))
    return np.stack([*logs, inside, low, high], axis=1).reshape(len(x), -1)


def slider_coefficients(model, parameters, theta, depth):
    point = {"theta": theta, "lambda_": parameters["lambda"][:, None]}
    for name, value in parameters.items():
        natural = jnp.exp(value) if name.startswith("log_") else value
        point[name.removeprefix("log_")] = natural[..., None]
    m, n = jnp.broadcast_arrays(*MODELS[model].law(jnp, point))
    ends = log_end(m, n, depth), log_end(n, m, depth)
    return jnp.concatenate([m - 1, n - 1, -log_beta(m, n), *ends])


def transition_counts(table, items, person, time):
    """Counts by person, item, previous category and category."""
    table = table.sort_values([person, time])
    who, x = table[person].factorize()[0], table[items].to_numpy(float)
    follows = (np.diff(who) == 0) & (np.diff(table[time]) == 1)
    row, item = np.nonzero(follows[:, None] & ~np.isnan(x[:-1] + x[1:]))
    categories = int(np.nanmax(x)) + 1
    counts = np.zeros((who.max() + 1, len(items), categories, categories))
    np.add.at(counts, (who[row], item, x[row, item].astype(int), x[row + 1, item].astype(int)), 1)
    return counts


def transition_coefficients(parameters, eta):
    beta = jnp.pad(parameters["beta"], [(0, 0), (1, 0)])
    point = {"eta": eta, "previous": np.arange(beta.shape[1])[:, None]}
    law = MODELS["variability"].law(jnp, point | spread(beta[:, None, None]))
    return jnp.log(jnp.stack(law, axis=2)).reshape(-1, len(eta))


def bum_start(table):
    """Locations from correspondence analysis."""
    x = table.fillna(table.mean()).to_numpy()
    root = np.sqrt(x.sum(axis=0))
    delta = np.linalg.svd(x / root / np.sqrt(x.sum(axis=1))[:, None], False).Vh[1] / root
    zeros = np.zeros_like(delta)
    return {"delta": 2 * delta / delta.std(), "lambda": zeros, "tau": zeros, "log_sd": 0.0}


def variability_start(counts):
    return {"beta": np.zeros_like(counts[0, :, 0, 1:]), "mean": 0.0, "log_sd": 0.0}


def log_posterior(model, parameters, statistics, refine=1):
    """With ``refine`` above 1, on a finer and wider grid and with a deeper fraction."""
    reach, size = GRIDS[model]
    nodes = (reach + refine - 1) * np.linspace(-1, 1, size * refine**2)
    trait = parameters.get("mean", 0) + jnp.exp(parameters.get("log_sd", 0.0)) * nodes
    if model == "variability":
        coefficients = transition_coefficients(parameters, trait)
    else:
        coefficients = slider_coefficients(model, parameters, trait, DEPTH * refine)
    joint = statistics.reshape(len(statistics), -1) @ coefficients
    total = logsumexp(joint + jax.nn.log_softmax(-(nodes**2) / 2), axis=1).sum()
    for name in sorted(PRIORS.keys() & parameters.keys()):
        mean, sd = PRIORS[name]
        total -= jnp.sum(((parameters[name] - mean) / sd) ** 2) / 2
    return total


def prepare(table, model, options):
    """The statistics, and the starting values on the optimiser's scales."""
    if model == "variability":
        counts = transition_counts(table, **options)
        return counts, variability_start(counts)
    statistics = slider_statistics(table, options["scale"])
    if "start" not in options:
        return statistics, bum_start(table)
    start = options["start"]
    plain = {name: value for name, value in start.items() if name in PRIORS}
    return statistics, plain | {f"log_{n}": np.log(start[n]) for n in start.keys() - plain.keys()}


def compile_fit(table, model, options, gradient_norm=None, limit=np.inf):
    """A call that fits the table: to SciPy's default tolerances, or else to a gradient norm."""
    statistics, start = prepare(table, model, options)
    vector, unravel = ravel_pytree(start)
    loss = jax.value_and_grad(lambda x, data: -log_posterior(model, unravel(x), data))
    loss = jax.jit(loss).lower(vector, statistics).compile()
    stopping = {"maxiter": 10**6, "maxfun": 10**6}
    stopping |= {"gtol": gradient_norm, "ftol": 0} if gradient_norm else {}

    def fit():
        deadline = perf_counter() + limit

        def watch(_):
            if perf_counter() > deadline:
                raise StopIteration

        statistics, start = prepare(table, model, options)
        vector = np.hstack([np.ravel(leaf) for leaf in jax.tree.leaves(start)])
        data = jax.device_put(statistics)
        result = minimize(
            lambda x: jax.device_get(loss(x, data)),
            vector,
            method="L-BFGS-B",
            jac=True,
            callback=watch,
            options=stopping,
        )
        return result, statistics

    return fit, unravel


def run(table, model, options, gradient_norm, limit):
    fit, unravel = compile_fit(table, model, options, gradient_norm, limit)
    measured = measure(fit)
    result, statistics = measured.result
    finer = float(log_posterior(model, unravel(result.x), statistics, refine=3))
    norm = np.abs(result.jac).max()
    if measured.seconds >= limit:
        stop = "stopped at the time limit"
    elif gradient_norm:
        stop = "reached ours" if norm <= gradient_norm else "stalled short of ours"
    else:
        stop = "SciPy's default tolerance" if result.success else "stalled"
    note = f"{result.nit} steps; gradient {norm:.0e}, {stop}; grid error {finer + result.fun:.4f}"
    return measured._replace(result=Reached(-result.fun, note, norm))


def baum_start(table, options):
    """The fitted BUM as a BAUM with α = β = 1 and γ = 2, which nearly equals it."""
    fit, unravel = compile_fit(table, "bum", options)
    bum = jax.device_get(unravel(fit()[0].x))
    ones = np.ones_like(bum["tau"])
    slopes = {"alpha": ones, "beta": ones, "gamma": 2 * ones}
    return {"delta": bum["delta"], "lambda": bum["lambda"] - bum["tau"], "tau": bum["tau"]} | slopes
