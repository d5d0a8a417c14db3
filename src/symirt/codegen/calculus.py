"""Proofs about a formula's derivatives: which way it runs, and what can stand in for a trait.

Each exponential, logarithm and power is held as a symbol of its own, which leaves a ratio of
polynomials. Whatever is true for any values of those symbols is true of the formula.
"""

import random
from collections.abc import Callable, Mapping, Sequence

import sympy as sp
from sympy.polys.matrices import DomainMatrix

from symirt.symbolic.primitives import asinh, defined, logistic
from symirt.symbolic.prover import is_positive
from symirt.symbolic.symbols import Expr, normal_cdf, off_the_edges

RISING = (sp.exp, sp.log, normal_cdf, asinh, logistic)


class Held:
    """Expressions and their derivatives, as rational functions of symbols and held parts."""

    def __init__(self) -> None:
        self.symbols: dict[Expr, Expr] = {}

    def value(self, e: Expr) -> Expr:
        if e.is_Symbol or e.is_Rational:
            return e
        if e.is_Add or e.is_Mul:
            return e.func(*map(self.value, e.args))
        if e.is_Pow and e.exp.is_Rational:
            whole, rest = divmod(e.exp, 1)
            return self.value(e.base) ** whole * (self._symbol(e.base**rest) if rest else 1)
        return self._symbol(e)

    def _symbol(self, part: Expr) -> Expr:
        return self.symbols.setdefault(part, sp.Symbol(f"held[{len(self.symbols)}]"))

    def slope(
        self, e: Expr, velocities: Mapping[Expr, Expr], reduced: Callable[[Expr], Expr] = sp.S
    ) -> Expr:
        """Σ velocity · ∂e/∂symbol. Each inner derivative is passed through `reduced`."""
        if e.is_Symbol or not e.has(*velocities):
            return sp.S(velocities.get(e, 0))
        inner = [self.slope(argument, velocities, reduced) for argument in e.args]
        if e.is_Add:
            return sp.Add(*inner)
        if e.is_Mul:
            partials = [self.value(e) / self.value(factor) for factor in e.args]
        elif e.is_Pow:
            by_base = self.value(e.exp) / self.value(e.base)
            partials = [self.value(e) * by for by in (by_base, self.value(sp.log(e.base)))]
        else:
            partials = [self.value(e.fdiff(k + 1)) for k in range(len(inner))]
        inner = inner if e.is_Mul else list(map(reduced, inner))
        return sp.Add(*(partial * slope for partial, slope in zip(partials, inner, strict=True)))

    def restored(self, e: Expr) -> Expr:
        return e.xreplace({symbol: part for part, symbol in self.symbols.items()})


def compensation(
    formulas: Sequence[Expr],
    move: Mapping[Expr, Expr],
    parameters: Sequence[Expr],
    traits: Sequence[Expr],
) -> dict[Expr, Expr]:
    """The velocities of parameters that change the formulas just as a move does; {} if none do.

    They solve Σ cₖ·∂f/∂parameterₖ = Σ move·∂f/∂symbol for every formula f and at all traits, with
    each cₖ a function of the parameters alone. Earlier parameters are preferred. The equations at
    a few exact points give a candidate, which is then proved.
    """
    held = Held()
    directions = [*({parameter: 1} for parameter in parameters), move]
    equations = sp.Matrix([[held.slope(f, d) for d in directions] for f in formulas])
    varying = [*traits, *(symbol for part, symbol in held.symbols.items() if part.has(*traits))]
    rng = random.Random(0)

    def anywhere(symbols: Sequence[Expr]) -> dict[Expr, Expr]:
        return {symbol: sp.Integer(rng.randrange(2, 10**4)) for symbol in symbols}

    # An item with random parameters shows which of them are needed, and which equations.
    points = [anywhere(varying) for _ in range(len(directions) + 1)]
    item = anywhere(sorted(equations.free_symbols - {*varying}, key=sp.default_sort_key))
    numbers = sp.Matrix.vstack(*(equations.xreplace(point | item) for point in points))
    solved, pivots = _row_reduced(numbers)
    needed = [column for row, column in enumerate(pivots) if solved[row, -1] != 0]
    if not needed or len(parameters) in pivots:
        return {}
    rows = [divmod(row, len(formulas)) for row in _row_reduced(numbers[:, needed].T)[1]]
    system = [equations[f, [*needed, len(parameters)]].xreplace(points[at]) for at, f in rows]
    found = _row_reduced(sp.Matrix.vstack(*system))[0][:, -1]
    velocities = {parameters[column]: c for column, c in zip(needed, found, strict=True)}
    both = velocities | {symbol: -speed for symbol, speed in move.items()}
    if any(sp.cancel(held.slope(formula, both, sp.cancel)) != 0 for formula in formulas):
        return {}
    return {parameter: held.restored(c) for parameter, c in velocities.items()}


def _row_reduced(matrix: sp.Matrix) -> tuple[sp.Matrix, tuple[int, ...]]:
    reduced, pivots = DomainMatrix.from_Matrix(matrix, field=True).rref()
    return reduced.to_Matrix(), pivots


def direction(e: Expr, trait: Expr) -> Expr:
    """An expression free of the trait that has the sign of ∂e/∂trait everywhere, or None."""
    if e == trait or not e.has(trait):
        return sp.Integer(e == trait)
    found = _from_parts(e, trait)
    return _from_derivative(e, trait) if found is None else found


def in_rising_parts(e: Expr) -> Expr:
    """The same expression, spelled so that `direction` can follow it part by part."""

    def with_logistic(product: Expr) -> Expr:
        for growth in product.args:
            if isinstance(growth, sp.exp) and 1 / (1 + growth) in product.args:
                product = product * (1 + growth) / growth * logistic(growth.args[0])
        return product

    return defined(e, keep=(asinh,)).replace(lambda part: part.is_Mul, with_logistic)


def common_direction(parts: Sequence[Expr], trait: Expr) -> Expr:
    """The `direction` that all the parts share, or None."""
    signs = [direction(part, trait) for part in parts]
    if None in signs:
        return None
    first, *others = [sign for sign in signs if sign != 0] or [sp.S.Zero]
    return first if all(is_above_zero(other / first) for other in others) else None


def is_above_zero(e: Expr) -> bool:
    """Proved, for parameters off the edges of their domains."""
    return is_positive(off_the_edges(e))


def _from_parts(e: Expr, trait: Expr) -> Expr:
    """Sums, positive products, powers and rising functions keep the direction of their parts."""
    factor, parts = sp.S.One, list(e.args)
    if e.is_Mul:
        factor, rest = e.as_independent(trait)
        parts = list(sp.Mul.make_args(rest))
        if len(parts) > 1 and not all(map(is_above_zero, parts)):
            return None
    elif e.is_Pow:
        if (e.base.has(trait) and e.exp.has(trait)) or not is_above_zero(e.base):
            return None
        factor = sp.log(e.base) if e.exp.has(trait) else e.exp
    elif not (e.is_Add or isinstance(e, RISING)):
        return None
    shared = common_direction(parts, trait)
    return None if shared is None else factor * shared


def _from_derivative(e: Expr, trait: Expr) -> Expr:
    held, sign = Held(), sp.S.One
    for factor in map(held.restored, sp.Mul.make_args(sp.factor(held.slope(e, {trait: 1})))):
        if not factor.has(trait):
            sign *= factor
        elif not (factor.is_nonnegative or is_above_zero(factor)):
            if not is_above_zero(-factor):
                return None
            sign = -sign
    return sign
