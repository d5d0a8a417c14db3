"""A rating's functions, as sums over categories of expressions in one category's exponent."""

import sympy as sp

from symirt.symbolic import Model
from symirt.symbolic.symbols import Expr, category, highest, previous

from .family import Family, intercepts, response, runtime
from .stabilise import Links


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
        if not self.model.has_intercepts:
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
        return [runtime("*", entries)] if self.model.has_intercepts else []
