"""The functions that a model gets, each as steps that any language can print."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import sympy as sp

from symirt.symbolic.symbols import Expr, category, domain, previous

from .differentiate import Steps
from .families.base import ChainRule, Family, response
from .logarithms import pointwise, stable_curve
from .share import Body, share

ORDER = "the traits and parameters"
# A model gets each of these that its family defines.
PUBLIC = {
    "icc": "The expected response.",
    "variance": "The variance of the response.",
    "icc_gradient": f"The derivatives of `icc` by {ORDER}, on a new last axis.",
    "information": "Fisher information on the trait, uncensored; for two traits, a 2 x 2 matrix.",
    "log_likelihood": "The log density, or the log probability, of the response x.",
    "gradient": f"The derivatives of `log_likelihood` by {ORDER}, on a new last axis.",
    "hessian": "The second derivatives of `log_likelihood`, on two new last axes.",
    "shapes": "The shapes (m, n) of the beta law.",
    "logit_normal": "The mean and the SD of logit X.",
    "probabilities": "The probability of each category, on a new last axis.",
    "transition_matrix": "P(response given the previous one), with a row for each previous one.",
}
EXTRAS = {
    "process": (stable_curve, "The process `%s` behind the curve."),
    "item": (pointwise, "The item's `%s`."),
}
FOR_ENGINE = ("link_values", "link_slopes", "link_curvatures")


@dataclass(frozen=True)
class Function:
    name: str
    arguments: Sequence[Expr]
    body: Body
    doc: str = ""
    """Empty in the functions that only the engine calls."""

    @property
    def operations(self) -> int:
        return sum(map(sp.count_ops, self.body.expressions))


def public_names(family: Family) -> list[str]:
    rule = family.chain_rule()
    names = [name for name in PUBLIC if hasattr(rule, name)]
    return [name for name in names if name != "transition_matrix" or family.model.series]


def public(family: Family, make_rule: Callable[[], ChainRule], names: list[str]) -> list[Function]:
    """These of the functions in `PUBLIC`, and then the model's processes and summaries."""
    model = family.model
    return [
        *(_by_rule(make_rule(), name, family.arguments(name), PUBLIC[name]) for name in names),
        *_extras(family, "process", model.processes, [*model.traits, *model.parameters]),
        *_extras(family, "item", model.item_summaries, model.parameters),
    ]


def for_engine(family: Family) -> list[Function]:
    variables = [*family.model.traits, *family.model.parameters]
    functions = [_by_rule(family.chain_rule(), name, variables) for name in FOR_ENGINE]
    for name, (arguments, steps, result) in family.runtime_functions().items():
        functions.append(Function(name, arguments, share(steps, result)))
    return functions


def of_steps(family: Family) -> list[Function]:
    """The summaries that hold a vector. Each takes the entries of a category, then those below."""
    entries = {
        vector(category - back): sp.Dummy(vector.name + "_below" * back, real=True)
        for back in (0, 1)
        for vector in family.vectors
    }
    arguments = [*family.model.parameters, category, *entries.values()]
    return [
        Function(
            f"step_{key}", arguments, share(Steps(family.links), pointwise(e.xreplace(entries)))
        )
        for key, e in family.model.step_summaries.items()
    ]


def domains(family: Family) -> dict[Expr, Expr]:
    """For each argument that is not just any real number, its name in `runtime.domains`."""
    return {
        **{p: sp.Symbol(domain(p)) for p in family.model.parameters if domain(p) != "real"},
        **{option: sp.Symbol(option.name) for option in family.options},
        **dict.fromkeys((response, previous), family.response_domain()),
        **{own: sp.Symbol(family.vector_domain(v)) for v, own in family.vectors.items()},
    }


def _by_rule(rule: ChainRule, name: str, arguments: Sequence[Expr], doc: str = "") -> Function:
    return Function(name, arguments, share(rule.steps, getattr(rule, name)()), doc)


def _extras(
    family: Family, prefix: str, expressions: Mapping[str, Expr], arguments: Sequence[Expr]
) -> list[Function]:
    rewrite, doc = EXTRAS[prefix]
    return [
        Function(f"{prefix}_{key}", arguments, share(Steps(family.links), rewrite(e)), doc % key)
        for key, e in expressions.items()
    ]
