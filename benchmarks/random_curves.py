"""Random models from the documented vocabulary: is their generated code right?

Each formula is written once, over a namespace of functions, and run twice: in symirt's words to
define the model, and in mpmath, with no numerical care but 400 digits, to check it. The check is
at fresh points, with traits within ±8 and parameters up to 4.

An error is relative. That of `icc`, `variance`, `probabilities` and `shapes` is to each entry. That
of the others, which cross zero, is to their largest entry, or to 0.001 if that is larger. Where a
probability is below 1e-250, or a shape outside 1e-100 to 1e100, a result need only not be NaN.
"""

import random
import sys
import time
from collections import Counter
from dataclasses import dataclass
from itertools import combinations_with_replacement
from types import SimpleNamespace

import mpmath as mp
import numpy as np
import sympy as sp

from benchmarks import console
from symirt import symbolic
from symirt.codegen.driver import compile_model
from symirt.errors import DerivationError
from symirt.modules import run_generated

TOLERANCE = 1e-9
DIGITS, STEP = 400, mp.mpf(10) ** -40
POINTS = 10
SYMBOLIC = SimpleNamespace(
    **{name: getattr(symbolic, name) for name in ("exp", "log", "sqrt", "logistic", "normal_cdf")},
    **{name: getattr(sp, name) for name in ("sinh", "cosh", "tanh", "asinh")},
)


def _exp(u):
    if abs(u) > 1e6:
        raise OverflowError
    return mp.exp(u)


EXACT = SimpleNamespace(
    exp=_exp,
    logistic=lambda u: 1 / (1 + _exp(-u)),
    normal_cdf=lambda u: mp.ncdf(u) if abs(u) < 100 else mp.mpf(u > 0),
    **{name: getattr(mp, name) for name in ("log", "sqrt", "sinh", "cosh", "tanh", "asinh")},
)

# A name that begins with r, p or c is a new real, positive or proportion parameter.
PREDICTORS = [
    *["{z}"] * 8,
    "(exp({r}*{z}) - 1)/{r}",
    "asinh({z})",
    "sinh({z})",
    "{z} + {p}*{z}**3",
    "{r} - {z}**2",
    "{r} - log(cosh({z}))",
    "{z} + {p}*log(1 + exp({z}))",
    "exp({z}) - {p}*exp(-{z})",
]
CURVES = [
    *["logistic({u})"] * 3,
    "1/(1 + exp(-1.7*{u}))",
    "exp(-exp(-{u}))",
    "1 - exp(-exp({u}))",
    "normal_cdf({u})",
    "(1 + tanh({u}))/2",
    "(1 + {u}/sqrt(2 + {u}**2))/2",
    "1 - 1/(1 + log(1 + exp({u})))",
    "(1 + {p}*exp(-{u}))**(-1/{p})",
]
OF_CURVES = [
    "{y}**{p}",
    "1 - (1 - {y})**{p}",
    "1 - {y}",
    "sqrt({y})",
    "{y}**2",
    "{c} + (1 - {c})*{y}",
    "0.25 + 0.75*{y}",
    "{c}*{y}",
    "{c} + ({c2} - {c})*{y}",
    "{y}*{other}",
    "{c}*{y} + (1 - {c})*{other}",
    "{y}/({y} + {p}*(1 - {y}))",
]
SHAPES = [
    ("{p}*{y}", "{p}*(1 - {y})"),
    ("exp({r} + {u}/2)", "exp({r} - {u}/2)"),
    ("1 + {p}*{y}", "1 + {p}*(1 - {y})"),
]
DOMAINS = {"r": symbolic.real, "p": symbolic.positive, "c": symbolic.proportion}


@dataclass(frozen=True)
class Curve:
    formulas: tuple[str, ...]
    """P(X = 1), or the two shapes of a beta law."""
    names: tuple[str, ...]

    def __str__(self):
        return ", ".join(self.formulas)

    def law(self, functions, values):
        known = vars(functions) | dict(zip(["theta", *self.names], values, strict=True))
        # As a float, 1.7 is not 17/10.
        exact = {"1.7": "17/(10 + 0*theta)"} if functions is EXACT else {}
        texts = (f.replace("1.7", exact.get("1.7", "1.7")) for f in self.formulas)
        return [eval(text, {}, known) for text in texts]

    def definition(self):
        symbols = [DOMAINS[name[0]](name) for name in self.names]
        make = symbolic.binary_model if len(self.formulas) == 1 else symbolic.beta_model
        return make("random_curve", *self.law(SYMBOLIC, [symbolic.theta, *symbols]), symbols)


def draw(seed):
    rng, names = random.Random(seed), ["r0", "p1"]

    def filled(template, **parts):
        for key in ("r", "p", "c", "c2"):
            if f"{{{key}}}" in template:
                names.append(f"{key[0]}{len(names)}")
                parts[key] = names[-1]
        return template.format(**parts)

    def predictor():
        return f"({filled(rng.choice(PREDICTORS), z='(p1*(theta - r0))')})"

    def curve(depth):
        y = f"({filled(rng.choice(CURVES), u=predictor())})"
        for template in rng.sample(OF_CURVES, depth):
            other = "{other}" in template and filled(rng.choice(CURVES), u=filled("(theta - {r})"))
            y = f"({filled(template, y=y, other=f'({other})')})"
        return y

    if rng.random() < 0.85:
        return Curve((curve(rng.choice([0, 1, 1, 1, 2, 2])),), tuple(names))
    template = "\n".join(rng.choice(SHAPES))
    part = {"y": curve(rng.choice([0, 1]))} if "{y}" in template else {"u": predictor()}
    return Curve(tuple(filled(template, **part).splitlines()), tuple(names))


def jet(function, point):
    """The values, and their first and second derivatives on new first axes."""

    def at(*moves):
        return np.array(function([v + STEP * moves.count(k) for k, v in enumerate(point)]))

    value, size = at(), len(point)
    moved = [at(k) for k in range(size)]
    second = np.empty((size, size, len(value)), object)
    for a, b in combinations_with_replacement(range(size), 2):
        second[a, b] = second[b, a] = (at(a, b) - moved[a] - moved[b] + value) / STEP**2
    return value, (np.array(moved) - value) / STEP, second


def truths(curve, x, point):
    """Each function's value by name, or None where 400 digits do not resolve the law."""

    def outputs(at):
        law = curve.law(EXACT, at)
        if len(law) == 1:
            law = [law[0], 1 - law[0]]
            if min(law) < 1e-250:
                raise OverflowError
            return [*law, law[0], mp.log(law[1 - x])]
        m, n = law
        if not all(1e-100 < shape < 1e100 for shape in law):
            raise OverflowError
        log_beta = mp.loggamma(m) + mp.loggamma(n) - mp.loggamma(m + n)
        return [m, n, m / (m + n), (m - 1) * mp.log(x) + (n - 1) * mp.log(1 - x) - log_beta]

    try:
        (a, b, mean, log_likelihood), first, second = jet(outputs, [mp.mpf(v) for v in point])
    except OverflowError, ZeroDivisionError:
        return None
    da, db = first[0, :2]
    found = {"probabilities": [b, a], "variance": a * b, "information": da**2 / (a * b)}
    if len(curve.formulas) == 2:
        with mp.workdps(250):
            parts = [slope**2 * mp.psi(1, s) for slope, s in ((da, a), (db, b), (da + db, a + b))]
        variance = a * b / ((a + b) ** 2 * (a + b + 1))
        found = {"shapes": [a, b], "variance": variance, "information": np.dot(parts, [1, 1, -1])}
    return found | {
        "icc": mean,
        "icc_gradient": first[:, 2],
        "log_likelihood": log_likelihood,
        "gradient": first[:, 3],
        "hessian": second[:, :, 3],
    }


def random_item(curve, rng, largest=4.0):
    def value(kind):
        size = rng.uniform(0.02, 0.98) if kind == "c" else rng.uniform(0.2, largest)
        return size * (rng.choice([-1, 1]) if kind == "r" else 1)

    return [value(name[0]) for name in curve.names]


@mp.workdps(DIGITS)
def worst_error(curve, module, rng):
    """The error, and where it is."""
    errors = []
    for _ in range(POINTS):
        # Half of the points are moderate, since a steep curve is beyond the digits at most others.
        reach, largest = rng.choice([(8, 4), (3, 1.5)])
        point = [rng.uniform(-reach, reach), *random_item(curve, rng, largest)]
        x = rng.randrange(2) if len(curve.formulas) == 1 else rng.randrange(1, 64) / 64
        found = truths(curve, x, point)
        for name, truth in (found or {"icc": None}).items():
            arguments = [x] * (name in ("log_likelihood", "gradient", "hessian")) + point
            got = np.array(getattr(module, name)(*arguments))
            truth = got if truth is None else np.array(truth).astype(float)
            is_positive = name in ("icc", "variance", "probabilities", "shapes")
            size = np.maximum(truth, 1e-300) if is_positive else abs(truth).max(initial=1e-3)
            error = np.nan_to_num(abs(got - truth) / size, nan=np.inf).max()
            errors.append((float(error), f"{name}{tuple(arguments)}"))
    return max(errors)


@mp.workdps(DIGITS)
def is_identified(curve, rng):
    """Whether the law's derivatives by the parameters have full rank, over 40 persons."""
    item, rows = [mp.mpf(v) for v in random_item(curve, rng, 1.0)], []
    for theta in map(mp.mpf, np.linspace(-2, 2, 40)):
        try:
            value = np.array(curve.law(EXACT, [theta, *item]))
        except OverflowError:
            continue
        moves = np.eye(len(item), dtype=object) * STEP
        changes = [curve.law(EXACT, [theta, *item + move]) - value for move in moves]
        rows += np.transpose(changes).tolist()
    with mp.workdps(60):
        singular = mp.svd_r(mp.matrix(rows), compute_uv=False)
    return min(singular) > 1e-30 * max(singular)


def outcome(seed):
    """What became of one curve, its worst error, and the details."""
    curve, rng = draw(seed), random.Random(seed)
    is_valid = is_identified(curve, rng)
    try:
        module = run_generated(compile_model(curve.definition()).source)
    except DerivationError as error:
        kind = "valid, but refused" if is_valid else "not identified, and refused"
        return kind, 0.0, " ".join(str(error).split())
    error, where = worst_error(curve, module, rng)
    if not is_valid or error > TOLERANCE:
        return "wrong" if is_valid else "not identified, but accepted", error, where
    return "right", error, where


def main():
    arguments = console.parse(__doc__, count=(200, "of curves"), first=(3000, "seed"))
    counts, worst = Counter(), 0.0
    for seed in range(arguments.first, arguments.first + arguments.count):
        began = time.perf_counter()
        kind, error, details = outcome(seed)
        counts[kind] += 1
        worst = max(worst, error)
        if kind not in ("right", "not identified, and refused"):
            seconds = time.perf_counter() - began
            print(f"{seed}: {kind} ({error:.0e}, {seconds:.0f} s): {draw(seed)}")
            print(f"    {details:.300}", flush=True)
    console.header("Outcome", "Curves")
    for row in counts.most_common():
        console.row(*row)
    print(f"\nThe worst error of an accepted curve is {worst:.1e}.")
    sys.exit(counts["wrong"] + counts["not identified, but accepted"] > 0)


if __name__ == "__main__":
    main()
