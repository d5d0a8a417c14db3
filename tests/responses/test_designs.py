"""Keying where people answer different items. All the data is simulated."""

import re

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


def keyed_at_random(seed):
    """An adaptive test in which 30% of the items are stored reversed, and which those are."""
    table, _ = adaptive(seed, persons=3000, items=100, length=15)
    table = table.loc[:, table.nunique() > 1]
    turned = table.columns[np.random.default_rng(seed).random(table.shape[1]) < 0.3]
    return table.assign(**1 - table[turned]), set(turned)


@pytest.mark.parametrize("seed", range(3))
def test_an_adaptive_test_is_reversed_only_where_the_answers_show_it(seed):
    table, turned = keyed_at_random(seed)
    found = read(table, BINARY, reverse="auto")
    (doubt,) = [text for text in found.warnings if "cannot tell the direction" in text]
    named = set(re.findall(r"q\d+", doubt))
    assert set(reversed_items(found)) == turned - named
    assert table[list(named)].count().sum() < 0.1 * table.count().sum()


def test_a_model_without_slopes_refuses_a_keying_that_the_answers_cannot_tell():
    table, turned = keyed_at_random(0)
    with pytest.raises(InputError, match=r"cannot tell the direction of \d+ items.*exclude="):
        read(table, RISING, reverse="auto")
    assert set(reversed_items(read(table, RISING, reverse=list(turned)))) == turned


def test_gaps_that_follow_another_trait_do_not_set_the_keying():
    rng = np.random.default_rng(0)
    theta, other = rng.normal(size=(2, 2000, 1))
    signs, places = np.resize([1, 1, -1], 30), np.linspace(-2, 2, 30)
    answers = rng.random((2000, 30)) < expit(signs * theta + 0.4 * other)
    table = pd.DataFrame(answers * 1).where(abs(other - places) < 1)
    assert reversed_items(read(table, BINARY, reverse="auto")) == [str(k) for k in range(2, 30, 3)]


def test_booklets_carry_the_keying_along_their_chain():
    rng = np.random.default_rng(0)
    signs = np.resize([1, 1, -1], 30)
    answers = rng.random((1500, 30)) < expit(1.5 * signs * rng.normal(size=(1500, 1)))
    first = 5 * (np.arange(1500)[:, None] % 5)
    table = pd.DataFrame(answers * 1).where((first <= range(30)) & (range(30) < first + 10))
    assert reversed_items(read(table, BINARY, reverse="auto")) == [str(k) for k in range(2, 30, 3)]


def test_an_adaptive_test_is_not_simulated():
    """With new persons in its pattern of gaps, two in five of its sound items seemed to misfit."""
    table, _ = adaptive(0)
    fit, other = (symirt.fit(table, model) for model in ("rasch", "three_pl"))
    for simulating in (
        fit.bootstrap,
        fit.item_fit,
        lambda n: symirt.compare(fit, other, bootstrap=n),
    ):
        with pytest.raises(InputError, match="the trait decided who answered q1, "):
            simulating(19)
    assert not fit.item_fit()["misfit"].any()


def test_forms_for_known_groups_are_simulated():
    rng = np.random.default_rng(0)
    grade = np.repeat([0, 1], 500)
    theta = rng.normal(3 * grade - 1.5)[:, None]
    table = pd.DataFrame(
        rng.random((1000, 12)) < expit(theta - np.linspace(-2, 2, 12)), dtype=float
    )
    table.iloc[:500, 9:] = table.iloc[500:, :3] = np.nan
    with pytest.raises(InputError, match="known groups"):
        symirt.fit(table, "rasch").bootstrap(2)
    fit = symirt.fit(table.assign(grade=grade), "rasch", group="grade")
    assert fit.bootstrap(2, rng=0)["converged"].all()
