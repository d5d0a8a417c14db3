"""The priors that MCMC adds, in symirt's own sampler and in the Stan programs that it writes."""

from collections.abc import Iterable

from symirt.runtime.model import Trait

# SDs of normals about 0, for parameters with no prior of their own, whose posteriors might be
# improper. Those of slopes are narrower, since the likelihood levels off as a slope grows.
VAGUE, VAGUE_SLOPE = 10.0, 2.0


def slope_labels(traits: Iterable[Trait]) -> set[str]:
    """The parameters that absorb a change of a trait's unit, but not a shift of it."""
    return {name for trait in traits for name in trait.scales if name not in trait.shifts}


def vague_sd(label: str, domain: str, traits: Iterable[Trait]) -> float:
    """On the working scale, which is the log or the logit unless the domain is real."""
    return VAGUE_SLOPE if label in slope_labels(traits) or domain != "real" else VAGUE
