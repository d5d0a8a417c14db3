"""The rating family: P(X = x) ∝ exp(exponent). Its links are the weights of its statistics."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import sympy as sp

from symirt.errors import DerivationError
from symirt.runtime.model import Constraint
from symirt.symbolic import Equal, Model, Positive, indicator, intercept
from symirt.symbolic.claims import Fact
from symirt.symbolic.symbols import RESPONSE, Expr, category, highest, previous, when_zero

from ..logarithms import stable_weight
from ..stabilise import Links
from .base import ChainRule, intercepts, response, runtime
from .discrete import Discrete


class Rating(Discrete):
    law = "P(X = x) ∝ exp(exponent)"
    bounds_statement = "Every category has a positive weight, so dividing by their sum gives a law."
    by_category = True

    def _stabilise(self, expressions: dict[str, Expr], definitions: dict[Expr, Expr]) -> Links:
        weights = _weights(self.model, expressions["exponent"])
        count = len(weights)
        names = [sp.Dummy(f"weight_{k}" if count > 1 else "weight") for k in range(count)]
        definitions |= dict(zip(names, map(stable_weight, weights.values()), strict=True))
        return Links(definitions, tuple(names), tuple(weights))

    def chain_rule(self) -> ChainRule:
        return RatingRule(self.model, self.links)

    def bounds(self, expressions: Mapping[str, Expr]) -> list[Fact]:
        return [Positive(sp.exp(e), "the weight") for e in self._cases(expressions["exponent"])]

    def rewrite(self) -> list[Equal]:
        stable = self._exponent() + (intercept(category) if self.model.vectors else 0)
        raw = self.expressions["exponent"]
        sides = (self._cases(side - side.subs(category, 0)) for side in (stable, raw))
        return [Equal(*pair) for pair in zip(*sides, strict=True)]

    def _cases(self, expression: Expr) -> list[Expr]:
        """Indicators are taken one category at a time."""
        if not (self.model.categories and sp.Tuple(*self.links.statistics).has(when_zero)):
            return [expression]
        return [expression.subs(category, k) for k in range(self.model.categories)]

    def response_domain(self) -> Expr:
        if self.model.vectors:
            return sp.Symbol("category")
        return runtime("categories", self.model.categories)

    def constraint(self, vector: Expr) -> Constraint:
        return "sum" if self.model.series else "first"

    def natural_parameters(self) -> list[Expr]:
        return [self._plain(link) for link in self.links.links]

    def determinants(self) -> list[Expr]:
        return [weight + self._moves.get(statistic, 0) for weight, statistic in self._terms]

    def vector_moves(self) -> dict[Expr, Expr]:
        return dict.fromkeys(self._moves.values(), intercept)

    def trend_move(self) -> dict[Expr, Expr]:
        return {self._moves[category]: sp.S.One} if category in self._moves else {}

    @cached_property
    def _moves(self) -> dict[Expr, Expr]:
        """βₓ can take in any multiple of a statistic that is free of the previous answer."""
        return {
            statistic: sp.Symbol(f"{intercept}[{statistic}]", real=True)
            for statistic in self.links.statistics
            if self.vectors and not statistic.has(previous)
        }

    def trends(self) -> list[Expr]:
        """The log odds of adjacent categories: a monotone likelihood ratio orders the means."""
        step = sp.Add(*(w * sp.expand(f.subs(category, category + 1) - f) for w, f in self._terms))
        if self.model.categories:
            top = self.model.categories - 1
            return [step.subs({category: x, highest: top}) for x in range(top)]
        return [step.subs(highest, category + sp.Dummy(integer=True, positive=True))]

    @cached_property
    def _terms(self) -> list[tuple[Expr, Expr]]:
        return list(zip(self.natural_parameters(), self.links.statistics, strict=True))

    def _exponent(self) -> Expr:
        """Without the intercepts."""
        return sp.Add(*(weight * statistic for weight, statistic in self._terms))


def is_exponential(model: Model) -> bool:
    """Whether a rating's law can be written in weights and statistics, which is the fast way."""
    if model.vectors in ([], [intercept]) and _weights(model, model.expressions["exponent"]):
        return True
    if model.series or not model.vectors:
        raise DerivationError(
            f"{model.name}: its exponent must be a sum of weights times statistics of the response"
        )
    return False


def _weights(model: Model, exponent: Expr) -> dict[Expr, Expr]:
    weights = split_exponent(exponent - (intercept(category) if model.vectors else 0), RESPONSE)
    if weights or model.vectors or model.series or not model.categories:
        return weights
    # Any law on a fixed number of categories is exponential in their indicators.
    return {indicator(k): exponent.subs(category, k) for k in range(model.categories)}


def split_exponent(exponent: Expr, symbols: Sequence[Expr]) -> dict[Expr, Expr]:
    """By statistic, its weight; empty if there is no such split. `symbols` has the answer first,
    and then any others that a statistic may use."""
    weights: dict[Expr, Expr] = {}
    terms = list(sp.Add.make_args(exponent))
    for term in terms:
        weight, statistic = term.as_independent(*symbols, as_Add=False)
        if statistic.free_symbols <= set(symbols) and not statistic.has(intercept):
            if statistic.has(symbols[0]):
                weights[statistic] = weights.get(statistic, 0) + weight
        elif (expanded := sp.expand(term)).is_Add:
            terms.extend(expanded.args)
        else:
            return {}
    return dict(sorted(weights.items(), key=lambda pair: sp.count_ops(pair[0])))


class RatingRule(ChainRule):
    """Any number of categories. They lie along an array's first axis, and the runtime sums them."""

    def __init__(self, model: Model, links: Links) -> None:
        super().__init__(model, links)
        define = self.steps.define
        size = runtime("count", intercepts) if model.vectors else sp.Integer(model.categories)
        self.category = define("category", runtime("categorical.support", size, model.traits[0]))
        top = define("highest", size - 1)
        self.f = [f.xreplace({category: self.category, highest: top}) for f in links.statistics]
        exponent = sum(link * f for link, f in zip(links.links, self.f, strict=True))
        self.exponent = define("exponent", exponent + (intercepts if model.vectors else 0))
        self.p = define("p", runtime("categorical.softmax", self.exponent))
        self._centred: dict[Expr, Expr] = {}

    def probabilities(self) -> Expr:
        return self.p

    def transition_matrix(self) -> Expr:
        """One row for each previous response, along a further first axis."""
        rows = self.steps.define("previous", runtime("as_rows", self.category))
        exponent = self.steps.definitions[self.exponent].xreplace({previous: rows})
        return runtime("categorical.softmax_of_rows", exponent)

    def icc(self) -> Expr:
        return self._expect(self.category)

    def variance(self) -> Expr:
        return self._expect((self.category - self.icc()) ** 2)

    def log_likelihood(self) -> Expr:
        return runtime("categorical.log_probability", self.exponent, response)

    def icc_gradient(self) -> list[Expr]:
        entries = self._entries(self._covariances(self.category, 1))
        return entries + self._for_intercepts(self.p * self._centre(self.category))

    def gradient(self) -> list[Expr]:
        if not self.model.vectors:
            return super().gradient()
        # The intercepts need each category's residual, and a link's is a weighted sum of them.
        call = runtime("categorical.indicator_residuals", self.p, response)
        residuals = self.steps.define("residuals", call)
        score = {
            link: self._residual(link, runtime("categorical.expect", residuals, f))
            for link, f in self._pairs()
        }
        return self._entries(score) + self._for_intercepts(residuals)

    def hessian(self) -> Expr:
        if not self.model.vectors:
            return super().hessian()
        rule = {link: -self.p * self._centre(f) for link, f in self._pairs()}
        border = sp.Tuple(*(self.steps.chain(rule, variable) for variable in self.variables))
        return runtime("categorical.bordered", super().hessian(), border, self.p)

    def _information(self, one: Expr, other: Expr) -> Expr:
        rule = {link: self.steps.chain(self._covariances(f, 1), other) for link, f in self._pairs()}
        return self.steps.chain(rule, one)

    def _score(self, order: int) -> dict[Expr, Expr]:
        return {
            link: self._residual(
                link,
                self._expect(f.xreplace({self.category: response}) - f),
                self._covariances(f, -1),
            )
            for link, f in self._pairs()
        }

    def _residual(self, link: Expr, value: Expr, rule: dict[Expr, Expr] | None = None) -> Expr:
        return self.steps.define(link.name.replace("weight", "residual"), value, rule)

    def _pairs(self) -> list[tuple[Expr, Expr]]:
        return list(zip(self.links.links, self.f, strict=True))

    def _expect(self, statistic: Expr) -> Expr:
        return runtime("categorical.expect", self.p, statistic)

    def _centre(self, statistic: Expr) -> Expr:
        if statistic not in self._centred:
            name = "deviation" if statistic == self.category else "statistic_deviation"
            call = runtime("categorical.centre", self.p, statistic)
            self._centred[statistic] = self.steps.define(name, call)
        return self._centred[statistic]

    def _covariances(self, statistic: Expr, sign: int) -> dict[Expr, Expr]:
        own = self._centre(statistic)
        return {link: sign * self._expect(own * self._centre(f)) for link, f in self._pairs()}

    def _for_intercepts(self, entries: Expr) -> list[Expr]:
        return [runtime("each", entries)] if self.model.vectors else []
