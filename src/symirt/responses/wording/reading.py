"""A table with codes in place of its words: for a fit, and for new data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from symirt.errors import InputError
from symirt.keywords import keyword
from symirt.reading.table import Table
from symirt.reading.words import counted, listed
from symirt.responses.coding.categories import Ends
from symirt.responses.options import Options
from symirt.responses.types import Coding, Demands
from symirt.responses.wording.deciding import decide, stated
from symirt.responses.wording.labels import Labels
from symirt.responses.wording.messages import describe
from symirt.responses.wording.options import Given
from symirt.responses.wording.translating import answers_by_item, may_have_words, translated


@dataclass(frozen=True)
class Coded:
    table: Table
    options: Options
    """Those to read it with."""
    labels: dict[str, Labels] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def scales(self, demands: Mapping[str, Demands]) -> dict[str, Ends]:
        """The ends of the items whose labels list every answer, chosen or not."""
        scales = {}
        for name, labels in self.labels.items():
            if labels.kind == "names":
                continue
            codes = [0.0, 1.0] if labels.kind == "key" else list(labels.codes.values())
            if (count := demands[name].categories) not in (None, len(codes)):
                raise InputError(
                    f"{name!r} has {counted(len(codes), 'answer')}: {listed(labels.codes)}. This "
                    f"model takes {count}. Use pcm or gpcm, declare some with "
                    f"{keyword('missing')}, or merge some by giving {keyword('labels')} a dict of "
                    "their codes."
                )
            if len(codes) > 1:
                scales[name] = min(codes), max(codes)
        return scales


def in_codes(
    table: Table,
    names: Sequence[str],
    given: Mapping[str, Given],
    scales: Mapping[str, Ends],
    options: Options,
    anchors: Mapping[str, Coding],
) -> Coded:
    asked = [name for name in names if name in given]
    known = {
        name: each.labels for name, each in anchors.items() if each.labels and each.labels.codes
    }
    given = {**known, **given}
    if not (given or may_have_words(table, names, options)):
        return Coded(table, options)
    answers = answers_by_item(table, names, options)
    labels = decide(answers, given, scales)
    if asked and not any(name in labels for name in asked):
        raise InputError(
            f"{keyword('labels')} fits no item: the answers are numbers, and do not span as many "
            f"codes as there are labels. Give their ends with {keyword('scale')}."
        )
    notes = describe(labels, answers)
    return Coded(*translated(table, answers, labels, options), labels, notes)


def in_known_codes(
    table: Table, known: Mapping[str, Labels | None], options: Options
) -> tuple[Table, Options]:
    """Where a fit had bare numbers, new data may have them with words beside them."""
    if not (any(known.values()) or may_have_words(table, list(known), options)):
        return table, options
    answers, labels = answers_by_item(table, list(known), options), {}
    for name, own in answers.items():
        found = known[name] or (stated(own, None) if own.has_words else None)
        if found and (known[name] or found.kind == "names"):
            labels[name] = found
    return translated(table, answers, labels, options)
