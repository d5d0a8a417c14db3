"""report.html: one page that needs nothing else."""

from dataclasses import dataclass
from importlib import resources
from typing import Any

import jinja2
import numpy as np
import pandas as pd

from symirt.analysis.inference import item_effects
from symirt.analysis.study import Study
from symirt.keywords import spelled
from symirt.progress import Progress

from . import summary
from .diagnosis import Diagnosis
from .gallery import pictures
from .lettering import number, title

MOST_ROWS = 500
NO_DATA = "This fit holds no responses, so nothing was checked against data."


@dataclass(frozen=True)
class Table:
    corner: str
    columns: list[str]
    rows: list[tuple[str, list[str], bool]]
    """Each has a name, its cells, and whether it is flagged."""
    omitted: int


def page(study: Study, diagnosis: Diagnosis | None, progress: Progress) -> str:
    estimate = study.estimate
    ranked = _worst_first(diagnosis.item_fit) if diagnosis else estimate.names
    attention = [*summary.attention(estimate), *(diagnosis.attention if diagnosis else [])]
    return _template().render(
        headline=summary.headline(study),
        attention=[spelled(line) for line in attention],
        caveats=diagnosis.caveats if diagnosis else [NO_DATA],
        formula="\n".join(summary.formulas(estimate)),
        facts=summary.facts(study),
        notes=[spelled(note) for note in estimate.notes],
        tables=_tables(study, diagnosis),
        pictures=pictures(study, ranked, progress),
    )


def _template() -> jinja2.Template:
    folder = resources.files(__package__)
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: (folder / name).read_text("utf-8")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html.jinja")


def _worst_first(item_fit: pd.DataFrame) -> list[str]:
    """Flagged items, then by how far outfit is from 1, as a ratio."""
    with np.errstate(all="ignore"):
        distance = abs(np.log(item_fit["outfit"].to_numpy()))
    is_flagged = np.broadcast_to(item_fit.get("misfit", False), distance.shape)
    return list(item_fit.index[np.lexsort([-distance, ~is_flagged])])


def _tables(study: Study, diagnosis: Diagnosis | None) -> dict[str, Table]:
    items = study.estimate.layout.items
    names = pd.Index([title(item, most=10_000) for item in items], name="item")
    cells = summary.with_errors(study.items, study.estimate).set_axis(names)
    models = study.estimate.specification.models
    summaries = {name for model in models for name in model.summaries}
    steps = (name for model in models for name in model.step_summaries)
    of_steps = ("threshold_", *(f"{name}_" for name in steps))
    derived = [name for name in cells if name in summaries or str(name).startswith(of_steps)]
    tables = {"items": _table(cells.drop(columns=derived))}
    if derived:
        tables["derived"] = _table(cells[derived])
    if (effects := item_effects(study.estimate)) is not None:
        tables["item_effects"] = _table(effects.set_axis([": ".join(at) for at in effects.index]))
    if diagnosis:
        tables["item_fit"] = _table(diagnosis.item_fit.set_axis(names))
        tables["reliability"] = _table(diagnosis.reliability.rename_axis("trait"))
        if study.groups is not None and not study.groups.empty:
            tables["groups"] = _table(study.groups)
    return tables


def _table(frame: pd.DataFrame) -> Table:
    shown = frame.head(MOST_ROWS)
    flags = shown["misfit"] if "misfit" in shown else [False] * len(shown)
    rows = [
        (str(name), [_cell(value) for value in values], bool(is_flagged))
        for (name, *values), is_flagged in zip(shown.itertuples(name=None), flags, strict=True)
    ]
    return Table(str(frame.index.name or ""), list(frame.columns), rows, len(frame) - len(shown))


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return value.replace("-", "−") if value != "-" else "–"
    if isinstance(value, bool):
        return "yes" * value
    if isinstance(value, int):
        return f"{value:,}"
    if np.isnan(value):
        return "–"
    return number(value, ",.3f" if abs(value) < 100 else ",.1f" if abs(value) < 1e9 else ".1e")
