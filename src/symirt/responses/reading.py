"""Reading a table for a fit."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.names import as_list, by_item, first_match
from symirt.reading.table import default_names
from symirt.reading.words import listed
from symirt.responses import limits
from symirt.responses.arranging import columns, long
from symirt.responses.arranging.assembly import arrange_usable
from symirt.responses.arranging.matching import match
from symirt.responses.coding import coders, redundancy
from symirt.responses.covariates import formula
from symirt.responses.covariates.population import with_population
from symirt.responses.covariates.splitting import split_items
from symirt.responses.keying.reversing import with_keying
from symirt.responses.options import Options, parse_censor, parse_gap, parse_missing, parse_scale
from symirt.responses.remarks import Remarks, remarked
from symirt.responses.types import Coding, Demands, Responses
from symirt.responses.wording.options import key_by_item, labels_by_item
from symirt.responses.wording.reading import in_codes


def read(
    table: Any,
    demands: Demands | Mapping[str, Demands],
    *,
    items: Any = None,
    exclude: Any = None,
    scale: Any = None,
    reverse: Any = None,
    censor: Any = None,
    missing: Any = None,
    labels: Any = None,
    key: Any = None,
    group: Any = None,
    covariates: Any = None,
    wave: str | None = None,
    weights: str | None = None,
    cluster: str | None = None,
    split: Any = None,
    person: str | None = None,
    time: str | None = None,
    within: Any = None,
    max_gap: Any = None,
    duplicates: str | None = None,
    item: str | None = None,
    response: str | None = None,
    high: str | None = None,
    anchors: Mapping[str, Coding] | None = None,
    sheet: str | int | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Responses:
    """Check a DataFrame, an array or a file against a model's demands, or raise `InputError`.

    With several models, `demands` is by pattern of items. docs/data.md describes the options.
    """
    terms = formula.parse(covariates)
    options = Options(
        person=person,
        group=group,
        covariates=formula.columns_of(terms),
        wave=wave,
        weights=weights,
        cluster=cluster,
        time=time,
        within=as_list(within),
        item=item,
        response=response,
        max_gap=parse_gap(max_gap),
        duplicates=duplicates,
        sheet=sheet,
        decimal=decimal,
        encoding=encoding,
    )
    by_pattern = demands if isinstance(demands, Mapping) else {"*": demands}
    series = any(each.series for each in by_pattern.values())
    options.check(series)
    if censor is not None and all(each.support.is_discrete for each in by_pattern.values()):
        raise InputError(
            f"{keyword('censor')} is for sliders, and this model takes ratings. Leave it out."
        )
    source = columns.open_table(table, options, default_names)
    options = columns.find_roles(source, options)
    offered = source.names if options.item is None else long.item_names(source, options.item)
    noun = "column" if options.item is None else "item"
    names = columns.choose_items(offered, options.roles, items, exclude, noun)
    codes = by_item(missing, offered, "missing", parse_missing)
    options = replace(options, missing={name: codes[name] for name in names if name in codes})

    remarks = Remarks(list(source.notes))
    limits.check_size(len(names), len(source.index) if options.item is None else 0)
    if items is None:
        columns.refuse_background(source, names, series)
    known = (
        {ours: anchors[theirs] for theirs, ours in match(anchors, names).items()} if anchors else {}
    )
    scales = {name: each.ends for name, each in known.items() if each.ends}
    scales |= by_item(scale, offered, "scale", parse_scale)
    given = {**labels_by_item(labels, offered), **key_by_item(key, offered, names)}
    coded = in_codes(source, names, given, scales, options, known)
    remarks.notes += coded.notes
    wide = coded.table
    if options.item is not None:
        wide = long.widen(wide, names, coded.options, remarks)
    asked = first_match(by_pattern, offered, "model")
    if unmatched := [name for name in names if name not in asked]:
        raise InputError(
            f'{keyword("model")} gives no model for {listed(unmatched)}. End it with "*" for '
            f"all the other items, or leave these out with {keyword('exclude')}."
        )
    censors = {name: each.censor for name, each in known.items() if each.censor is not None}
    request = coders.Request(
        options=coded.options,
        scales=coded.scales(asked) | scales,
        censors=censors | by_item(censor, offered, "censor", parse_censor),
        are_chosen=items is not None,
    )
    values, found = coders.read_answers(wide, {n: asked[n] for n in names}, request, remarks)
    redundancy.check(values, found, request.are_chosen, remarks)
    if coded.labels:
        found = [replace(item, labels=coded.labels.get(item.name)) for item in found]

    responses = replace(arrange_usable(wide, values, found, series, options), demands=asked)
    if responses.names != source.names:
        responses.layout.options["columns"] = source.names
    turns = {name: each.reversed for name, each in known.items() if each.reversed is not None}
    responses = with_keying(remarked(responses, remarks), names, reverse, high, turns)
    described = coders.descriptions(responses.values, responses.layout.items)
    responses = with_population(remarked(responses, Remarks(described)), terms, codes)
    return split_items(responses, split)
