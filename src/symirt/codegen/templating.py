"""Jinja2, set up alike for every language and for the page of derivations."""

from pathlib import Path

import jinja2

from symirt.modules import HEADER


def templates(folder: Path) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals["header"] = HEADER
    return environment
