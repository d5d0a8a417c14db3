"""Where each item's labels come from: the analyst, or an order that the data itself states."""

import re
from collections import Counter
from collections.abc import Mapping

import pandas as pd

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.words import CHOOSE, counted, span
from symirt.responses.coding.categories import Ends
from symirt.responses.wording.labels import Cell, Labels, spelling
from symirt.responses.wording.messages import refuse_unordered
from symirt.responses.wording.options import Given
from symirt.responses.wording.translating import Answers

_NON_ANSWER = re.compile(
    r"\b(do ?n[o']?t know|dk|refus\w+|declined|not applicable|does ?n[o']?t apply|inap\w*"
    r"|no (answer|response|opinion)|not (answered|asked|ascertained|stated)|skipped|missing"
    r"|prefer not|rather not (say|answer)|can(no|')t (say|choose)|n/a"
    r"|weiss nicht|keine angabe|ne sai[st] pas|no sabe|no contesta|weet niet)\b"
)
"""Such a label beyond the end of a scale is asked about. Nothing is dropped on its account."""


def decide(
    answers: Mapping[str, Answers], given: Mapping[str, Given], scales: Mapping[str, Ends]
) -> dict[str, Labels]:
    """The labels of each item that has any. Words that nothing puts in order are refused."""
    found: dict[str, Labels] = {}
    unordered = []
    for name, own in answers.items():
        labels = given.get(name)
        if isinstance(labels, list):
            labels = _from_list(own, labels, scales.get(name), answers, given)
        elif labels and labels.kind == "names" and not own.has_words:
            labels = labels if _covers(labels, own) else None
        if labels is None and own.has_words:
            labels = stated(own, scales.get(name))
            if labels is None:
                unordered.append(own)
        if labels is not None:
            found[name] = labels
    if unordered:
        refuse_unordered(unordered)
    return found


def on_scale(name: str, words: list[str], scale: Ends | None) -> Labels:
    """With a word too few, every other might be given the wrong code."""
    if scale and scale[1] - scale[0] + 1 != len(words):
        raise InputError(
            f"{name!r} is given {counted(len(words), 'answer')}, but its scale runs from "
            f"{span(*scale)}. List every answer with {keyword('labels')}, or mend "
            f"{keyword('scale')}."
        )
    return Labels.in_order(words, scale[0] if scale else 0.0)


def _covers(labels: Labels, own: Answers) -> bool:
    """Whether an item of numbers may be on the labels' scale. One label says nothing against it."""
    low, high = min(labels.codes.values()), max(labels.codes.values())
    return low == high or all(low <= (cell.number or 0) <= high for cell in own.given)


def _from_list(
    own: Answers,
    words: list[str],
    scale: Ends | None,
    answers: Mapping[str, Answers],
    given: Mapping[str, Given],
) -> Labels | None:
    """A list orders an item's words, or names its numbers if there are as many of them."""
    labels = Labels.in_order(words, scale[0] if scale else 0.0)
    has_own_words = any(cell.number is None for cell in own.given)
    if has_own_words or not own.given or all(labels.code(c) is not None for c in own.given):
        return on_scale(own.name, words, scale)
    if own.has_words:
        is_meant = any(labels.code(cell) is not None for cell in own.given if cell.word)
        return on_scale(own.name, words, scale) if is_meant else None
    if scale is None:
        alike = (a for name, a in answers.items() if given.get(name) == words and not a.has_words)
        numbers = [cell.number or 0 for each in alike for cell in each.given]
        scale = min(numbers), max(numbers)
    if scale[1] - scale[0] + 1 != len(words):
        return None
    return Labels(Labels.in_order(words, scale[0]).codes, "names")


def stated(own: Answers, scale: Ends | None) -> Labels | None:
    """By value labels, leading numbers or an ordered Categorical."""
    dtype = own.series.dtype
    is_ordered = isinstance(dtype, pd.CategoricalDtype) and dtype.ordered
    offered = (
        own.series.cat.categories if is_ordered else own.table.value_labels.get(own.column, {})
    )
    cells = [*map(own.cell, offered), *own.given]
    cells = [c for c in dict.fromkeys(cells) if not (c.is_blank or own.is_missing(c))]
    if all(cell.number is not None for cell in cells):
        cells.sort(key=lambda cell: cell.number or 0)
        return _by_number(_without_non_answers(own, cells))
    if is_ordered:
        words = [cell.text for cell in _without_non_answers(own, cells)]
        return on_scale(own.name, words, scale)
    return None


def _by_number(cells: list[Cell]) -> Labels:
    """A word that several codes share, such as "…" between two ends, names none of them."""
    pairs = {(spelling(c.word), c.number): c for c in cells if c.word}
    uses = Counter(word for word, _ in pairs)
    named = [cell for (word, _), cell in pairs.items() if uses[word] == 1]
    return Labels({str(cell.word): cell.number or 0.0 for cell in named}, "names")


def _without_non_answers(own: Answers, cells: list[Cell]) -> list[Cell]:
    """`cells` are in order. Between two answers, "Don't know" may well be the midpoint."""
    inner = [at for at, c in enumerate(cells) if not _NON_ANSWER.search(spelling(c.word or ""))]
    kept = cells[inner[0] : inner[-1] + 1] if inner else []
    beyond = set(cells) - set(kept)
    for cell in own.given:
        if cell in beyond:
            label = f", labelled {cell.word!r}" * (str(cell.word) not in cell.text)
            raise InputError(
                f"{own.place(cell)}{label}, which would be fitted as an end of its scale. If it "
                f"means no answer, declare it with {keyword('missing', [str(cell.word)])}; if it "
                f"is a category, list them all with {keyword('labels')}; if the column is not an "
                f"item, {CHOOSE}."
            )
    return kept
