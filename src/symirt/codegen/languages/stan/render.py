"""Fill the templates of a Stan functions file, and of a program that includes it."""

import re
from collections import defaultdict
from pathlib import Path

from symirt.priors import VAGUE_SLOPE, vague_sd
from symirt.symbolic.symbols import Expr, domain, previous

from ...families import Family
from ...families.base import response
from ...functions import Function
from ...module import Module
from ...templating import templates
from .. import standalone
from .printer import LIBRARY, Printer

FUNCTIONS = ("icc", "probabilities", "log_likelihood")
CONSTRAINTS = {
    "first": (1, "append_row(0, FREE)"),
    "sum": (1, "append_row(FREE, -sum(FREE))"),
    "ends": (2, "append_row(0, append_row(FREE, 0))"),
}
BELOW_A_STEP = {"cumulative": "log_sum_exp(logs[1:k])", "sequential": "logs[k]"}
TEMPLATES = templates(Path(__file__).parent)
TEMPLATES.filters.update(comment=standalone.comment)


def render(module: Module) -> dict[str, str]:
    family, name = module.family, module.model.name
    functions = [_printed(family, function) for function in standalone.chosen(module, FUNCTIONS)]
    prefix = Printer(family, []).prefix
    primitives = LIBRARY.needed_by(re.sub(rf"\b{prefix}", "", "\n".join(functions)))
    calls = re.compile(rf"\b(?=({'|'.join(LIBRARY.blocks)})\()")
    return {
        f"{name}.stanfunctions": TEMPLATES.get_template("model.stanfunctions.jinja").render(
            module=module,
            introduction=standalone.introduction(module),
            blocks=[
                *(f"{calls.sub(prefix, block)}\n" for block in primitives.values()),
                *functions,
            ],
        ),
        f"{name}.stan": _program(module),
    }


def _name(printer: Printer, function: str) -> str:
    law = "lpmf" if printer.type_of(response) == "int" else "lpdf"
    return printer.prefix + {"log_likelihood": law, "draw": "rng"}.get(function, function)


def _printed(family: Family, function: Function) -> str:
    printer = Printer(family, function.arguments)
    conditions = defaultdict(list)
    for condition in standalone.conditions(family, function):
        if condition.comparison != "==":  # its type makes a category whole
            conditions[printer.names[condition.left]].append(printer.condition(condition))
    signature = [f"{printer.type_of(s)} {printer.names[s]}" for s in function.arguments]
    return TEMPLATES.get_template("function.stan.jinja").render(
        name=_name(printer, function.name),
        doc=function.doc.replace(", on a new last axis", ""),
        signature=signature,
        conditions=conditions,
        lines=printer.lines(function.body),
        returns=printer.type_of(function.body.result),
    )


def _vector(module: Module, vector: Expr, name: str) -> dict[str, object]:
    """How the program makes a vector from its free entries, as the engine does."""
    family, constraint = module.family, module.properties.constraints[vector]
    options, step = family.runtime_options(), None
    if family.lowest_entry and vector == module.model.vectors[-1]:
        constraint = constraint or "first"
        step = f"log_sum_exp(logs[(k + 1):K]) - {BELOW_A_STEP[str(options['law'])]}"
        step = step if options["sign"] == 1 else f"-({step})"
    n_fixed, whole = CONSTRAINTS[constraint] if constraint else (family.lowest_entry, "FREE")
    is_shared = vector in module.model.shared
    return {"name": name, "is_shared": is_shared, "n_fixed": n_fixed, "whole": whole, "step": step}


def _program(module: Module) -> str:
    model, family, traits = module.model, module.family, module.properties.traits
    arguments = family.arguments("log_likelihood")
    printer = Printer(family, arguments)

    def indexed(symbol: Expr) -> str:
        if symbol in (response, previous):
            return f"{printer.names[symbol]}[n]"
        is_shared = symbol in [family.vectors.get(each, each) for each in model.shared]
        index = "[person[n]]" if symbol in model.traits else "" if is_shared else "[item[n]]"
        return printer.names[symbol] + index

    def prior(parameter: Expr) -> tuple[float, ...]:
        vague = 0, vague_sd(parameter.name, domain(parameter), traits)
        return tuple(map(float, model.priors.get(parameter, vague)))

    return TEMPLATES.get_template("program.stan.jinja").render(
        module=module,
        model=model,
        traits=traits,
        is_count=standalone.is_count(family),
        is_discrete=printer.type_of(response) == "int",
        options=[printer.names[option] for option in family.options],
        parameters=[
            (printer.names[p], domain(p), p in model.shared, prior(p)) for p in model.parameters
        ],
        family=family,
        vectors=[
            _vector(module, vector, printer.names[own]) for vector, own in family.vectors.items()
        ],
        vague_slope=VAGUE_SLOPE,
        law=_name(printer, "log_likelihood"),
        arguments=list(map(indexed, arguments)),
    )
