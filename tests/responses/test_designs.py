"""Keying where people answer different items. All the data is simulated."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import symirt
from symirt import InputError
from symirt.responses import read
from tests.responses.support import BINARY, RISING


def adaptive(seed, persons=1500, items=40, length=12):
    """A Rasch test that steps to a harder item after a right answer, and else to an easier."""
    rng = np.random.default_rng(seed)
    difficulty, theta = np.linspace(-2.5, 2.5, items), rng.normal(size=persons)
    answers, level = np.full((persons, items), np.nan), np.zeros(persons)
    for step in range(length):
        distance = abs(level[:, None] - difficulty) + 0.3 * rng.random(answers.shape)
        item = np.where(np.isnan(answers), distance, np.inf).argmin(axis=1)
        right = rng.random(persons) < expit(theta - difficulty[item])
        answers[np.arange(persons), item] = right
        level += (right - expit(level - difficulty[item])) / (1 + (step + 1) / 4)
    return pd.DataFrame(answers).add_prefix("q"), theta


def reversed_items(responses):
    return [item.name for item in responses.layout.items if item.reversed]


@pytest.mark.parametrize("seed", range(3))
def test_an_adaptive_test_is_neither_reversed_nor_refused(seed):
    table, _ = adaptive(seed)
    component = np.linalg.eigh((table - table.mean()).fillna(0).corr().fillna(0))[1][:, -1]
    assert min((component > 0).sum(), (component < 0).sum()) > 5  # so the raw one would mislead
    assert reversed_items(read(table, BINARY, reverse="auto")) == []
    assert read(table, RISING).values.shape[1] == len(table)


def test_slopes_in_an_adaptive_test_start_on_the_right_side():
    table, theta = adaptive(0, persons=3000, length=16)
    fit = symirt.fit(table.loc[:, table.count() > 200], "two_pl")
    assert (fit.items["alpha"] > 0).all()
    assert np.corrcoef(fit.persons["theta"], theta)[0, 1] > 0.85


def test_a_miskeyed_item_in_an_adaptive_test_is_found():
    table, _ = adaptive(1, persons=3000)
    table["q20"] = 1 - table["q20"]
    with pytest.raises(InputError, match=r"against the rest: q20\."):
        read(table, RISING)
    found = read(table, BINARY, reverse="auto")
    assert reversed_items(found) == ["q20"]
    assert any("say little about the direction" in text for text in found.warnings)


def test_booklets_carry_the_keying_along_their_chain():
    rng = np.random.default_rng(0)
    signs = np.resize([1, 1, -1], 30)
    answers = rng.random((1500, 30)) < expit(1.5 * signs * rng.normal(size=(1500, 1)))
    first = 5 * (np.arange(1500)[:, None] % 5)
    table = pd.DataFrame(answers * 1).where((first <= range(30)) & (range(30) < first + 10))
    assert reversed_items(read(table, BINARY, reverse="auto")) == [str(k) for k in range(2, 30, 3)]
