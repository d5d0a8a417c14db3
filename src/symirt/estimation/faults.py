"""Why a climb did not end at a trustworthy optimum."""

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotri

from symirt.responses import Responses, decode
from symirt.runtime.types import Array

from .laws import law_at
from .marginal import Marginal
from .newton import Summit

INFLATION = 1e7  # of a variance over what it would be with everything else known
HEAP = 5  # persons


def spikes(marginal: Marginal, responses: Responses) -> list[str]:
    """Items that fit a heap of equal answers by a density far narrower than a scale point."""
    sample, links = marginal.sample, marginal.table.links
    if sample.model.family.kind != "slider":
        return []
    half_point = np.maximum(sample.edges, 0.005)[:, None]
    mean, variance = law_at(sample.model, 0 * sample.edges, links.natural, links.nodes).moments()
    # Near an end every beta law is narrow, so there a spike must be narrow for its distance too.
    widest = np.minimum(half_point / 2, 0.05 * (0.5 - abs(mean - 0.5)))
    is_sharp = (variance < widest**2) & (abs(mean - 0.5) < 0.5 - half_point)
    held = is_sharp * sum(sample.items.exposure(list(marginal.counts)))
    found = []
    for index in np.flatnonzero(held.sum(axis=1) >= HEAP):
        item, answers = responses.layout.items[index], responses.values[index]
        centre, reach = mean[index, held[index].argmax()], half_point[index]
        near = answers[abs(answers - centre) <= reach]
        values, counts = np.unique(near, return_counts=True)
        # A precise item passes through many values as the trait moves; a spike stays on one.
        stays = held[index] @ (abs(mean[index] - centre) <= reach) >= held[index].sum() / 2
        if stays and counts.max(initial=0) >= max(HEAP, len(near) / 2):
            heap = decode(item, values[[counts.argmax()]], "slider")[0]
            found.append(f"{item.name} at {heap:g}")
    return found


def spike_message(found: list[str]) -> str:
    return (
        f"a spike of density fits a heap of equal answers ({listed(found)}), which raises the "
        "likelihood and measures nothing"
    )


def listed(names: list[str], most: int = 5) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def covariance_and_faults(summit: Summit, responses: Responses) -> tuple[Array, list[str]]:
    """The covariance of the free values, which is NaN where there is none, and any faults."""
    marginal, information = summit.marginal, summit.information
    space = marginal.space
    unknown = np.full_like(information, np.nan)

    def largest(sizes: Array) -> str:
        labels = space.labels(responses.names)
        order = np.argsort(-sizes, kind="stable")
        return listed([labels[space.free[at]] for at in order if sizes[at] > 0.3 * sizes.max()])

    if found := spikes(marginal, responses):
        return unknown, [f"{spike_message(found)}; choose a model with fewer parameters"]
    if not np.isfinite(information).all():
        return unknown, ["the likelihood overflowed, so some estimate runs to infinity"]
    known = abs(marginal.known_information().diagonal()[space.free]) + 1e-300
    if summit.step is None:
        flattest = np.linalg.eigh(information / np.sqrt(np.outer(known, known)))[1][:, 0]
        return unknown, [f"the data do not identify {largest(abs(flattest))}"]
    covariance = np.triu(dpotri(dpotrf(information.T)[0], overwrite_c=True)[0])
    covariance += np.triu(covariance, 1).T
    if not summit.is_optimum:
        cause = "runs off without reaching a maximum" if summit.gain < 0.1 else "was still moving"
        return covariance, [f"the estimate of {largest(abs(summit.step))} {cause}"]
    inflation = covariance.diagonal() * np.maximum(known, 1) * (space.prior[1][space.free] == 0)
    if inflation.max() > INFLATION:
        return unknown, [f"the data do not identify {largest(np.sqrt(inflation))}"]
    return covariance, []
