"""The commands and their options."""

import re
import shlex
from argparse import ArgumentParser, BooleanOptionalAction, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from symirt.keywords import Keyword
from symirt.time_limit import DEFAULT_SECONDS

COMMANDS = {
    "fit": (
        "fit a model to a data file",
        """\
  symirt fit moods.csv --model baum --scale 0 100 --group stage --out results
  symirt fit survey.sav --model gpcm --items N1:N5 --missing -9,99 --json
  symirt fit exam.csv --model gpcm --item-model 'mc*' 3pl --shared guess
  symirt fit diary.xlsx --model variability --person id --time beep --within day

models:
  sliders   brm, crm, bum, baum, baum_free
  binary    rasch, two_pl, ogive, three_pl, rlpe, richards
  ratings   graded, sequential, nominal, ggum, pcm, gpcm, rating_scale
  diaries   variability, level_variability

ITEMS are names, ranges (q1:q9) and patterns ('q*'), separated by commas.
The exit status is 1 if the fit has not converged, and 2 if it is refused.""",
    ),
    "score": (
        "score new people with a saved fit",
        "  symirt score results/fit.json wave2.csv --method wle --out scores.csv",
    ),
    "verify": (
        "prove the claims of the derivations",
        "  symirt verify\n  symirt verify baum --json\n  symirt verify my_model.py",
    ),
    "generate": (
        "verify, then write the models as NumPy, R, Stan or JAX code",
        "  symirt generate\n  symirt generate --check\n  symirt generate my_model.py --out models\n"
        "  symirt generate baum --language r --out models",
    ),
    "demo": ("verify, generate, fit and report, on simulated data", "  symirt demo --out demo"),
}
# The options of `symirt.fit` that say how to read a table.
READING = {
    "items": ("ITEMS", "the columns to fit; by default, all"),
    "exclude": ("ITEMS", "columns to leave out"),
    "reverse": ("ITEMS", "reverse-keyed items, or auto, or '' for none"),
    "missing": ("CODES", "codes that mean no answer, such as -9,99"),
    "labels": ("WORD", "answers that are words, from the lowest to the highest"),
    "key": ("KEY", "the right choices in the items' order, such as BDAC, or a file of them"),
    "censor": ("SHARE", "the share of a slider's scale that counts as an end"),
    "person": ("COLUMN", "the ids"),
    "group": ("COLUMNS", "each person's group, which gets its own mean and SD"),
    "covariates": ("FORMULA", "what the trait's mean depends on, such as 'age + wave * arm'"),
    "wave": ("COLUMN", "the occasion, for people who were measured again"),
    "weights": ("COLUMN", "sampling weights"),
    "cluster": ("COLUMN", "the school, family or site, whose members are not independent"),
    "split": ("ITEMS", "items that get their own parameters in each group"),
    "item": ("COLUMN", "in a long table, the item's name"),
    "response": ("COLUMN", "in a long table, the answer"),
    "time": ("COLUMN", "in a diary, a counter or dates"),
    "within": ("COLUMNS", "in a diary, what a transition may not cross, such as the day"),
    "max_gap": ("GAP", "the longest gap in a transition, such as 2 or 3h"),
    "duplicates": ("first", "keep the first of repeated rows"),
    "sheet": ("SHEET", "a workbook's sheet, by name or number"),
    "decimal": ("MARK", "the decimal mark, where it is ambiguous"),
    "encoding": ("NAME", "the file's encoding, such as cp1252"),
}
LISTS = ("items", "exclude", "reverse", "missing", "labels", "within", "split")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def as_flag(option: Keyword) -> str:
    """Python spells an option `scale=(0, 100)`; here it is `--scale 0 100`."""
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


def parse(argv: Sequence[str]) -> Namespace:
    parser = ArgumentParser(
        "symirt",
        description="Item response models: derived and proved in SymPy, and fitted fast.",
        epilog="examples:\n  symirt demo\n  symirt fit moods.csv --model baum --scale 0 100\n"
        "  symirt fit --help",
        formatter_class=RawDescriptionHelpFormatter,
    )
    if "--version" in argv:
        import symirt

        print(f"symirt {symirt.__version__}")
        parser.exit()
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    chooser = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    commands = {
        name: chooser.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            epilog=f"examples:\n{examples}",
            formatter_class=RawDescriptionHelpFormatter,
        )
        for name, (summary, examples) in COMMANDS.items()
    }
    _fit(commands["fit"])
    _score(commands["score"])
    _derive(commands["verify"], commands["generate"])
    commands["demo"].add_argument("--out", type=Path, default="symirt-demo", metavar="DIR")
    # argparse takes -9,99 for an option, unless it has a space in it.
    return parser.parse_args([f"{a} " if re.match(r"-\d.*,", a) else a for a in argv or ["-h"]])


def _fit(parser: ArgumentParser) -> None:
    parser.usage = "symirt fit FILE --model MODEL [options]"
    add: Any = parser.add_argument
    add("file", type=Path, metavar="FILE", help="CSV, TSV, xlsx, SPSS or Parquet")
    add("--model", required=True, help="a name from the list below, or a .py file")
    text = "another model for some items; the first match wins"
    add("--item-model", nargs=2, action="append", metavar=("ITEMS", "MODEL"), help=text)
    add("--out", type=Path, metavar="DIR", help="write the fit, its tables and a report here")
    add("--json", action="store_true", help="print JSON in place of the summary")
    add("--dif", action="store_true", help="test whether each item works alike in all groups")
    text = "with --out, write so many draws for each person to plausible_values.csv"
    add("--plausible-values", type=int, metavar="COUNT", help=text)

    add = parser.add_argument_group("reading the data").add_argument
    add("--scale", nargs=2, metavar=("LOW", "HIGH"), help="the lowest and highest answer")
    by_item = ("ITEMS", "LOW", "HIGH")
    add("--item-scale", nargs=3, action="append", metavar=by_item, help="the same, for some items")
    text = "--labels for some items"
    add("--item-labels", nargs="+", action="append", metavar=("ITEMS", "WORD"), help=text)
    for name, (metavar, text) in READING.items():
        several = {"action": "extend", "nargs": "+"} if name in LISTS else {}
        add(flag(name), metavar=metavar, help=text, **several)

    add = parser.add_argument_group("fitting").add_argument
    text = "always, or never, add precision or level; by default BIC decides"
    add("--adjust", action=BooleanOptionalAction, default="auto", help=text)
    text = "parameters with one value for all items"
    add("--shared", nargs="+", action="extend", metavar="NAME", help=text)
    text = "make a parameter linear in the item features of a table"
    add("--explain", nargs=2, action="append", metavar=("NAME", "TABLE"), help=text)
    add("--high", metavar="ITEM", help="an item that should rise with the trait")
    add("--trait-sd", type=_number_or_word, metavar="SD", help="a number, or estimate")
    add("--prior", nargs=3, action="append", metavar=("NAME", "MEAN", "SD"), help="set one prior")
    add("--no-priors", action="store_true", help="plain maximum likelihood")
    add(
        "--fixed",
        type=Path,
        metavar="TABLE",
        help="anchor these items: a table like items.csv, or a saved fit",
    )
    add("--start", type=Path, metavar="TABLE", help="starting values, laid out the same way")
    add("--no-search", action="store_true", help="one local fit, without the global search")
    add(
        "--search",
        choices=["highest"],
        help="search widely for the highest optimum, whatever it measures",
    )


def _number_or_word(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def _score(parser: ArgumentParser) -> None:
    add: Any = parser.add_argument
    add("fit", type=Path, metavar="FIT", help="a saved fit, or the folder that holds fit.json")
    add("file", type=Path, metavar="FILE", help="the new answers")
    add("--method", choices=["eap", "map", "wle"], default="eap", type=str.lower)
    add("--model", action="append", help="the .py file, for each model that is your own")
    add("--out", type=Path, metavar="CSV", help="write the scores here, and not to the screen")
    add("--json", action="store_true", help="print JSON in place of CSV")


def _derive(verify: ArgumentParser, generate: ArgumentParser) -> None:
    for parser in (verify, generate):
        parser.add_argument("models", nargs="*", metavar="MODEL", help="a name, or a .py file")
        text = "for each step of algebra; %(default)g by default"
        parser.add_argument(
            "--time-limit", type=float, default=DEFAULT_SECONDS, metavar="SECONDS", help=text
        )
    verify.add_argument("--json", action="store_true", help="print JSON in place of the ledger")
    text = "by default, generated/ in this checkout"
    generate.add_argument("--out", type=Path, metavar="DIR", help=text)
    text = "python (the default), r, stan or jax"
    generate.add_argument("--language", default="python", metavar="NAME", help=text)
    generate.add_argument("--check", action="store_true", help="write nothing; fail if out of date")
