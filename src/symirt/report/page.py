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
from symirt.responses.covariates.predictors import level_name

from . import summary
from .diagnosis import Diagnosis
from .findings import CLOSE_RMSEA, Finding, comparisons, findings, of_summing
from .gallery import pictures
from .lettering import number, title
from .methods import methods

MOST_ROWS = 500
MOST_FINDINGS = 5
MOST_PAIRS = 10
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
    found = findings(study, diagnosis.reliability if diagnosis else None)
    found = [Finding(*map(spelled, finding)) for finding in found]
    return _template().render(
        headline=summary.headline(study),
        findings=found[:MOST_FINDINGS],
        lesser_findings=found[MOST_FINDINGS:],
        overall=_overall(diagnosis) if diagnosis else [],
        no_s_x2=diagnosis.item_fit.attrs["reason"] if diagnosis else "",
        summing=spelled(of_summing(study)),
        methods=methods(study, diagnosis),
        caveats=diagnosis.caveats if diagnosis else [NO_DATA],
        formula="\n".join(summary.formulas(estimate)),
        facts=[*map(spelled, summary.adjustment_lines(estimate)), *summary.facts(study)],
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


def _overall(diagnosis: Diagnosis) -> list[str]:
    fit, pairs = diagnosis.model_fit, diagnosis.pairs
    if fit is None or pairs is None:
        return []
    lines = [fit.attrs["reason"]]
    if not fit.attrs["reason"]:
        lines = [
            f"{fit.name} = {fit['m2']:,.1f} on {fit['df']:,.0f} df, "
            f"p {_p(fit['p'], '= ')}, for the {fit['n']:,.0f} persons who answered every item",
            f"RMSEA {fit['rmsea']:.3f}, with a 90% interval of {fit['rmsea_low']:.3f} to "
            f"{fit['rmsea_high']:.3f}. Under {CLOSE_RMSEA} is a close fit",
        ]
    srmsr = f"SRMSR {fit['srmsr']:.3f}: the typical error in a correlation between two items"
    srmsr += f". Chance alone gives up to about {pairs['n'].mean() ** -0.5:.3f}"
    return [srmsr] * bool(np.isfinite(fit["srmsr"])) + lines


def _p(value: float, equals: str = "") -> str:
    return "–" if np.isnan(value) else "< 0.001" if value < 0.001 else f"{equals}{value:.3f}"


def _worst_first(item_fit: pd.DataFrame) -> list[str]:
    return list(item_fit.sort_values(["misfit", "rmsd"], ascending=False).index)


def _check_tables(diagnosis: Diagnosis, names: pd.Index) -> dict[str, Table]:
    """The descriptive χ² is left to items.csv, since a reader would take its p for a test."""
    fit = diagnosis.item_fit.set_axis(names).drop(columns=["chi2", "df", "p"])
    fit = fit.dropna(axis=1, how="all")
    tables = {"item_fit": _table(fit[["misfit", "how", *fit.columns.drop(["misfit", "how"])]])}
    if diagnosis.pairs is not None and len(pairs := diagnosis.pairs.head(MOST_PAIRS)):
        tables["pairs"] = _table(pairs.set_axis([" and ".join(pair) for pair in pairs.index]))
    if diagnosis.score_table is not None:
        tables["score_table"] = _table(diagnosis.score_table.rename(index=number))
    return tables


def _tables(study: Study, diagnosis: Diagnosis | None) -> dict[str, Table]:
    items = study.estimate.layout.items
    names = pd.Index([title(item, most=10_000) for item in items], name="item")
    cells = summary.with_errors(study.items, study.estimate).set_axis(names)
    models = study.estimate.specification.models
    summaries = {name for model in models for name in model.summaries} | {"trough"}
    steps = (name for model in models for name in model.step_summaries)
    of_steps = ("threshold_", *(f"{name}_" for name in steps))
    derived = [name for name in cells if name in summaries or str(name).startswith(of_steps)]
    tables = {"items": _table(cells.drop(columns=derived))}
    if derived:
        tables["derived"] = _table(cells[derived])
    if (effects := item_effects(study.estimate)) is not None:
        tables["item_effects"] = _table(effects.set_axis([": ".join(at) for at in effects.index]))
    if diagnosis:
        tables |= _check_tables(diagnosis, names)
        tables["reliability"] = _table(diagnosis.reliability.rename_axis("trait"))
    for name, table in comparisons(study).items():
        table = summary.without_medians(table)
        index = pd.Index(map(level_name, table.index), name=", ".join(map(str, table.index.names)))
        tables[name] = _table(table.set_axis(index))
    return tables


def _table(frame: pd.DataFrame) -> Table:
    shown = frame.head(MOST_ROWS)
    flags = shown.get("misfit", shown.get("flagged", [False] * len(shown)))
    for name in shown.filter(regex=r"(^|_)p(_adjusted)?$"):
        shown = shown.assign(**{str(name): shown[name].map(_p)})
    if "s_x2_df" in shown:
        shown = shown.assign(s_x2_df=shown["s_x2_df"].map("{:.0f}".format).replace("nan", "–"))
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
