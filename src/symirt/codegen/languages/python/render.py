"""Fill the template of a Python module."""

import textwrap
from dataclasses import MISSING, dataclass, fields
from pathlib import Path

from symirt.runtime import special
from symirt.runtime.model import PROTOCOL, Parameter, Trait
from symirt.symbolic.symbols import Expr, category, domain

from ...functions import Function, domains
from ...module import Module
from ...templating import printable, templates
from .printer import GLOBALS, RUNTIME_MODULES, Printer, argument_names


@dataclass(frozen=True)
class Printed:
    """A function, as the template takes it."""

    name: str
    signature: str
    domains: str
    doc: str
    lines: list[str]
    operations: int


def render_model(module: Module) -> str:
    """The module's source, ready to run. `formatted` makes it ready to read."""
    model, names = module.model, argument_names(module.family)
    priors = {p: (float(mean), float(sd)) for p, (mean, sd) in model.priors.items()}
    parameters = [
        Parameter(names[p], p.name, domain(p), priors.get(p), p in model.shared)
        for p in model.parameters
    ]
    vectors = [
        Parameter(names[own], v.name, "real", None, v in model.shared, constraint)
        for (v, own), constraint in zip(
            module.family.vectors.items(), module.properties.constraints.values(), strict=True
        )
    ]
    functions = [_printed(module, function, "") for function in module.functions]
    functions += [_printed(module, function, "_") for function in module.step_functions]
    for part, prefix in ((module, "_"), (module.adjusted, "_adjusted_")):
        if part:
            functions += [_printed(part, function, prefix) for function in part.engine_functions]
    return TEMPLATES.get_template("model.py.jinja").render(
        module=module,
        model=model,
        family=module.family,
        protocol=PROTOCOL,
        runtime_modules=RUNTIME_MODULES,
        special=sorted(name for name in GLOBALS - {"np"} if hasattr(special, name)),
        names=tuple(p.name for p in (*parameters, *vectors)),
        parameters=parameters,
        vectors=vectors,
        functions=functions,
    )


def _printed(module: Module, function: Function, prefix: str) -> Printed:
    own: dict[Expr, str] = argument_names(module.family) | {category: "category"}
    names = {symbol: own.get(symbol, symbol.name) for symbol in function.arguments}
    defaults = {symbol: f" = {value}" for symbol, value in module.family.options.items()}
    checked = domains(module.family)
    return Printed(
        name=prefix + function.name,
        signature=", ".join(f"{name}: Values{defaults.get(s, '')}" for s, name in names.items()),
        domains=", ".join(f"{names[s]}=domains.{checked[s]}" for s in names if s in checked),
        doc=function.doc,
        lines=Printer(names, module.model.parameters).lines(function.body),
        operations=function.operations,
    )


def as_text(text: str) -> str:
    """Keep an author's words inside the docstring that quotes them."""
    return printable(text).replace("\\", "\\\\").replace('"', "'")


def _constructed(value: Parameter | Trait) -> str:
    """Its `repr`, less the fields that have their defaults."""
    given = ((field, getattr(value, field.name)) for field in fields(value))
    parts = [f"{f.name}={v!r}" for f, v in given if f.default is MISSING or v != f.default]
    return f"{type(value).__name__}({', '.join(parts)})"


def _tuple_of(values: list[Parameter | Trait]) -> str:
    return f"({', '.join(map(_constructed, values))}{',' * (len(values) == 1)})"


def _wrapped(lines: list[str]) -> list[str]:
    return [part for line in lines for part in textwrap.wrap(line, 84, subsequent_indent="    ")]


TEMPLATES = templates(Path(__file__).parent)
TEMPLATES.filters.update(
    literal=repr,
    text=as_text,
    filled=lambda text: textwrap.fill(text, 96),
    wrapped=_wrapped,
    constructed=_constructed,
    tuple_of=_tuple_of,
)
