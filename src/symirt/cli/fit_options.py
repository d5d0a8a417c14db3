"""The options of `symirt fit`, and how they translate to and from the keywords of `symirt.fit`."""

import re
import shlex
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path
from typing import Any

from symirt.keywords import Keyword

# The options that say how to read a table, each with the name of its value and its help.
READING = {
    "items": ("ITEMS", "the columns to fit; by default, all"),
    "exclude": ("ITEMS", "columns to leave out"),
    "reverse": ("ITEMS", "reverse-keyed items, or auto, or '' for none"),
    "missing": ("CODES", "codes or words that mean no answer, such as -9,99"),
    "labels": ("WORD", "answers that are words, from the lowest to the highest, or as WORD=CODE"),
    "key": ("KEY", "the right choices in the items' order, such as BDAC, or a file of them"),
    "censor": ("SHARE", "the share of a slider's scale that counts as an end; about 0.05"),
    "person": ("COLUMN", "the ids"),
    "duplicates": ("first", "keep the first of repeated rows"),
    "item": ("COLUMN", "in a long table, the item's name"),
    "response": ("COLUMN", "in a long table, the answer"),
    "time": ("COLUMN", "in a diary, a counter or dates"),
    "within": ("COLUMNS", "in a diary, what a transition may not cross, such as the day"),
    "max_gap": ("GAP", "in a diary, the longest gap in a transition, such as 2 or 3h"),
    "sheet": ("SHEET", "a workbook's sheet, by name or number"),
    "decimal": ("MARK", "the decimal mark, where it is ambiguous"),
    "encoding": ("NAME", "the file's encoding, such as cp1252"),
}
PEOPLE = {
    "group": ("COLUMNS", "each person's group, which gets its own mean and SD"),
    "covariates": ("FORMULA", "what the trait's mean depends on, such as 'age + wave * arm'"),
    "wave": ("COLUMN", "the occasion, for people who were measured again"),
    "weights": ("COLUMN", "sampling weights"),
    "cluster": ("COLUMN", "the school, family or site, whose members are not independent"),
    "split": ("ITEMS", "items that get their own parameters in each group"),
}
LISTS = ("items", "exclude", "reverse", "missing", "labels", "within", "split")
# These may be given again, and are then joined.
JOINED_BY = {"group": ",", "covariates": " + "}
# These have a twin, such as --item-scale, for some of the items. It takes these values.
BY_ITEM = {
    "scale": ("LOW", "HIGH"),
    "censor": ("SHARE",),
    "missing": ("CODE",),
    "labels": ("WORD",),
}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def add_fit_options(parser: ArgumentParser) -> None:
    parser.usage = "symirt fit FILE --model MODEL [options]"
    add: Any = parser.add_argument
    add("file", type=Path, metavar="FILE", help="CSV, TSV, xlsx, SPSS, Stata or Parquet")
    add("--model", required=True, help="a name from the list below, or a .py file")
    add("--out", type=Path, metavar="DIR", help="write the fit, its tables and a report here")
    add("--json", action="store_true", help="print JSON in place of the summary")

    add = parser.add_argument_group("reading the data").add_argument
    add("--scale", nargs=2, metavar=("LOW", "HIGH"), help="the lowest and highest possible answer")
    _add_each(add, READING)

    add = parser.add_argument_group("for some items only").add_argument
    text = "another model; the first match wins"
    add("--item-model", nargs=2, action="append", metavar=("ITEMS", "MODEL"), help=text)
    for name, values in BY_ITEM.items():
        count, text = "+" if name in LISTS else 1 + len(values), f"as {flag(name)}"
        add(f"--item-{name}", nargs=count, action="append", metavar=("ITEMS", *values), help=text)

    add = parser.add_argument_group("comparing people").add_argument
    _add_each(add, PEOPLE)
    add("--dif", action="store_true", help="test whether each item works alike in all groups")
    text = "with --out, write so many draws for each person to plausible_values.csv"
    add("--plausible-values", type=int, metavar="COUNT", help=text)

    _add_estimation(parser.add_argument_group("fitting"))


def _add_each(add: Any, options: dict[str, tuple[str, str]]) -> None:
    for name, (metavar, text) in options.items():
        if name in LISTS:
            add(flag(name), metavar=metavar, help=text, action="extend", nargs="+")
        else:
            action = "append" if name in JOINED_BY else "store"
            add(flag(name), metavar=metavar, help=text, action=action)


def _add_estimation(group: Any) -> None:
    add = group.add_argument
    text = "always, or never, add a second trait for precision or level; by default BIC decides"
    add("--adjust", action=BooleanOptionalAction, default="auto", help=text)
    text = "parameters with one value for all items"
    add("--shared", nargs="+", action="extend", metavar="NAME", help=text)
    text = "make a parameter linear in the item features of a table"
    add("--explain", nargs=2, action="append", metavar=("NAME", "TABLE"), help=text)
    add("--high", metavar="ITEM", help="an item that should rise with the trait")
    text = "the trait's SD: a number, or estimate"
    add("--trait-sd", type=_number_or_word, metavar="SD", help=text)
    add("--prior", nargs=3, action="append", metavar=("NAME", "MEAN", "SD"), help="set one prior")
    add("--no-prior", action="append", metavar="NAME", help="drop one prior")
    add("--no-priors", action="store_true", help="drop all priors, for plain maximum likelihood")
    text = "starting values: a table like items.csv, or a saved fit"
    add("--start", type=Path, metavar="TABLE", help=text)

    add = group.add_mutually_exclusive_group().add_argument
    add("--fixed", type=Path, metavar="TABLE", help="anchor these items; laid out like --start")
    text = "hold a parameter at this value in every item"
    add("--fixed-value", nargs=2, action="append", metavar=("NAME", "VALUE"), help=text)

    add = group.add_mutually_exclusive_group().add_argument
    add("--no-search", action="store_true", help="one local fit, without the global search")
    text = "search widely for the highest optimum, whatever its trait measures"
    add("--search", choices=["highest"], help=text)


def _number_or_word(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def as_keywords(arguments: Namespace) -> dict[str, Any]:
    """The arguments of `symirt.fit`, but for the table."""
    given = vars(arguments)
    as_they_are = (*READING, *PEOPLE, "scale", "adjust", "shared", "high", "trait_sd", "start")
    options = {name: given[name] for name in as_they_are}
    for name, separator in JOINED_BY.items():
        options[name] = given[name] and separator.join(given[name])
    if arguments.within:
        options["within"] = [name.strip() for name in ",".join(arguments.within).split(",")]
    if arguments.reverse == ["auto"]:
        options["reverse"] = "auto"
    for name in BY_ITEM:
        options[name] = _by_item(name, given[name], given[f"item_{name}"])

    models: dict[str, str] = {}
    for items, model in [*(arguments.item_model or ()), ("*", arguments.model)]:
        models.setdefault(items, model)
    dropped = [*(["*"] if arguments.no_priors else []), *(arguments.no_prior or ())]
    priors = {name: moments for name, *moments in arguments.prior or ()}
    return options | {
        "model": models,
        "priors": dict.fromkeys(dropped) | priors,
        "explain": dict(arguments.explain or ()),
        "fixed": dict(arguments.fixed_value) if arguments.fixed_value else arguments.fixed,
        "search": arguments.search or not arguments.no_search,
    }


def _by_item(name: str, for_all: Any, for_some: list[list[str]] | None) -> Any:
    """An option and its --item- twin as one value, which is a dict if the twin was given."""
    read: Any = {"missing": _codes, "labels": _labels, "censor": "".join, "scale": list}[name]
    if not for_some:
        return for_all and read(for_all)
    others = {"*": read(for_all)} if for_all else {}
    return others | {items: read(values) for items, *values in for_some}


def _codes(values: list[str]) -> list[str]:
    """Commas separate codes, except for one between words, as in "Don't know, or can't say"."""
    codes = (code for value in values for code in re.split(r",(?! +[^\W\d])", value))
    return [code.strip() for code in codes if code.strip()]


def _labels(words: list[str]) -> list[str] | dict[str, str]:
    """In order, or each with its code. A single value has commas between the words."""
    each = words[0].split(",") if len(words) == 1 else words
    pairs = [re.fullmatch(r"(.+)=(-?\d+)", word) for word in each]
    return {pair[1]: pair[2] for pair in pairs if pair} if all(pairs) else each


def as_flag(option: Keyword) -> str:
    """How a message names an option here: `--scale 0 100`, where Python has `scale=(0, 100)`."""
    name, value = option
    if value is None:
        return "--prior" if name == "priors" else flag(name)
    if isinstance(value, bool):
        return flag(name if value else f"no_{name}")
    if isinstance(value, tuple):
        return f"{flag(name)} {value[0]:g} {value[1]:g}"
    if isinstance(value, dict):
        each = (shlex.join([items, *words]) for items, words in value.items())
        return " ".join(f"{flag(f'item_{name}')} {words}" for words in each)
    if isinstance(value, list) and name == "labels":
        return shlex.join([flag(name), *map(str, value)])
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    return f"{flag(name)} {shlex.quote(text)}"
