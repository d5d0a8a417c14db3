from dataclasses import replace

import pytest

from symirt.errors import InputError
from symirt.responses import MISSING, read, transitions
from tests.responses.support import BINARY, DIARY, RATING, SLIDER

WRIGHT = {"items": "active,alert,attentive,determined,inspired", "person": "id", "time": "day"}
FRIED = {"items": "relax:nervous", "person": "id", "time": "beep", "within": "day"}


def rising(demands):
    return replace(demands, rising=True)


@pytest.mark.parametrize(
    ("name", "demands", "options"),
    [
        ("epia", SLIDER, {"scale": (0, 112)}),
        ("selfeff", SLIDER, {"scale": (0, 11)}),
        ("lsat6", BINARY, {}),
        ("lsat7", BINARY, {}),
        ("science", RATING, {}),
        ("bfi", RATING, {"items": "N1:N5"}),
    ],
)
def test_ordinary_scales_draw_no_complaint(data, name, demands, options):
    assert read(data(f"{name}.csv"), rising(demands), **options).warnings == ()


def test_the_reverse_keyed_agreeableness_item_is_named(data):
    with pytest.raises(InputError, match=r"rest: A1\. "):
        read(data("bfi.csv"), rising(RATING), items="A1:A5")


@pytest.mark.parametrize(("high", "count"), [("Happy", 24), (None, 16)])
def test_emotions_are_keyed_by_their_first_component(data, high, count):
    options = {"scale": (0, 100), "group": "Induction", "reverse": "auto", "high": high}
    items = read(data("noel_emotions.csv"), SLIDER, **options).layout.items
    assert sum(item.reversed for item in items) == count


def test_the_vote_and_the_heaps_among_thermometers_are_named(data):
    path = data("anes2008_thermometers.csv")
    with pytest.raises(InputError, match="presvote"):
        read(path, SLIDER, scale=(0, 100))
    assert "biden (26% on 50)" in read(path, SLIDER, scale=(0, 100), exclude="presvote").warnings[0]


@pytest.mark.parametrize(
    ("name", "options", "count"),
    [("wright_diary", WRIGHT, 41_324), ("fried2021_esm", FRIED | {"duplicates": "first"}, 11_101)],
)
def test_diaries_have_their_reference_transitions(data, name, options, count):
    current, _ = transitions(read(data(f"{name}.csv"), rising(DIARY), **options))
    assert (current != MISSING).sum() == count
