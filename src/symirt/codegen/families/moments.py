"""The chain rule of a maximum-entropy law, which starts from the moments of its statistics f.

By the links, log Z has the gradient E f and the Hessian Cov f. Python's runtime finds those by sums
that it lengthens until they settle. The other languages have no such runtime, so their code spells
out one sum of a fixed length, and gives NaN wherever that has not settled.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import sympy as sp

from symirt.runtime.exponential_family import REACH
from symirt.symbolic.primitives import logistic
from symirt.symbolic.symbols import Expr

from .base import ChainRule, Family, response, runtime
from .slider import censor

rest = sp.Dummy("rest", real=True)
"""1 − x as a number of its own, which keeps its digits near x = 1."""
# A longer sum would serve a sharper law or a larger count, and slow every other.
STEP = sp.Rational(1, 64)  # of the tanh-sinh rule
COUNTS_SUMMED = 1024


class MomentRule(ChainRule):
    mean: Expr
    covariance: Mapping[tuple[object, object], Expr]
    """By pairs of "x" and the statistics' positions."""

    def icc(self) -> Expr:
        return self.mean

    def variance(self) -> Expr:
        return self.covariance["x", "x"]

    def _covariances(self, statistic: object) -> dict[Expr, Expr]:
        return {link: self.covariance[statistic, k] for k, link in enumerate(self.links.links)}

    def icc_gradient(self) -> list[Expr]:
        return self._entries(self._covariances("x"))

    def _information(self, one: Expr, other: Expr) -> Expr:
        links = enumerate(self.links.links)
        return self.steps.chain(
            {link: self.steps.chain(self._covariances(k), other) for k, link in links}, one
        )


class RuntimeRule(MomentRule):
    """Python's."""

    def __init__(self, family: Family) -> None:
        super().__init__(family.model, family.links)
        self.censor = next(iter(family.options), 0)
        own = ["x", *range(len(self.links.links))]
        pairs = [(a, b) for row, a in enumerate(own) for b in own[: row + 1]]
        names = ["mean", *(f"covariance_{a}_{b}" for a, b in pairs)]
        self.mean, *found = self.steps.unpack(
            names, runtime("MODEL.family.moments", *self.links.links)
        )
        lower = dict(zip(pairs, found, strict=True))
        self.covariance = lower | {(b, a): value for (a, b), value in lower.items()}

    def _jet(self) -> tuple[Expr, ...]:
        size = len(self.links.links)
        names = [
            "value",
            *(f"score_{k}" for k in range(size)),
            *["curvature"] * (size * (size + 1) // 2),
        ]
        call = runtime("MODEL.family.log_likelihood", response, self.censor, *self.links.links)
        return self.steps.unpack(names, call)

    def log_likelihood(self) -> Expr:
        return self._jet()[0]

    def _score(self, order: int) -> dict[Expr, Expr]:
        return self._score_from(self._jet()[1:])


class Part(NamedTuple):
    """Some answers: the logarithm of their total weight, and the mean of each f among them."""

    log_mass: Expr
    means: Sequence[Expr]


class SummedRule(MomentRule):
    """The other languages'. It has no Hessian. The answers summed over lie along a vector."""

    whole: Part
    given: Part
    """What the response x stands for: itself, or its censored end."""

    def __init__(self, family: Family, statistics: Sequence[Expr]) -> None:
        """`statistics` has log base and then each f, in `response` and `rest`."""
        super().__init__(family.model, family.links)
        self.statistics = statistics

    def _numbered(self, name: str, size: int) -> Expr:
        return self.steps.define(name, runtime("categorical.support", size, self.model.traits[0]))

    def _at(self, x: Expr, one_minus_x: Expr) -> Part:
        """Single answers."""
        log_base, *f = (e.xreplace({response: x, rest: one_minus_x}) for e in self.statistics)
        return Part(log_base + sp.Add(*map(sp.Mul, self.links.links, f, strict=True)), f)

    def _summed(self, prefix: str, total: str, terms: Part) -> tuple[Part, Expr]:
        """Their sum by the primitive `total`, and each term's share of it."""
        define = self.steps.define
        exponent = define(f"{prefix}exponent", terms.log_mass)
        log_mass = define(f"{prefix}log_mass", runtime(total, exponent))
        p = define(f"{prefix}p", sp.exp(exponent - log_mass))
        return Part(log_mass, [runtime("categorical.expect", p, f) for f in terms.means]), p

    def _set_moments(self, p: Expr, x: Expr, f: Sequence[Expr]) -> None:
        self.mean = runtime("categorical.expect", p, x)
        values: dict[object, Expr] = {"x": x, **dict(enumerate(f))}
        centred = {key: runtime("categorical.centre", p, value) for key, value in values.items()}
        self.covariance = {
            (a, b): runtime("categorical.expect", p, centred[a] * centred[b])
            for a in centred
            for b in centred
        }

    def log_likelihood(self) -> Expr:
        return self.given.log_mass - self.whole.log_mass

    def _score(self, order: int) -> dict[Expr, Expr]:
        parts = zip(self.links.links, self.given.means, self.whole.means, strict=True)
        return {link: self.steps.define("score", own - mean) for link, own, mean in parts}


class CountRule(SummedRule):
    def __init__(self, family: Family, statistics: Sequence[Expr], log_z: Expr) -> None:
        """`log_z` is its closed form in the one link, or None."""
        super().__init__(family, statistics)
        counts = self._numbered("counts", COUNTS_SUMMED)
        terms, self.given = self._at(counts, 1 - counts), self._at(response, 1 - response)
        self.whole, self._p = self._summed("", "log_series", terms)
        if log_z is None:
            self._set_moments(self._p, counts, terms.means)
            return
        [link] = self.links.links
        self.mean = log_z.diff(link)
        self.whole = Part(log_z, [self.mean])
        self.covariance = {(a, b): self.mean.diff(link) for a in ("x", 0) for b in ("x", 0)}

    def count_probabilities(self) -> Expr:
        return self._p


class IntervalRule(SummedRule):
    """By the tanh-sinh rule (Takahasi & Mori 1974): x = logistic(π·sinh t), at even steps of t."""

    def __init__(self, family: Family, statistics: Sequence[Expr]) -> None:
        super().__init__(family, statistics)
        define, middle = self.steps.define, round(REACH / STEP)
        growth = define("exp_t", sp.exp((self._numbered("node", 2 * middle + 1) - middle) * STEP))
        logits = define("logits", sp.pi / 2 * (growth - 1 / growth))
        near, far = define("near", logistic(logits)), define("far", logistic(-logits))
        weights = define("weights", STEP * sp.pi / 2 * (growth + 1 / growth) * near * far)
        terms = self._at(near, far)
        self.whole, p = self._integral("", terms, weights)
        self._set_moments(p, near, terms.means)

        # An answer that is at no end puts every node on itself, and the weights sum to 1.
        low = define("is_low", runtime("is_low_end", response, censor))
        high = define("is_high", runtime("is_high_end", response, censor))
        inside = define("is_inside", 1 - low - high)
        own, other = define("own", censor * near), define("other", 1 - censor + censor * far)
        x = define("answers", low * own + high * other + inside * response)
        one_minus_x = define("rests", low * other + high * own + inside * (1 - response))
        width = (low + high) * censor + inside
        self.given, _ = self._integral("given_", self._at(x, one_minus_x), width * weights)

    def _integral(self, prefix: str, terms: Part, weights: Expr) -> tuple[Part, Expr]:
        weighted = Part(terms.log_mass + sp.log(weights), terms.means)
        return self._summed(prefix, "log_integral", weighted)
