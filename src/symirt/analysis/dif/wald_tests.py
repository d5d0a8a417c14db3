"""Whether the parts of a split item differ (Lord 1980)."""

import numpy as np
from scipy.linalg import block_diag

from symirt.estimation.estimate import Estimate
from symirt.estimation.sandwich import sandwich
from symirt.likelihood import threads
from symirt.likelihood.integration import on_planned_grid
from symirt.likelihood.links import Links
from symirt.likelihood.statistics import summarise
from symirt.responses import Responses
from symirt.runtime.types import Array

from .effects import (
    SINGULAR,
    Test,
    cautious_test,
    curves,
    inverse_root,
    largest_distance,
    spread_traits,
)


@threads.engine()
def wald_tests(estimate: Estimate, responses: Responses) -> dict[str, Test]:
    """By the name of the item that was split."""
    specification, layout, tests = estimate.specification, estimate.layout, {}
    parameters, expected = specification.parameters, curves(estimate, estimate.point)
    robust = estimate.covariance
    if layout.split and not estimate.n_clusters:
        sample = summarise(specification.item_sets, responses)
        robust = sandwich(
            robust, on_planned_grid(specification, sample, estimate.point), responses
        )[0]
    for source in layout.split:
        parts = [at for at, name in enumerate(estimate.names) if layout.source_of(name) == source]
        item_set = specification.find(parts[0])[0]
        values = item_set.table(np.arange(len(estimate.point)))[
            :, item_set.positions.searchsorted(parts)
        ]
        is_own = parameters.is_untied[values].all(axis=1)
        if len(parts) < 2 or not is_own.any():
            continue
        links = Links(
            item_set.model, estimate.point[values], spread_traits(estimate)[item_set.traits]
        )
        straight, slopes = _straightened(links)
        contrasts = np.kron(np.diff(np.eye(len(parts)), axis=0), np.eye(len(values))[is_own])
        differences = contrasts @ np.where(is_own, straight, 0).ravel()
        by_value, positions = contrasts @ block_diag(*slopes), values.T.reshape(1, -1)
        plain, by_scores = (
            by_value @ parameters.covariance_blocks(covariance, positions)[0] @ by_value.T
            for covariance in (estimate.covariance, robust)
        )
        errors = np.sqrt(plain.diagonal())
        root = inverse_root(plain / np.outer(errors, errors), SINGULAR) / errors[:, None]
        effect = largest_distance(list(expected[parts]))
        tests[source] = cautious_test(differences @ root, root.T @ by_scores @ root, effect)
    return tests


def _straightened(links: Links) -> tuple[Array, Array]:
    """Each part's values φ, (n_parts, n_rows), and ∂φ/∂ working values.

    Wald's test depends on the parametrisation, and a location is a poor one where a slope is small.
    The likelihood is nearly quadratic in the links, so φ is their projection on the first part's
    Jacobian. For a logistic item that is a mixture of its slope and its intercept.
    """
    (n_rows, n_parts), scalars = links.working.shape, links.n_scalars
    straight, slopes = links.working.T.copy(), np.tile(np.eye(n_rows), (n_parts, 1, 1))
    if scalars:
        shape = n_parts, links.nodes.shape[1]
        values = np.hstack([np.broadcast_to(link, shape) for link in links.values])
        jacobian = links.jacobian.reshape(n_parts, scalars, -1)
        straight[:, :scalars] = values @ jacobian[0].T
        slopes[:, :scalars, :scalars] = jacobian[0] @ jacobian.mT
    return straight, slopes
