"""A fit in words and one table."""

import html
import shutil
import textwrap

import numpy as np
import pandas as pd

from symirt.analysis.inference import item_effects
from symirt.analysis.shapes import directions
from symirt.analysis.study import Study
from symirt.analysis.tables import adjustment, trait_distribution
from symirt.estimation.estimate import Estimate
from symirt.keywords import Spelling, keyword, spelled
from symirt.reading.words import counted, listed, shown
from symirt.specification.scales import BY_DOMAIN

from . import findings


class Summary(str):
    """Text that shows as it is in a terminal and in a notebook."""

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self)}</pre>"


def summary(study: Study, spelling: Spelling) -> Summary:
    estimate, width = study.estimate, max(shutil.get_terminal_size((100, 24)).columns, 40)

    def wrapped(lines: list[str], mark: str = "") -> str:
        indent = " " * (len(mark) or 2)
        return "\n".join(
            textwrap.fill(mark + spelled(line, spelling), width, subsequent_indent=indent)
            for line in lines
        )

    sections = [
        wrapped(
            [
                headline(study),
                *adjustment_lines(estimate),
                *(f"  {line}" for line in formulas(estimate)),
            ]
        ),
        wrapped([*attention(estimate), *map(str, findings.dimensions(study))], "! "),
        wrapped(facts(study)),
        with_errors(study.items, estimate).to_string(line_width=width),
        wrapped(
            [*estimate.notes, *(f"{f.title} {f.text}" for f in findings.disordered(study))], "- "
        ),
    ]
    groups = None if study.groups is None else without_medians(study.groups)
    for table in (item_effects(estimate), groups, study.regression, study.term_tests):
        if table is not None:
            sections.insert(-1, table.to_string(float_format="{:.3f}".format, line_width=width))
    return Summary("\n\n".join(section for section in sections if section))


def without_medians(groups: pd.DataFrame) -> pd.DataFrame:
    """A normal's median is its mean, which takes its place."""
    means = list(groups.filter(regex="(^|_)mean$"))
    return groups.drop(columns=means).rename(
        columns={m[:-4] + "median": m for m in map(str, means)}
    )


def headline(study: Study) -> str:
    estimate = study.estimate
    title = f"{estimate.name}: {counted(len(estimate.names), 'item')}"
    if not estimate.n_persons:
        return f"{title} with known parameters"
    state = "NOT CONVERGED" if estimate.faults else "converged"
    return f"{title}, {estimate.n_persons:,} persons, {study.parameter_count:,} parameters; {state}"


def adjustment_lines(estimate: Estimate) -> list[str]:
    """That the fit is adjusted, and why."""
    found, trait = adjustment(estimate), estimate.specification.adjustment
    if found is None or trait is None:
        return []
    line = (
        f"Adjusted for {found.name}, {trait.description}, with SD {_cell(found.sd, found.sd_se)}."
    )
    if found.bic_gain > 0:
        own = estimate.specification.own_traits[0].name
        line += f" People differ in it (BIC falls by {found.bic_gain:,.1f}), and that could "
        line += f"otherwise pass for {own}. {keyword('adjust', False)} fits the published model."
    elif found.bic_gain <= 0:
        line += f" It was asked for; BIC prefers the published model by {-found.bic_gain:,.1f}."
    return [line]


def formulas(estimate: Estimate) -> list[str]:
    item_sets = estimate.specification.item_sets
    if len(item_sets) == 1:
        return item_sets[0].model.formula.splitlines()
    return [
        line
        for s in item_sets
        for line in (f"{s.model.name}, for {listed(s.names, 10)}:", *s.model.formula.splitlines())
    ]


def attention(estimate: Estimate) -> list[str]:
    return [*(f"Not converged: {fault}." for fault in estimate.faults), *estimate.warnings]


def facts(study: Study) -> list[str]:
    """The likelihood, the traits' distribution and the priors, a line each."""
    estimate, trait = study.estimate, trait_distribution(study.estimate)
    lines, priors = [], priors_of(estimate)
    if estimate.n_persons:
        posterior = f", log posterior {estimate.log_posterior:.3f}" * bool(priors)
        lines.append(
            f"Log likelihood {estimate.log_likelihood:.3f}{posterior}, "
            f"AIC {study.aic:.1f}, BIC {study.bic:.1f}"
        )
    moments = map(np.atleast_1d, (trait.mean, trait.mean_se, trait.sd, trait.sd_se))
    for name, mean, mean_se, sd, sd_se in zip(trait.names, *moments, strict=True):
        lines.append(f"Trait {name}: mean {_cell(mean, mean_se)}, SD {_cell(sd, sd_se)}")
    if max(effects := estimate.design_effects, default=1) > 1:
        factors = (
            f"{effect:.2f} for {name}" for name, effect in zip(study.traits, effects, strict=True)
        )
        lines.append(
            f"Answers move together, so scores' error variances are multiplied by {listed(factors)}"
        )
    if trait.correlation is not None and not np.isnan(trait.correlation):
        lines.append(f"Correlation of the traits: {_cell(trait.correlation, trait.correlation_se)}")
    lines += meaning_of_high(estimate)
    if estimate.specification.population.mean_terms:
        lines.append("SDs are residual: what is left once groups and covariates are known")
    if estimate.n_clusters:
        options = estimate.layout.options
        unit = options.get("cluster") or (options.get("wave") and options["person"])
        design = [f"weighted by {options['weights']}"] if "weights" in options else []
        design += [f"for {estimate.n_clusters:,} clusters of {unit}"] if unit else []
        lines.append(f"Standard errors: sandwich, {', '.join(design)}")
    if shared := estimate.settings.shared:
        lines.append(f"Shared by the items: {listed(shared)}")
    return [*lines, f"Priors: {priors or 'none'}"] if estimate.n_persons else lines


def meaning_of_high(estimate: Estimate) -> list[str]:
    """In the user's own codes, since the choice of items to reverse can turn a trait round."""
    if estimate.specification.is_diary:
        return []
    signs = directions(estimate) * [-1 if item.reversed else 1 for item in estimate.layout.items]
    names, sides = np.array(estimate.names, object), []
    for sign, side in ((1, "high"), (-1, "low")):
        if (is_on := signs == sign).any():
            items = "every item" if is_on.all() else listed(names[is_on], 12)
            sides.append(f"{side} answers to {items}")
    trait = estimate.specification.traits[0].name
    return [f"A high {trait} goes with {', and with '.join(sides)}"] if sides else []


def priors_of(estimate: Estimate) -> str:
    models, by_model = estimate.specification.models, []
    for model in models:
        own = [
            f"{BY_DOMAIN[p.domain].name.format(p.label)} ~ N({prior[0]:.3g}, {prior[1]:g}²)"
            for p in model.parameters
            if (prior := estimate.settings.priors.get(model.name, {}).get(p.label))
        ]
        if own:
            by_model.append(f"in {model.name}, " * (len(models) > 1) + ", ".join(own))
    return "; ".join(by_model)


def with_errors(items: pd.DataFrame, estimate: Estimate) -> pd.DataFrame:
    """Cells of "estimate (standard error)". Categories are headed by the user's own codes too."""
    scales = {
        (item.low, item.support.unit, item.reversed)
        for item in estimate.layout.items
        if item.categories
    }
    low, unit, is_reversed = next(iter(scales), (0, 1, False))
    items, columns = _with_shown_turns(items), {}
    for name in (name for name in items.columns if f"{name}_se" in items):
        heading, (stem, _, k) = name, name.rpartition("_")
        if stem == "beta" and len(scales) == 1 and not is_reversed:
            code = low + unit * int(k)
            words = {item.word(code) for item in estimate.layout.items if code <= item.high}
            is_worded = len(words) == 1 and words != {shown(code)}
            heading = f"{name} [{words.pop()}]" if is_worded else f"{name} [code {code:g}]"
        columns[heading] = list(map(_cell, items[name], items[f"{name}_se"], strict=True))
    return pd.DataFrame(columns, list(items.index))


def _with_shown_turns(items: pd.DataFrame) -> pd.DataFrame:
    """Peaks and their heights only where the data shows them. A reversed item has a trough."""
    if "has_peak" not in items or "peak" not in items:
        return items
    items = items.copy()
    items.loc[~(items["has_peak"] | items["has_trough"]), items.filter(like="height").columns] = (
        np.nan
    )
    for suffix in ("", "_se"):
        if items["has_trough"].any():
            trough = items[f"peak{suffix}"].where(items["has_trough"])
            items.insert(list(items).index("peak_se") + 1, f"trough{suffix}", trough)
        items[f"peak{suffix}"] = items[f"peak{suffix}"].where(items["has_peak"])
    return items


def _cell(value: float, error: float | None) -> str:
    if np.isnan(value):
        return "-"
    text = f"{value:.3f}" if abs(value) < 1e5 else f"{value:.1e}"
    if error is None or np.isnan(error):
        return text
    return f"{text} ({error:.3f})" if error < 1e3 else f"{text} ({error:.0e})"
