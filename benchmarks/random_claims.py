"""Random claims, systems and maximum-entropy laws, each outcome checked without SymPy's algebra.

    python -m benchmarks.random_claims [--cases 600] [--seed 0]

A case is text in the documented vocabulary. symirt reads it in symbols. The check reads the same
text in numbers: mpmath for claims, direct sums and quadrature for laws, and SciPy's solver for
systems. The exit status is 1 if any outcome is wrong.
"""

import argparse
import random
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial

import mpmath as mp
import numpy as np
import sympy as sp
from scipy.integrate import solve_ivp

from symirt import symbolic as words
from symirt.errors import DerivationError
from symirt.time_limit import in_worker, time_limit

SECONDS = 10  # for each case
DOMAINS = {
    "theta": "real",
    "eta": "real",
    "delta": "real",
    "alpha": "positive",
    "beta": "positive",
    "guess": "proportion",
}
SYMBOLS = {name: getattr(words, domain)(name) for name, domain in DOMAINS.items()}
Z = "(alpha*(theta - delta))"


@dataclass(frozen=True)
class Result:
    kind: str
    outcome: str
    text: str
    fault: str = ""


def in_symbols(text, **names):
    def slope(function):
        return function(words.theta).diff(words.theta)

    known = vars(words) | SYMBOLS | {"slope": slope}
    return eval(text, known | names)


def in_numbers(text, point):
    """Every literal is read exactly, and `slope` differentiates numerically."""
    functions = {
        "exp": mp.exp,
        "log": mp.log,
        "sqrt": mp.sqrt,
        "Abs": abs,
        "logistic": lambda u: 1 / (1 + mp.exp(-u)),
        "logit": lambda p: mp.log(p / (1 - p)),
        "slope": lambda function: mp.diff(function, point["theta"]),
        "mpf": mp.mpf,
        "Law": partial(DirectLaw, point),
    }
    return eval(re.sub(r"(?<![\w.])\d+(\.\d+)?(e-\d+)?", r"mpf('\g<0>')", text), functions | point)


def random_point(rng, top=None):
    draw = {
        "real": lambda: rng.uniform(-2, 2),
        "positive": lambda: rng.uniform(0.3, 2),
        "proportion": lambda: rng.uniform(0, 0.9),
    }
    point = {name: mp.mpf(draw[domain]()) for name, domain in DOMAINS.items()}
    top = top or rng.randint(1, 5)
    answers = {name: mp.mpf(rng.randint(0, top)) for name in ("category", "previous")}
    return point | answers | {"highest": top} | {f"beta({k})": rng.gauss(0, 1) for k in range(9)}


# Claims about expressions


def real_term(rng, depth):
    if depth == 0:
        return rng.choice(["theta", Z, "(theta - delta)", "(1.7*theta)", "(theta + 0.5)", "eta"])
    u, k, p = (term(rng, depth - 1) for term in (real_term, positive_term, unit_term))
    return rng.choice([f"log({k})", f"({u}*{k})", f"({u} - {p})", f"logit({p})", f"({u}/{k})", u])


def positive_term(rng, depth):
    if depth == 0:
        return rng.choice(["alpha", "beta", "(1 - guess)", "0.3", "exp(theta)"])
    u, k = real_term(rng, depth - 1), positive_term(rng, depth - 1)
    forms = ["exp({u})", "({k} + {u}**2)", "({k}**beta)", "sqrt({k})", "log(1 + {k})"]
    return rng.choice([*forms, "({u} + sqrt(1 + {u}**2))"]).format(u=u, k=k)


def unit_term(rng, depth):
    """Strictly between 0 and 1."""
    if depth == 0:
        return f"logistic({real_term(rng, 0)})"
    u, k, p = (term(rng, depth - 1) for term in (real_term, positive_term, unit_term))
    forms = ["logistic({u})", "(1 - {p})", "({p}**{k})", "(guess + (1 - guess)*{p})", "exp(-{k})"]
    forms += ["({k}/(1 + {k}))", "(0.5 + {u}/(2*sqrt(2 + {u}**2)))", "({p}*logistic({u}))"]
    return rng.choice(forms).format(u=u, k=k, p=p)


# A left side, a right side that equals it, and one that does not.
IDENTITIES = [
    ("logistic(-{u})", "1 - logistic({u})", "1 - logistic(-{u})"),
    ("log(1 + exp({u}))", "{u} + log(1 + exp(-{u}))", "{u} - log(1 + exp(-{u}))"),
    ("logit(logistic({u}))", "{u}", "{u}*(1 + 1e-11)"),
    ("log({k}*{p})", "log({k}) + log({p})", "log({k})*log({p})"),
    ("{k}**{u}", "exp({u}*log({k}))", "exp({u}*log({k})) + exp(-60)"),
    ("sqrt({u}**2)", "Abs({u})", "{u}"),
    ("log({u}**2 + {k})", "2*log(sqrt({u}**2 + {k}))", "2*log(Abs({u}) + sqrt({k}))"),
    ("exp({u} + 0.1)*exp(0.2)", "exp({u} + 0.3)", "exp({u} + 0.30000000001)"),
    ("slope(lambda theta: log({k}))*{k}", "slope(lambda theta: {k})", "{k}"),
    ("1/(1 - {p})", "1 + {p}/(1 - {p})", "1 + {p} + {p}**2"),
]
# An expression that is positive, and one that is not always.
SIGNS = [
    ("{p}", "{p} - 0.4"),
    ("1 - {p}", "1 - 1.5*{p}"),
    ("{k}", "{k} - {p}"),
    ("{p} - {p}**2", "{p} - {p}**beta"),
    ("log(1 + {k})", "log({k})"),
    ("sqrt({u}**2 + {k}) - {u}", "sqrt({u}**2 + {k}) - 2*{u}"),
    ("1 + {u}**2 - {u}", "1 + {u}**2 - 3*{u}"),
    ("exp({k}) - 1", "exp({u}) - 1"),
    ("log(2 + {k}) - log(1 + {k})", "log(2 + {k}) - log(1 + 2*{k})"),
]


def expression_case(rng):
    depth = rng.choice([0, 1, 1, 2])
    parts = {"u": real_term(rng, depth), "k": positive_term(rng, depth), "p": unit_term(rng, depth)}
    if rng.random() < 0.5:
        left, *rights = rng.choice(IDENTITIES)
        sides = [left, rng.choice(rights)]
    else:
        sides = [rng.choice(rng.choice(SIGNS))]
    with mp.workdps(150):
        return judged("claims", [side.format(**parts) for side in sides], rng, mp.mpf("1e-100"))


def judged(kind, sides, rng, tolerance, top=None, points=12):
    """Check `Equal` of two sides, or `Positive` of one. Within the tolerance, numbers are equal."""
    fact = words.Equal if len(sides) == 2 else words.Positive
    text = f"{fact.__name__}({', '.join(sides)})"

    def build():
        return fact(*(in_symbols(side, Law=symbolic_law) for side in sides))

    def holds(point):
        """None if rounding leaves it open."""
        with suppress(ZeroDivisionError, OverflowError):
            left, right = [*(in_numbers(side, point) for side in sides), 0][:2]
            is_near = abs(left - right) <= tolerance * (1 + abs(left))
            if mp.isfinite(left - right):
                return is_near if len(sides) == 2 else None if is_near else left > 0
        return None

    outcome, fault = words.check(words.claim(build), SECONDS), ""
    is_false = any(holds(random_point(rng, top)) is False for _ in range(points))
    if outcome.verdict == "proved" and is_false:
        fault = "a false claim was proved"
    elif outcome.verdict == "refuted":
        shown = {k: Fraction(v) for k, v in re.findall(r"([\w()]+) = ([-\d/]+)", outcome.detail)}
        shown["category"] = shown.pop("x", 0)
        start = random_point(rng, top or int(shown.get("highest", 4))) | {"previous": 0}
        point = start | {k: mp.mpf(v.numerator) / v.denominator for k, v in shown.items()}
        is_inside = max(point["category"], point["previous"]) <= point["highest"]
        if holds(point) or not (is_inside and point["guess"] < 1):
            fault = f"the counterexample is none ({outcome.detail})"
    elif re.search(r"\w+Error", outcome.detail):
        fault = outcome.detail
    truth = "false" if is_false or outcome.verdict == "refuted" else "true"
    return Result(kind, f"{truth}, {outcome.verdict}", text, fault)


# Maximum-entropy laws


def symbolic_law(count, weights, counts, theta):
    """`count` is 0 for any number of categories, and None for the interval."""
    support = words.UNIT_INTERVAL if count is None else words.categories(count or None)
    return _SymbolicLaw(words.MaxEnt(support, dict(weights(support.variable, theta)), counts))


@dataclass
class _SymbolicLaw:
    """A law whose statistics are given as functions, like those of `DirectLaw`."""

    law: words.MaxEnt

    def probability(self, x):
        return self.law.probability(x)

    def mean(self, statistic):
        return self.law.mean(statistic(self.law.variable))

    def variance(self, statistic):
        return self.law.variance(statistic(self.law.variable))

    def information(self):
        return self.law.information(words.theta)


class DirectLaw:
    """The same law by direct summation or quadrature. `weights` gives the exponent's terms."""

    def __init__(self, point, count, weights, counts, theta):
        self.point, self.count, self.weights, self.counts = point, count, weights, counts
        self.theta = theta

    def weight(self, x):
        intercept = self.point[f"beta({int(x)})"] if self.counts else 0
        return mp.exp(sum(f * w for f, w in self.weights(x, self.theta)) + intercept)

    def total(self, function):
        if self.count is None:
            return mp.quad(function, [0, 1])
        return sum(function(mp.mpf(k)) for k in range(int(self.point["highest"]) + 1))

    @cached_property
    def partition(self):
        return self.total(self.weight)

    def probability(self, x):
        return self.weight(x) / self.partition

    def mean(self, statistic):
        return self.total(lambda x: statistic(x) * self.probability(x))

    def variance(self, statistic):
        centre = self.mean(statistic)
        return self.mean(lambda x: (statistic(x) - centre) ** 2)

    def information(self):
        """The mean square of the score, by a central difference of the log probability."""
        step = mp.mpf(10) ** (-mp.mp.dps // 3)
        below, above = (
            DirectLaw(self.point, self.count, self.weights, self.counts, self.theta + shift)
            for shift in (-step, step)
        )
        return self.mean(
            lambda x: (mp.log(above.probability(x) / below.probability(x)) / (2 * step)) ** 2
        )


def law_case(rng):
    count = rng.choice([None, 0, 0, 2, 3, 3, 4])
    if count is None:
        weights = ["alpha", "exp(theta)", "beta*exp(-theta)", "logistic(theta)", "1.5"]
        statistics, answer = ["log(x)", "log(1 - x)"], rng.choice(["0.25", "logistic(eta)"])
    else:
        weights = ["theta", "alpha*theta", "eta", "-alpha", "exp(theta)", "0.5*theta"]
        others = ["Abs(x - previous)", "(x - highest/2)**2", "(x - theta + delta)**2", "x**2"]
        statistics, answer = ["x", rng.choice(others)], rng.choice(["category", "previous", "1"])
    terms = [(f, rng.choice(weights)) for f in rng.sample(statistics, rng.randint(1, 2))]
    pairs = ", ".join(f"({f}, {weight})" for f, weight in terms)
    counts = count is not None and rng.random() < 0.5
    law = f"Law({count}, lambda x, theta: [{pairs}], {counts}, theta)"
    score = " + ".join(f"slope(lambda theta: ({f})*({weight}))" for f, weight in terms)
    f = rng.choice(["x", *statistics])
    mean, square = f"{law}.mean(lambda x: {f})", f"{law}.mean(lambda x: ({f})**2)"
    p, information = f"{law}.probability({answer})", f"{law}.information()"
    centre = f"{law}.mean(lambda x: x)"
    moving = f"{law}.mean(lambda x: x*({score})) - {centre}*{law}.mean(lambda x: {score})"
    sides = rng.choice(
        [
            [f"{law}.variance(lambda x: {f})", f"{square} - {mean}**2"],
            [f"{law}.variance(lambda x: {f})", square],
            [f"slope(lambda theta: {centre})", moving],
            [information, f"{law}.variance(lambda x: {score})"],
            [information, f"{law}.variance(lambda x: x)"],
            [information, "0"],
            [f"{law}.mean(lambda x: 2*x + 1)", f"2*{centre} + 1"],
            [p, f"1 - {p}"],
            [p],
            [f"1 - {p}"],
            [f"{centre} - 0.5"],
        ]
    )
    top = count - 1 if count else None
    with mp.workdps(24 if count is None else 60):
        tolerance = mp.mpf("1e-12" if count is None else "1e-30")
        result = judged("laws", sides, rng, tolerance, top, points=2 if count is None else 6)
        point = random_point(rng, top)
        if fault := _value_fault(sides[0], point, tolerance):
            return Result(result.kind, result.outcome, result.text, fault)
    return result


def _value_fault(text, point, tolerance):
    """A true identity can hold between two wrong sides, so one side's own value is checked too."""
    answers = {getattr(words, k): int(point[k]) for k in ("category", "previous", "highest")}
    values = {symbol: sp.Float(point[name], mp.mp.dps) for name, symbol in SYMBOLS.items()}
    values |= {words.intercept(k): sp.Rational(point[f"beta({k})"]) for k in range(9)}
    found = in_symbols(text, Law=symbolic_law).subs(answers).doit().xreplace(values).n(mp.mp.dps)
    expected = in_numbers(text, point)
    is_right = abs(mp.mpf(found) - expected) <= tolerance * (1 + abs(expected))
    return "" if is_right else f"its value is {found}, and not {expected}"


# Systems

# The slope of x, and values to start from, some of them equilibria or outside 0-1.
GROWTH = {
    "x*(1 - x)": ["0.5", "0.25", "guess", "logistic(eta)", "0", "1", "2", "-0.5"],
    "x*(1 - x**2)": ["0.5", "-0.5", "1"],
    "(1 - x)": ["0", "guess", "2", "1"],
    "x": ["1", "eta", "-2", "0"],
    "-x*log(x)": ["0.5", "exp(-1)", "2"],
    "-(1 - x)*log(1 - x)": ["0.5", "1 - exp(-1)", "-1"],
    "(x - guess)*(1 - x)": ["(1 + guess)/2", "guess"],
    "x*(1 - x**beta)": ["0.5", "2**(-1/beta)"],
    "(1 - x**2)": ["0", "0.5", "-0.5"],
    "(exp(theta) - x)": ["0", "1"],
    "-x**2": ["1", "-1", "0.5"],
    "1/x": ["2", "-2"],
}
RATES = ["alpha", "alpha", "0.5", "-alpha", "alpha*exp(theta)", "logistic(theta)"]
DRIVEN = ["beta*x*(1 - y)", "beta*x", "beta*x*y*(1 - y)", "(beta - x)*y", "x - y"]


def system_case(rng):
    growth = rng.choice(list(GROWTH))
    slopes = {"x": f"{rng.choice(RATES)}*{growth}"}
    where = rng.choice(["0", "0", "delta", "delta", "0.5", "-oo"])
    values = [("x", where, rng.choice(GROWTH[growth]))]
    if rng.random() < 0.3:
        slopes["y"] = rng.choice(DRIVEN)
        values.append(("y", where, rng.choice(["0.5", "guess"])))
    if rng.random() < 0.15:  # a second value, which seldom agrees with the first
        values.append(("x", rng.choice(["1", "oo"]), rng.choice(["1", "0.75"])))
    order = 2 if rng.random() < 0.05 else 1
    text = f"order {order}: {slopes} through {values}"
    point = {name: float(value) for name, value in random_point(rng).items()}
    try:
        fault = in_worker(partial(_system_fault, slopes, values, order, point))
    except DerivationError:
        return Result("systems", "refused", text)
    except RuntimeError as error:
        return Result("systems", "traceback", text, str(error).splitlines()[-1])
    return Result("systems", "solved", text, fault)


def _system_fault(slopes, values, order, point):
    unknowns = {name: words.process(name) for name in slopes}
    now = {name: unknown(words.theta) for name, unknown in unknowns.items()}
    equations = [
        words.Eq(now[name].diff(words.theta, order), in_symbols(text, **now))
        for name, text in slopes.items()
    ]
    start = {unknowns[name](in_symbols(at)): in_symbols(value) for name, at, value in values}
    with time_limit(SECONDS, "solving"):
        solution = words.System(*equations).solve(start)
    if order != 1:
        return "an equation of second order was solved as one of first order"
    forms = sp.lambdify(
        list(SYMBOLS.values()), list(map(solution.get, unknowns.values())), "mpmath"
    )

    def closed(theta):
        with mp.workdps(60):
            found = forms(*(mp.mpf(theta if name == "theta" else point[name]) for name in SYMBOLS))
        return np.array([complex(value) for value in found])

    def place(at):
        # e^(−0.3·400) is as good as 0. A rate that grows as e^θ gets as far by θ = 6.
        is_quick = at == "oo" and "alpha*exp(theta)" in slopes["x"]
        return float(in_numbers(at.replace("oo", "6" if is_quick else "400"), point))

    for name, at, value in values:
        found = closed(place(at))[list(slopes).index(name)]
        # A power of θ nears its limit slowly.
        if not abs(found - in_numbers(value, point)) <= (0.05 if "oo" in at else 1e-12):
            return f"{name}({at}) is {found}"

    def derivatives(theta, state):
        at = point | {"theta": theta} | dict(zip(slopes, map(mp.mpf, state), strict=True))
        return [float(in_numbers(text, at)) for text in slopes.values()]

    # Short spans, since some solutions reach a pole.
    origin = -3.0 if "oo" in values[0][1] else place(values[0][1])
    for end in (origin - 0.1, origin + 0.1):
        path = solve_ivp(
            derivatives, (origin, end), closed(origin).real, "DOP853", rtol=1e-12, atol=1e-13
        )
        if path.success and not np.allclose(closed(end), path.y[:, -1], rtol=1e-9, atol=1e-10):
            return f"at {end} it is {closed(end)}, and SciPy finds {path.y[:, -1]}"
    return ""


KINDS = (expression_case, law_case, system_case)


def run_case(number, seed=0):
    return KINDS[number % len(KINDS)](random.Random(f"{seed} {number}"))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cases", type=int, default=600)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", default="fault", help="also print outcomes that have this word")
    arguments = parser.parse_args()
    counts, faults = Counter(), 0
    for number in range(arguments.cases):
        result = run_case(number, arguments.seed)
        counts[result.kind, result.outcome] += 1
        faults += bool(result.fault)
        if result.fault or arguments.show in result.outcome:
            print(number, result, flush=True)
    for (kind, outcome), count in sorted(counts.items()):
        print(f"{kind:<9}{outcome:<18}{count:>5}")
    print(f"{faults} wrong outcomes in {arguments.cases} cases")
    return bool(faults)


if __name__ == "__main__":
    raise SystemExit(main())
