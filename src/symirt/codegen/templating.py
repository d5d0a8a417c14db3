"""Jinja2, set up alike for every language and for the page of derivations."""

from pathlib import Path

import jinja2

from symirt.modules import HEADER


def printable(text: str) -> str:
    """Keep an author's words on the line of the comment that quotes them."""
    return "".join(c if c.isprintable() else " " for c in text)


def templates(folder: Path) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals["header"] = HEADER
    environment.filters["printable"] = printable
    return environment
