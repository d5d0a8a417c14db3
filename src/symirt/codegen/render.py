"""Stage 5: fill the Jinja2 templates, and let ruff lay the code out."""

import subprocess
import sys
import textwrap
from dataclasses import replace
from pathlib import Path
from typing import Any

import jinja2

from symirt.files import digest
from symirt.modules import HEADER
from symirt.runtime.model import PROTOCOL, Parameter
from symirt.symbolic import Model, intercept
from symirt.symbolic.ledger import Derivation
from symirt.symbolic.symbols import domain

from .functions import Functions
from .printer import argument_names, formula
from .properties import find_properties
from .stabilise import Links, stabilise, z

LAWS = {"beta": "X ~ Beta(m, n)", "binary": "P(X = 1) = p", "rating": "P(X = x) ∝ exp(exponent)"}


def _as_text(text: str) -> str:
    """Keep an author's words inside the docstring that quotes them."""
    return (
        "".join(c if c.isprintable() else " " for c in text).replace("\\", "\\\\").replace('"', "'")
    )


TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
TEMPLATES.globals["header"] = HEADER
TEMPLATES.filters.update(literal=repr, text=_as_text)


def render_model(model: Model, file: Derivation | None) -> str:
    """The module's source, ready to run. `formatted` makes it ready to read."""
    links = stabilise(model)
    functions, names = Functions(model, links), argument_names(model)
    variables = [*model.traits, *model.parameters]
    priors = {p: (float(mean), float(sd)) for p, (mean, sd) in model.priors.items()}
    parameters = tuple(
        Parameter(names[p], p.name, domain(p), priors.get(p), p in model.shared)
        for p in model.parameters
    )
    own, adjusted = _for_engine(model, links, ""), None
    if model.adjusted and (second := model.protection):
        adjusted = _for_engine(model.adjusted, stabilise(model.adjusted), "_adjusted")
        first, found = adjusted["traits"]
        named = replace(
            found, name=second.name, independent=second.independent, description=second.description
        )
        adjusted["traits"] = (first, named)
    return TEMPLATES.get_template("model.py.jinja").render(
        model=model,
        protocol=PROTOCOL,
        own=own,
        adjusted=adjusted,
        origin=_as_text(file.path.name) if file else "a definition in memory",
        description=textwrap.fill(_as_text(model.description or f"The {model.name} model."), 96),
        formula=own["formula"],
        names=(*(p.name for p in parameters), *["beta"] * model.has_intercepts),
        parameters=parameters,
        intercepts=model.has_intercepts
        and Parameter("beta", "beta", "real", None, intercept in model.shared, own["constraint"]),
        functions=[
            *functions.public(),
            *functions.extras("process", model.processes, variables),
            *functions.extras("item", model.summaries, list(model.parameters)),
            *own["functions"],
            *(adjusted["functions"] if adjusted else []),
        ],
        sources={path.name: digest(path) for path in file.needs} if file else {},
    )


def _for_engine(model: Model, links: Links, prefix: str) -> dict[str, Any]:
    return vars(find_properties(model, links)) | {
        "model": model,
        "prefix": prefix,
        "formula": _formula(model, links),
        "functions": Functions(model, links).for_engine(prefix),
    }


def formatted(source: str) -> str:
    """Without its unused imports, and laid out by ruff."""
    return _ruff(_ruff(source, "check", "--select", "F401", "--fix", "--quiet"), "format")


def _formula(model: Model, links: Links) -> list[str]:
    expressions, named = model.shorthand or (model.expressions, {})
    where = [f"{symbol} = {formula(value)}" for symbol, value in named.items()]
    if z in links.definitions:
        trait, location = model.traits[0], model.traits[0] - links.definitions[z]
        expressions = {key: e.subs(trait, z + location) for key, e in expressions.items()}
        where.append(f"z = {trait} - {location}")
    lines = [
        LAWS[model.family],
        *(f"{key} = {formula(e)}" for key, e in expressions.items()),
        *where,
    ]
    return [part for line in lines for part in textwrap.wrap(line, 84, subsequent_indent="    ")]


def _ruff(source: str, *arguments: str) -> str:
    settings = ["--isolated", "--no-cache", "--line-length", "100", "--stdin-filename", "model.py"]
    command = [sys.executable, "-P", "-m", "ruff", *arguments, *settings]
    return subprocess.run(
        command, input=source.encode(), stdout=subprocess.PIPE, check=True
    ).stdout.decode()
