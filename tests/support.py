"""A second route to the marginal likelihood: the public functions, summed on a plain grid."""

from functools import cache
from importlib import import_module

import numpy as np
from scipy.special import logsumexp
from scipy.stats import multivariate_normal

import symirt
from benchmarks.definitions import MODELS
from benchmarks.simulated import simulate

SIZES = {"beta": (200, 5), "binary": (600, 8), "categorical": (150, 4)}


@cache
def small_fit(model):
    """Simulated data with a tenth of its answers missing and, for sliders, many censored."""
    truth = simulate(model, *SIZES[MODELS[model].family], seed=3, missing=0.1, occasions=15)
    options = truth.options | ({"censor": 0.02} if MODELS[model].family == "beta" else {})
    return truth.table, symirt.fit(truth.table, model, **options), options


def answers_of(table):
    return table.filter(like="item").to_numpy(float)


def by_node(model, parameters, table, nodes, censor=0.05):
    """Each person's log likelihood (person × node), at nodes that are node × trait."""
    log_likelihood = import_module(f"symirt.generated.{model}").log_likelihood
    x, traits = answers_of(table), dict(zip(MODELS[model].traits, nodes.T, strict=True))
    extra = {"censor": censor} if MODELS[model].family == "beta" else {}
    owner = table["person"].to_numpy() if MODELS[model].serial else np.arange(len(x))
    total = np.zeros((owner.max() + 1, len(nodes)))
    for item in range(x.shape[1]):
        own = {name: values[item] for name, values in parameters.items()}
        cells, who = x[:, [item]], owner
        if MODELS[model].serial:
            follows = np.diff(owner) == 0
            cells, who = np.hstack([cells[1:], cells[:-1]])[follows], owner[1:][follows]
        seen = ~np.isnan(cells).any(axis=1)
        kinds, which = np.unique(cells[seen], axis=0, return_inverse=True)
        if MODELS[model].serial:
            own["previous"] = kinds[:, 1:]
        counts = np.zeros((len(total), len(kinds)))
        np.add.at(counts, (who[seen], which.ravel()), 1)
        total += counts @ np.maximum(log_likelihood(kinds[:, :1], **traits, **own, **extra), -1e9)
    return total


def normal_grid(trait, size, reach=12):
    """Nodes (node × trait) and their log weights under a fit's trait distribution."""
    mean, sd = np.atleast_1d(trait.mean), np.atleast_1d(trait.sd)
    axes = [m + s * np.linspace(-reach, reach, size) for m, s in zip(mean, sd, strict=True)]
    nodes = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, len(mean))
    covariance = np.outer(sd, sd) * np.where(np.eye(len(sd)), 1, trait.correlation or 0)
    density = multivariate_normal(mean, covariance).logpdf(nodes)
    return nodes, density - logsumexp(density)


def rebuilt(fit, table, size=1201, censor=0.05, reach=12):
    """The log likelihood, the nodes, and each person's posterior weights on them."""
    nodes, weights = normal_grid(fit.trait, size, reach)
    joint = by_node(fit.model, fit.parameters, table, nodes, censor) + weights
    each = logsumexp(joint, axis=1, keepdims=True)
    return each.sum(), nodes, np.exp(joint - each)
