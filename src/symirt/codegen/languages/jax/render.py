"""Fill the template of a JAX module."""

from pathlib import Path

import sympy as sp

from symirt.symbolic.primitives import PRIMITIVES

from ...families import Family
from ...functions import Function
from ...module import Module
from ...templating import templates
from .. import standalone
from ..python import formatted
from ..python.render import as_text
from .printer import LIBRARY, Printer

FUNCTIONS = (
    *("icc", "variance", "information", "log_likelihood", "shapes", "probabilities"),
    *("logit_normal", "process_*", "item_*"),
)
TEMPLATES = templates(Path(__file__).parent)
TEMPLATES.filters.update(text=as_text, paragraphs=standalone.paragraphs)


def render(module: Module) -> dict[str, str]:
    family = module.family
    functions = [_printed(family, function) for function in standalone.chosen(module, FUNCTIONS)]
    rules = _derivative_rules(family)
    primitives = LIBRARY.needed_by("\n".join(functions), rules)
    source = TEMPLATES.get_template("model.py.jinja").render(
        module=module,
        introduction=standalone.introduction(module),
        functions=functions,
        primitives=primitives.values(),
        rules=[rules[name] for name in primitives if name in rules],
    )
    return {f"{module.model.name}.py": formatted(source)}


def _derivative_rules(family: Family) -> dict[str, str]:
    """The proved rule of each primitive that asks for one, in place of JAX's own derivative."""
    u = sp.Symbol("u", real=True)
    printer = Printer(family, [u])
    return {
        name: f"{name}.defjvps(lambda du, _, u: du * ({printer.doprint(primitive(u).diff(u))}))"
        for primitive in PRIMITIVES
        if LIBRARY.blocks.get(name := primitive.__name__, "").startswith("@jax.custom_jvp")
    }


def _printed(family: Family, function: Function) -> str:
    printer = Printer(family, function.arguments)
    names = {symbol: printer.names[symbol] for symbol in function.arguments}
    defaults = {symbol: f"={value}" for symbol, value in family.options.items()}
    conditions = standalone.conditions(family, function)
    tested = sp.Tuple(*(side for each in conditions for side in (each.left, each.right)))
    return TEMPLATES.get_template("function.py.jinja").render(
        function=function,
        signature=[name + defaults.get(symbol, "") for symbol, name in names.items()],
        vectors=[names[symbol] for symbol in standalone.vectors(family) if symbol in names],
        tested=[name for symbol, name in names.items() if tested.has(symbol)],
        conditions=list(map(printer.condition, conditions)),
        lines=printer.lines(function.body),
    )
