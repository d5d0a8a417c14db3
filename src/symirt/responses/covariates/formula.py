"""A formula of covariates, turned into data.

formulaic expands the formula into terms. What it would hand to `eval`, such as `log(income)`, is
kept here as nested lists, so that neither a formula nor a saved fit ever runs code.
"""

import ast
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.names import as_list
from symirt.runtime.types import Array

type Expression = Any
"""A column's name, a number, or a list of an operation's name and its arguments."""

_OPERATORS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.Pow: "power",
    ast.USub: "negative",
    ast.UAdd: "positive",
    ast.Lt: "less",
    ast.LtE: "less_equal",
    ast.Gt: "greater",
    ast.GtE: "greater_equal",
    ast.Eq: "equal",
    ast.NotEq: "not_equal",
}
_FUNCTIONS = ("log", "log2", "log10", "log1p", "exp", "sqrt", "abs")
_UFUNCS = {name: getattr(np, name) for name in (*_OPERATORS.values(), *_FUNCTIONS)}
_LEARNED = ("center", "scale")


class Variable(NamedTuple):
    name: str
    """As it was typed."""
    expression: Expression
    is_factor: bool = False
    """Whether `C` asks for that. A column of words is a factor anyway."""
    reference: str | None = None


type Term = tuple[Variable, ...]


def parse(covariates: Any) -> list[Term]:
    """The terms of a formula or of a list of columns, lowest order first, with no intercept."""
    if not (isinstance(covariates, str) and covariates.strip()):
        names = dict.fromkeys(map(str, as_list(covariates)))
        return [(Variable(name, name),) for name in names if name.strip()]
    from formulaic import Formula, SimpleFormula
    from formulaic.errors import FormulaicError

    try:
        formula = Formula(covariates)
    except (FormulaicError, SyntaxError) as error:
        reason = str(error).splitlines()[0]
        raise InputError(
            f'{keyword("covariates", covariates)} is not a formula such as "age + wave * arm". '
            f"Put a name that holds spaces or signs in `backticks`. {reason}"
        ) from error
    if not isinstance(formula, SimpleFormula):
        raise InputError(
            f"{keyword('covariates')} takes only the right side of a formula, such as "
            '"age + wave * arm". The trait is the outcome.'
        )
    if all(term.degree for term in formula):
        raise InputError(
            f"{keyword('covariates')} always has an intercept; leave out the 0 or the -1."
        )
    return [
        tuple(_variable(f.expr, f.eval_method.value == "lookup") for f in term.factors)
        for term in formula
        if term.degree
    ]


def _variable(text: str, is_column: bool) -> Variable:
    if is_column:
        return Variable(text, text)
    quoted = {f"_quoted_{at}": name for at, name in enumerate(re.findall("`([^`]*)`", text))}
    stand_ins = iter(quoted)

    def expression(node: ast.AST) -> Expression:
        match node:
            case ast.Name(name):
                return quoted.get(name, name)
            case ast.Constant(int() | float() as number):
                return float(number)
            case ast.BinOp(a, sign, b) | ast.Compare(a, [sign], [b]) if type(sign) in _OPERATORS:
                return [_OPERATORS[type(sign)], expression(a), expression(b)]
            case ast.UnaryOp(sign, a) if type(sign) in _OPERATORS:
                return [_OPERATORS[type(sign)], expression(a)]
            case ast.Call(ast.Name("I"), [a], []):
                return expression(a)
            case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("np"), name), [a], []) if (
                name in _FUNCTIONS + _LEARNED
            ):
                return [name, expression(a)]
        raise InputError(
            f"{keyword('covariates')} cannot compute {text}. It knows arithmetic and comparisons "
            f"of numbers inside I(), C(), and {', '.join(_FUNCTIONS + _LEARNED)}. For anything "
            "else, add a column to the table."
        )

    tree = ast.parse(re.sub("`[^`]*`", lambda _: next(stand_ins), text), mode="eval").body
    match tree:
        case ast.Call(ast.Name("C"), [inner], []):
            return Variable(text, expression(inner), True)
        case ast.Call(
            ast.Name("C"),
            [
                inner,
                ast.Call(
                    ast.Name("Treatment") | ast.Attribute(_, "treatment"),
                    [ast.Constant(level)],
                    [],
                )
                | ast.Call(
                    ast.Name("Treatment") | ast.Attribute(_, "treatment"),
                    [],
                    [ast.keyword(_, ast.Constant(level))],
                ),
            ],
            [],
        ):
            name = f"C({quoted.get(ast.unparse(inner), ast.unparse(inner))})"
            return Variable(name, expression(inner), True, str(level))
    return Variable(text, expression(tree))


def columns_of(terms: list[Term]) -> list[str]:
    used = (name for term in terms for each in term for name in _columns_in(each.expression))
    return list(dict.fromkeys(used))


def _columns_in(expression: Expression) -> Iterator[str]:
    if isinstance(expression, str):
        yield expression
    elif isinstance(expression, list):
        for argument in expression[1:]:
            yield from _columns_in(argument)


@np.errstate(all="ignore")
def evaluate(expression: Expression, numbers: Callable[[str], Array]) -> Array:
    """`numbers` gives a column by its name. Where one is NaN, so is the result."""
    if isinstance(expression, str):
        return numbers(expression)
    if not isinstance(expression, list):
        return np.asarray(expression, float)
    arguments = [evaluate(argument, numbers) for argument in expression[1:]]
    return np.where(np.isnan(sum(arguments)), np.nan, _UFUNCS[expression[0]](*arguments))


def frozen(expression: Expression, numbers: Callable[[str], Array]) -> Expression:
    """With this data's mean and SD written into `center` and `scale`, for new data to use."""
    if not isinstance(expression, list):
        return expression
    name, *arguments = expression[0], *(frozen(each, numbers) for each in expression[1:])
    if name not in _LEARNED:
        return [name, *arguments]
    values = evaluate(arguments[0], numbers)
    centred = ["subtract", arguments[0], float(values.mean())]
    return centred if name == "center" else ["divide", centred, float(values.std(ddof=1)) or 1.0]
