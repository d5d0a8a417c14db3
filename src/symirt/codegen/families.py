"""Each family's functions, as expressions in a model's links."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import sympy as sp

from symirt.symbolic import Model
from symirt.symbolic import primitives as stable
from symirt.symbolic.symbols import Expr, category, highest, previous

from .differentiate import Steps
from .stabilise import Links, complement, exp_of, log_m, log_n, log_p, log_q, logit

response, censor, intercepts = (sp.Dummy(name, real=True) for name in ("x", "censor", "beta"))


def runtime(name: str, *arguments: Expr) -> Expr:
    """A call that is printed as it stands."""
    return sp.Function(name)(*arguments)


class Family(ABC):
    """The chain rule from a family's links to a model's traits and parameters."""

    def __init__(self, model: Model, links: Links) -> None:
        self.model, self.links, self.steps = model, links, Steps(links)
        self.variables = (*model.traits, *model.parameters)

    @abstractmethod
    def icc(self) -> Expr: ...

    @abstractmethod
    def variance(self) -> Expr: ...

    @abstractmethod
    def log_likelihood(self) -> Expr: ...

    @abstractmethod
    def _information(self, one: Expr, other: Expr) -> Expr: ...

    @abstractmethod
    def _score(self, order: int) -> dict[Expr, Expr]:
        """The log likelihood's derivatives by the links, differentiable again if order is 2."""

    def icc_gradient(self) -> list[Expr]:
        return self._entries({logit: self.icc().diff(logit)})

    def information(self) -> Any:
        traits = self.model.traits
        matrix = [[self._information(one, other) for other in traits] for one in traits]
        return matrix if len(traits) > 1 else matrix[0][0]

    def gradient(self) -> list[Expr]:
        return self._entries(self._score(1))

    def hessian(self) -> Any:
        score = self._score(2)
        first = [self.steps.chain(score, variable) for variable in self.variables]
        lower = [
            [
                self.steps.entry(f"by_{other.name}_{one.name}", self.steps.derivative(entry, other))
                for other in self.variables[: row + 1]
            ]
            for row, (one, entry) in enumerate(zip(self.variables, first, strict=True))
        ]
        return sp.Function("symmetric")(_tuples(lower))

    def link_values(self) -> list[Expr]:
        return list(self.links.links)

    def link_slopes(self) -> list[list[Expr]]:
        return [self._slopes(link, self.variables) for link in self.links.links]

    def link_curvatures(self) -> dict[tuple[int, int, int], Expr]:
        parameters = self.model.parameters
        entries = {
            (index, row, column): entry
            for index, link in enumerate(self.links.links)
            for row, slope in enumerate(self._slopes(link, parameters))
            for column, entry in enumerate(self._slopes(slope, parameters[: row + 1]))
        }
        return {key: entry for key, entry in entries.items() if entry != 0}

    def _entries(self, rule: dict[Expr, Expr]) -> list[Expr]:
        return [self.steps.entry(f"by_{v.name}", self.steps.chain(rule, v)) for v in self.variables]

    def _slopes(self, expression: Expr, variables: Sequence[Expr]) -> list[Expr]:
        return [self.steps.derivative(expression, variable) for variable in variables]


def _tuples(rows: Sequence[Sequence[Expr]]) -> Expr:
    return sp.Tuple(*(sp.Tuple(*row) for row in rows))


class Beta(Family):
    def icc(self) -> Expr:
        return stable.logistic(logit)

    def variance(self) -> Expr:
        return stable.beta_variance(log_m, log_n, logit)

    def shapes(self) -> tuple[Expr, Expr]:
        return sp.exp(log_m), sp.exp(log_n)

    def log_likelihood(self) -> Expr:
        return self._jet(0)[0]

    def _information(self, one: Expr, other: Expr) -> Expr:
        slopes = (
            [self.steps.derivative(link, trait) for link in (log_m, log_n, logit)]
            for trait in (one, other)
        )
        return stable.beta_information(log_m, log_n, logit, *slopes)

    def _score(self, order: int) -> dict[Expr, Expr]:
        _, by_m, by_n, *second = self._jet(order)
        if second:
            self.steps.set_rule(by_m, {log_m: second[0], log_n: second[1]})
            self.steps.set_rule(by_n, {log_m: second[1], log_n: second[2]})
        return {log_m: by_m, log_n: by_n}

    def _jet(self, order: int) -> tuple[Expr, ...]:
        names = ("value", "score_m", "score_n", "bend_mm", "bend_mn", "bend_nn")
        call = runtime("beta_family.log_likelihood", response, censor, log_m, log_n, order)
        return self.steps.unpack(names[: (1, 3, 6)[order]], call)


class Logistic(Family):
    """A binary response whose log odds have a closed form."""

    def icc(self) -> Expr:
        return stable.logistic(logit)

    def variance(self) -> Expr:
        return stable.logistic_slope(logit)

    def probabilities(self) -> list[Expr]:
        return [stable.logistic(-logit), stable.logistic(logit)]

    def log_likelihood(self) -> Expr:
        return -stable.softplus((1 - 2 * response) * logit)

    def _information(self, one: Expr, other: Expr) -> Expr:
        return self.variance() * sp.Mul(*self._slopes(logit, (one, other)))

    def _score(self, order: int) -> dict[Expr, Expr]:
        sign = self.steps.define("sign", 2 * response - 1)
        residual = sign * stable.logistic(-sign * logit)
        return {logit: self.steps.define("residual", residual, {logit: -self.variance()})}


class Binary(Family):
    """A binary response through log p and log q, where q = 1 − p."""

    def probabilities(self) -> list[Expr]:
        q, p = (exp_of(self.links.definitions[link]) for link in (log_q, log_p))
        return [complement(p) or q, complement(q) or p]

    def icc(self) -> Expr:
        return self.probabilities()[1]

    def icc_gradient(self) -> list[Expr]:
        q, p = self.probabilities()
        rule = {log_q: -q} if self.links.definitions[log_p].has(log_q) else {log_p: p}
        return self._entries(rule)

    def variance(self) -> Expr:
        return sp.Mul(*self.probabilities())

    def log_likelihood(self) -> Expr:
        return response * log_p + (1 - response) * log_q

    def _information(self, one: Expr, other: Expr) -> Expr:
        return -self.steps.derivative(log_p, one) * self.steps.derivative(log_q, other)

    def _score(self, order: int) -> dict[Expr, Expr]:
        if self.links.definitions[log_p].has(log_q):
            direct = log_q
        elif self.links.definitions[log_q].has(log_p):
            direct = log_p
        else:
            return {log_p: response, log_q: 1 - response}
        derived = {link: self.links.definitions[link] for link in {log_p, log_q} - {direct}}
        weights = {log_p: response, log_q: self.steps.define("not_x", 1 - response)}
        slope = sum(w * link.xreplace(derived).diff(direct) for link, w in weights.items())
        return {direct: self.steps.define("score", slope)}


class Rating(Family):
    """Any number of categories. They lie along an array's first axis, and the runtime sums them."""

    def __init__(self, model: Model, links: Links) -> None:
        super().__init__(model, links)
        define = self.steps.define
        size = runtime("len", intercepts) if model.has_intercepts else sp.Integer(model.categories)
        self.category = define("category", runtime("categorical.support", size, model.traits[0]))
        top = define("highest", size - 1)
        self.f = [f.xreplace({category: self.category, highest: top}) for f in links.statistics]
        exponent = sum(link * f for link, f in zip(links.links, self.f, strict=True))
        self.exponent = define("exponent", exponent + (intercepts if model.has_intercepts else 0))
        self.p = define("p", runtime("categorical.softmax", self.exponent))
        self._centred: dict[Expr, Expr] = {}

    def probabilities(self) -> Expr:
        return self.p

    def transition_matrix(self) -> Expr:
        """One row for each previous response, along a further first axis."""
        rows = self.steps.define("previous", runtime("np.expand_dims", self.category, 1))
        exponent = self.steps.definitions[self.exponent].xreplace({previous: rows})
        return runtime("categorical.softmax", exponent, 1)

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
        residuals = runtime("categorical.indicator_residuals", self.p, response)
        return super().gradient() + self._for_intercepts(residuals)

    def hessian(self) -> Expr:
        if not self.model.has_intercepts:
            return super().hessian()
        rule = {link: -self.p * self._centre(f) for link, f in self._pairs()}
        border = sp.Tuple(*(self.steps.chain(rule, variable) for variable in self.variables))
        return runtime("categorical.bordered", super().hessian(), border, self.p)

    def _information(self, one: Expr, other: Expr) -> Expr:
        rule = {link: self.steps.chain(self._covariances(f, 1), other) for link, f in self._pairs()}
        return self.steps.chain(rule, one)

    def _score(self, order: int) -> dict[Expr, Expr]:
        return {
            link: self.steps.define(
                link.name.replace("weight", "residual"),
                self._expect(f.xreplace({self.category: response}) - f),
                self._covariances(f, -1),
            )
            for link, f in self._pairs()
        }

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
        return [runtime("*", entries)] if self.model.has_intercepts else []


FAMILIES: dict[str, type[Family]] = {
    "beta": Beta,
    "logistic": Logistic,
    "binary": Binary,
    "rating": Rating,
}
