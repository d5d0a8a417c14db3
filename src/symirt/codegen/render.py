"""Stage 5: fill the Jinja2 templates, and let ruff lay the code out."""

import subprocess
import sys
import textwrap
from pathlib import Path

import jinja2

from symirt.files import digest
from symirt.modules import HEADER
from symirt.runtime.model import Parameter
from symirt.symbolic import Model
from symirt.symbolic.ledger import Derivation
from symirt.symbolic.symbols import domain

from .functions import Functions
from .printer import argument_names, formula
from .properties import Properties
from .stabilise import Links, z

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


def render_model(model: Model, links: Links, found: Properties, file: Derivation | None) -> str:
    functions, names = Functions(model, links), argument_names(model)
    variables = [*model.traits, *model.parameters]
    priors = {p: (float(mean), float(sd)) for p, (mean, sd) in model.priors.items()}
    text = TEMPLATES.get_template("model.py.jinja").render(
        model=model,
        found=found,
        origin=_as_text(file.path.name) if file else "a definition in memory",
        description=textwrap.fill(_as_text(model.description or f"The {model.name} model."), 96),
        formula=_formula(model, links),
        names=(*names.values(), *["beta"] * model.has_intercepts),
        parameters=tuple(Parameter(names[p], p.name, domain(p), priors.get(p)) for p in names),
        functions=[
            *functions.public(),
            *functions.extras("process", model.processes, variables),
            *functions.extras("item", model.summaries, list(model.parameters)),
            *functions.for_engine(),
        ],
        sources={path.name: digest(path) for path in file.needs} if file else {},
    )
    return _ruff(_ruff(text, "check", "--select", "F401", "--fix", "--quiet"), "format")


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
