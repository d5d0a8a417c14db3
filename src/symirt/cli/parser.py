"""The commands and their options. Those of `fit` are many, and have a module of their own."""

import difflib
import re
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from symirt.time_limit import DEFAULT_SECONDS

from .fit_options import add_fit_options

# Each has a summary, and the examples that end its help.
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
    "demo": (
        "prove the models, fit three of them to simulated data, and write a report",
        "  symirt demo --out demo",
    ),
}


def parse(argv: Sequence[str]) -> Namespace:
    parser = ArgumentParser(
        "symirt",
        description="Item response models: derived and proved in SymPy, and fitted fast.",
        epilog="examples:\n  symirt demo\n  symirt fit moods.csv --model baum --scale 0 100\n"
        "  symirt fit --help",
        formatter_class=RawDescriptionHelpFormatter,
    )
    if "--version" in argv:  # argparse's own action would look it up for every command, slowly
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
    add_fit_options(commands["fit"])
    _add_score_options(commands["score"])
    _add_algebra_options(commands["verify"], commands["generate"])
    text = "the folder for the report; %(default)s by default"
    commands["demo"].add_argument(
        "--out", type=Path, default="symirt-demo", metavar="DIR", help=text
    )
    # argparse takes -9,99 for an option, unless it has a space in it.
    words = [f"{word} " if re.match(r"-\d.*,", word) else word for word in argv or ["-h"]]
    arguments, unknown = parser.parse_known_args(words)
    if unknown:
        _refuse(commands[arguments.command], unknown)
    return arguments


def _refuse(command: ArgumentParser, unknown: list[str]) -> NoReturn:
    """Under the command's own usage, and with the option that was probably meant."""
    flags = re.findall(r"--[\w-]+", command.format_help())
    close = difflib.get_close_matches(unknown[0].partition("=")[0], flags, 1)
    hint = f". Did you mean {close[0]}?" if close and unknown[0].startswith("-") else ""
    command.error(f"unrecognized arguments: {' '.join(unknown)}{hint}")


def _add_score_options(parser: ArgumentParser) -> None:
    add: Any = parser.add_argument
    add("fit", type=Path, metavar="FIT", help="a saved fit, or the folder that holds fit.json")
    add("file", type=Path, metavar="FILE", help="the new answers")
    text = "the posterior mean (the default), its mode, or Warm's weighted likelihood estimate"
    add("--method", choices=["eap", "map", "wle"], default="eap", type=str.lower, help=text)
    add("--model", action="append", help="the .py file, for each model that is your own")
    add("--out", type=Path, metavar="CSV", help="write the scores here, and not to the screen")
    add("--json", action="store_true", help="print JSON in place of CSV")


def _add_algebra_options(verify: ArgumentParser, generate: ArgumentParser) -> None:
    for parser in (verify, generate):
        text = "a name, or a .py file; by default, every built-in model"
        parser.add_argument("models", nargs="*", metavar="MODEL", help=text)
        text = "for each step of algebra; %(default)g by default"
        parser.add_argument(
            "--time-limit", type=float, default=DEFAULT_SECONDS, metavar="SECONDS", help=text
        )
    verify.add_argument("--json", action="store_true", help="print JSON in place of the list")
    text = "the folder for the code; in a checkout of symirt, generated/ by default"
    generate.add_argument("--out", type=Path, metavar="DIR", help=text)
    text = "python (the default), r, stan or jax"
    generate.add_argument("--language", default="python", metavar="NAME", help=text)
    generate.add_argument("--check", action="store_true", help="write nothing; fail if out of date")
