"""Seeded points far along the trait, and each function's error there against the Python module."""

import inspect

import numpy as np

TOLERANCE = 1e-9
REACH = 30.0
POINTS, CATEGORIES, DRAWS = 240, 5, 4000
FUNCTIONS = ("icc", "variance", "information", "shapes", "probabilities", "icc_gradient")
FUNCTIONS += ("logit_normal",)
FUNCTIONS += ("log_likelihood", "gradient")
# A smaller result is judged as if it had this size: of a log density, which crosses 0, of its
# gradient, and of a curve's, which automatic differentiation finds as a sum that cancels.
SMALLEST_SIZE = 1e-3


def arguments(module, function):
    return list(inspect.signature(getattr(module, function)).parameters)


def variables(module):
    """What a gradient is taken by."""
    return [name for name in arguments(module, "icc") if name != "previous"]


def points(module):
    """By argument, a value for each point. The first has every real argument at 0."""
    model, rng = module.MODEL, np.random.default_rng(0)
    spans = {"real": (-3, 3), "proportion": (0.02, 0.98)}
    at = {p.name: rng.uniform(*spans.get(p.domain, (0.3, 3)), POINTS) for p in model.parameters}
    for name in variables(module)[: len(model.traits)]:
        at[name] = rng.uniform(-REACH, REACH, POINTS) / np.resize([1, 1, 6], POINTS)
        at[name][:9] = [0, *[-REACH, REACH] * 4]
    for parameter in model.parameters:
        at[parameter.name][0] *= parameter.domain != "real"
    count = model.family.categories or CATEGORIES
    for vector in [*model.vectors, model.intercepts] if model.intercepts else ():
        at[vector.name] = rng.uniform(-3, 3, (POINTS, count - bool(model.family.steps)))
    if model.family.steps:
        at[vector.name] = -model.family.steps.sign * np.sort(at[vector.name])
    if model.family.series:
        at["previous"] = rng.integers(count, size=POINTS)
    if "censor" not in arguments(module, "log_likelihood"):
        return at | {"x": rng.integers(count, size=POINTS)}
    return at | _slider_responses(module, at, rng)


def _slider_responses(module, at, rng):
    """Both ends, and inside them either anywhere or, where the law is not a spike, at its mean."""
    kind = np.resize([0, 1, 1, 0, 2, 3, 2], POINTS)
    mean, variance = (evaluate(module, function, at) for function in ("icc", "variance"))
    is_wide = (variance > 1e-4 * np.minimum(mean, 1 - mean) ** 2) & (mean > 0) & (mean < 1)
    anywhere = rng.uniform(0.01, 0.99, POINTS)
    x = np.choose(kind, [0.0, 1.0, anywhere, np.where(is_wide, mean, anywhere)])
    return {"x": x, "censor": rng.choice([0.005, 0.05, 0.3], POINTS) * (kind < 2)}


def evaluate(module, function, at):
    return getattr(module, function)(*(at[name] for name in arguments(module, function)))


def functions(module):
    return [name for name in FUNCTIONS if hasattr(module, name)]


def draws_agree(draws, mean, variance):
    """Whether their mean and their mean squared error are each within 4 standard errors."""
    residuals = np.array([draws - mean, (draws - mean) ** 2 - variance])
    return all(abs(residuals.mean(1)) <= 4 * residuals.std(1) / np.sqrt(len(draws)))


def errors(module, results):
    """By function, the worst error over the points, relative to a point's largest entry."""
    at, worst = points(module), {}
    for function, found in results.items():
        wanted = evaluate(module, function, at)
        wanted = np.stack(wanted, -1) if isinstance(wanted, tuple) else wanted
        wanted, found = (np.reshape(value, (POINTS, -1)) for value in (wanted, found))
        cancels = function == "icc_gradient" or (
            "censor" in at and "x" in arguments(module, function)
        )
        size = abs(wanted).max(axis=1, initial=SMALLEST_SIZE if cancels else 1e-290)
        worst[function] = (abs(found - wanted).max(axis=1) / size).max()
    return worst
