"""What a refusal and the summary say about words."""

from collections.abc import Mapping, Sequence
from typing import NoReturn

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.words import CHOOSE, counted, listed, shown
from symirt.responses.wording.labels import Cell, Labels, spelling
from symirt.responses.wording.translating import Answers

_MOST_WORDS = 15
"""A column with more different words than this is free text."""
_MOST_SCALES = 12
"""Those that the summary spells out."""
_USUAL_ORDER = (
    "wrong, incorrect, no, never, none, not at all, strongly disagree, very dissatisfied, "
    "very poor, disagree, dissatisfied, poor, somewhat disagree, slightly disagree, almost never, "
    "rarely, seldom, a little, slightly, several days, mild, low, fair, neutral, undecided, "
    "neither agree nor disagree, sometimes, somewhat, moderate, moderately, medium, "
    "slightly agree, somewhat agree, agree, satisfied, good, often, quite a bit, "
    "more than half the days, high, severe, very often, almost always, very good, very much, "
    "strongly agree, very satisfied, very severe, nearly every day, always, extremely, excellent, "
    "yes, correct, right"
)
_RANKS = {word: rank for rank, word in enumerate(_USUAL_ORDER.split(", "))}
"""Only to sort a suggestion, which the user then checks. No data is read by it."""


def refuse_unordered(columns: Sequence[Answers]) -> NoReturn:
    """Show the words that were found, as an option to put in order and paste."""
    for own in columns:
        if not 1 < len(own.given) <= _MOST_WORDS and not _shares_words(own, columns):
            raise InputError(
                f"{own.place(_first_word(own))}, which is not a number. If it means no answer, "
                f"declare it with {keyword('missing')}; if the column is not an item, {CHOOSE}."
            )
    scales = _scales(columns)
    is_one_scale = len(set(map(tuple, scales.values()))) == 1
    suggestion = scales.popitem()[1] if is_one_scale else scales
    option, first = keyword("labels", suggestion), columns[0]
    if any(cell.word is None for cell in first.given):
        advice = (
            f"It is a word among numbers. If it means no answer, declare it with "
            f"{keyword('missing', [_first_word(first).text])}; if it is an answer, list them all "
            f"from the lowest to the highest, as in {option}"
        )
    else:
        advice = (
            f"Words need an order: check that these run from the lowest to the highest, and give "
            f"them as {option}. Move any that mean no answer to {keyword('missing')}; mark "
            f"multiple choice with {keyword('key')}"
        )
    raise InputError(
        f"{first.place(_first_word(first))}, which is not a number. {advice}; if the column is "
        f"not an item, {CHOOSE}."
    )


def _shares_words(own: Answers, columns: Sequence[Answers]) -> bool:
    """Whether its only word is one of another item's, so that it is just a constant item."""
    varied = (other for other in columns if len(other.given) > 1)
    return len(own.given) == 1 and any(own.given[0] in other.given for other in varied)


def _first_word(own: Answers) -> Cell:
    return next(cell for cell in own.given if cell.number is None)


def _scales(columns: Sequence[Answers]) -> dict[str, list[str]]:
    """The words by items. An item joins a scale that has over half of its own words."""
    scales: list[tuple[list[str], dict[str, Cell]]] = []
    for own in sorted(columns, key=lambda own: -len(own.given)):
        words = {spelling(cell.text): cell for cell in own.given}
        alike = (s for s in scales if 2 * len(words.keys() & s[1].keys()) > len(words))
        if scale := next(alike, None):
            scale[0].append(own.name)
            scale[1].update(words | scale[1])
        else:
            scales.append(([own.name], words))
    by_items: dict[str, list[str]] = {}
    for names, words in scales:
        ordered = [cell.text for cell in sorted(words.values(), key=_likely_place)]
        # In a list of items, a name must not have a comma of its own.
        by_items |= dict.fromkeys(names if "," in "".join(names) else [",".join(names)], ordered)
    return by_items


def _likely_place(cell: Cell) -> tuple[float, float, str]:
    word = spelling(cell.text)
    if cell.number is not None:
        return _RANKS["neutral"], cell.number, word
    return _RANKS.get(word, len(_RANKS)), 0, word


def describe(labels: Mapping[str, Labels], answers: Mapping[str, Answers]) -> list[str]:
    by_scale: dict[str, list[str]] = {}
    for name, own in labels.items():
        if own.kind != "key" and own.codes:
            pairs = sorted(own.codes.items(), key=lambda pair: pair[1])
            scale = listed(f"{shown(code)} = {w}" for w, code in pairs if w != shown(code))
            by_scale.setdefault(scale, []).append(name)
    notes = [f"In {listed(names, 5)}: {scale}." for scale, names in by_scale.items() if scale]
    if len(notes) > _MOST_SCALES:
        notes[_MOST_SCALES:] = ["The other items' words were read in the same way."]
    if marked := [name for name, own in labels.items() if own.kind == "key"]:
        choices = sorted({cell.text for name in marked for cell in answers[name].given})
        notes.append(
            f"Marked {counted(len(marked), 'item')} by the key: 1 for the right choice among "
            f"{listed(choices, 12)}, and 0 for any other. An empty cell is no answer, not a "
            "wrong one."
        )
    return notes
