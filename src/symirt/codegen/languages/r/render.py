"""Fill the template of an R file."""

from pathlib import Path

from ...families import Family
from ...functions import Function
from ...module import Module
from ...templating import templates
from .. import standalone
from .printer import LIBRARY, Printer

FUNCTIONS = (
    *("icc", "variance", "information", "log_likelihood", "gradient", "shapes", "probabilities"),
    *("logit_normal", "icc_gradient", "process_*", "item_*"),
)
TEMPLATES = templates(Path(__file__).parent)
TEMPLATES.filters.update(comment=standalone.comment)


def render(module: Module) -> dict[str, str]:
    functions = [_printed(module.family, f) for f in standalone.chosen(module, FUNCTIONS)]
    return {
        f"{module.model.name}.R": TEMPLATES.get_template("model.R.jinja").render(
            module=module,
            introduction=standalone.introduction(module),
            functions=functions,
            primitives=LIBRARY.needed_by("\n".join(functions)).values(),
        )
    }


def _printed(family: Family, function: Function) -> str:
    model, printer = family.model, Printer(family, function.arguments)
    names = {symbol: printer.names[symbol] for symbol in function.arguments}
    vectors = [names[symbol] for symbol in standalone.vectors(family) if symbol in names]
    columns = {"shapes": ["m", "n"], "logit_normal": ["mean", "sd"]}.get(function.name, [])
    if function.name.endswith("gradient"):
        columns = [*(names[symbol] for symbol in (*model.traits, *model.parameters)), *vectors]
    defaults = {symbol: f" = {value:g}" for symbol, value in family.options.items()}
    return TEMPLATES.get_template("function.R.jinja").render(
        name=f"{standalone.in_ascii(model.name)}_{function.name}",
        doc=function.doc.replace("on a new last axis", "in the columns of a matrix"),
        signature=[name + defaults.get(symbol, "") for symbol, name in names.items()],
        vectors=[f'"{name}"' for name in vectors],
        conditions=list(map(printer.condition, standalone.conditions(family, function))),
        lines=printer.lines(function.body, columns),
    )
