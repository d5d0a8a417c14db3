"""Generated functions take what a ufunc takes, and each point's result is that of its numbers."""

import pickle
import tracemalloc
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from hypothesis import given as for_all
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import mutually_broadcastable_shapes

from benchmarks.calls import as_array
from benchmarks.definitions import MODELS
from symirt.generated import baum, brm, pcm, rasch, richards
from tests.generated.support import (
    FUNCTIONS,
    argument_names,
    arguments,
    assert_same,
    at_point,
    call,
    every_function,
    generated,
)


def table(model, name, persons, items):
    """A column of traits against a row of items, with a response in each cell."""
    shapes = dict.fromkeys(MODELS[model].traits, (persons, 1))
    shapes |= dict.fromkeys(["x", "previous"], (persons, items))
    return arguments(model, name, (items,), **shapes)


@pytest.mark.parametrize("model", MODELS)
def test_parameters_follow_the_traits(model):
    definition, names = MODELS[model], import_module(f"symirt.generated.{model}").PARAMETERS
    assert list(names) == definition.item_scalars + list(definition.vectors)
    leading = definition.traits + ["previous"] * definition.serial
    assert argument_names(model, "icc") == [*leading, *names]


@settings(max_examples=300)
@for_all(st.sampled_from(FUNCTIONS), st.data())
def test_any_shapes_broadcast(function, data):
    names = argument_names(*function)
    drawn = data.draw(
        mutually_broadcastable_shapes(num_shapes=len(names), min_side=0, max_side=3, max_dims=3)
    )
    given = arguments(*function, **dict(zip(names, drawn.input_shapes, strict=True)))
    result, shape = call(*function, given), drawn.result_shape
    assert result.shape == shape + call(*function, arguments(*function)).shape
    for index in np.ndindex(shape):
        assert_same(np.asarray(result[index]), at_point(*function, given, shape, index))


@every_function
def test_a_table_in_several_blocks_agrees_with_its_points(model, name):
    shape = (11_000, 3)
    given = table(model, name, *shape)
    result = call(model, name, given)
    for index in [(0, 0), (5_000, 2), (10_921, 1), (10_922, 0), (10_999, 2)]:
        assert_same(np.asarray(result[index]), at_point(model, name, given, shape, index))


@pytest.mark.parametrize("shape", [(70_000,), (3, 40_000), (300, 2, 300), (190, 190, 190)])
def test_blocks_cover_any_shape(shape):
    rng = np.random.default_rng(0)
    theta, delta = rng.normal(size=(shape[0], *[1] * len(shape[1:]))), rng.normal(size=shape[1:])
    assert np.abs(rasch.icc(theta, delta) - 1 / (1 + np.exp(delta - theta))).max() < 1e-15


def test_points_that_overflow_are_mended_in_every_block():
    theta = np.zeros((40_000, 1))
    theta[::9_999] = -700
    expected = np.where(theta == 0, np.log(0.5), -700 * np.array([2.0, 4.0]))
    actual = richards.log_likelihood(1, theta, 0, [2, 4], [2, 4], 0)
    np.testing.assert_allclose(actual, expected, rtol=1e-14, strict=True)


@every_function
def test_lists_integers_and_names_give_what_float_arrays_give(model, name):
    given = {
        argument: np.ceil(values) * (argument not in ("guess", "censor"))
        for argument, values in arguments(model, name, (2,)).items()
    }
    if "censor" in given:
        given["censor"] += 0.25
    expected = call(model, name, given)
    whole = {key: v if key == "censor" else v.astype(np.int8) for key, v in given.items()}
    assert_same(call(model, name, whole), expected)
    assert_same(call(model, name, {key: v.tolist() for key, v in whole.items()}), expected)
    assert_same(call(model, name, {key: v.astype("f4") for key, v in given.items()}), expected)
    assert_same(call(model, name, {key: v[0] for key, v in whole.items()}), expected[0, ...])
    assert_same(as_array(generated(model, name)(**dict(reversed(given.items())))), expected)


@every_function
def test_no_points_give_an_empty_result(model, name):
    entry = call(model, name, arguments(model, name)).shape
    assert call(model, name, arguments(model, name, (0,))).shape == (0, *entry)
    assert call(model, name, table(model, name, 0, 2)).shape == (0, 2, *entry)


@every_function
def test_arguments_are_neither_changed_nor_returned(model, name):
    given = arguments(model, name, (2,))
    for values in given.values():
        values.flags.writeable = False
    result = call(model, name, given)
    assert result.flags.writeable
    assert not any(np.shares_memory(result, values) for values in given.values())


def test_numbers_give_a_number():
    for theta in (1, 1.0, True, np.float32(1), np.int8(1), np.array(1.0), np.nan):
        assert type(rasch.icc(theta, 0)) is type(pcm.icc(theta, [0, 0])) is np.float64
        assert [type(shape) for shape in brm.shapes(theta, 0, 0)] == [np.float64] * 2


def test_unsigned_and_boolean_responses_do_not_wrap_around():
    expected = [-np.log1p(np.e), -np.log1p(1 / np.e)]
    for x in (np.uint8([0, 1]), np.array([False, True]), pd.Series([0, 1])):
        np.testing.assert_allclose(rasch.log_likelihood(x, 1, 0), expected, rtol=1e-14)
        np.testing.assert_allclose(pcm.log_likelihood(x, 1, [0, 0]), expected, rtol=1e-14)


def test_censor_is_zero_unless_given():
    # At theta = delta and tau = log 4, the density is 6x(1 − x).
    assert brm.log_likelihood(0.001, 0, 0, np.log(4)) == pytest.approx(np.log(6 * 0.001 * 0.999))


@pytest.mark.parametrize(
    ("bad_call", "error", "words"),
    [
        (lambda: rasch.icc(0), TypeError, "missing.*delta"),
        (lambda: rasch.icc(0, 0, 0), TypeError, "too many"),
        (lambda: rasch.icc(0, 0, theta=0), TypeError, "multiple values"),
        (lambda: brm.gradient(0.5, 0, 0, 0, censer=0.1), TypeError, "censer"),
        (lambda: brm.gradient(0.5, 0, 0, censor=0.1), TypeError, "missing.*tau"),
        (lambda: brm.gradient(0.5, 0, 0, 0, 0.1, censor=0.1), TypeError, "multiple values"),
        (lambda: rasch.icc("1", 0), TypeError, "cast"),
        (lambda: rasch.icc(None, 0), TypeError, "cast"),
        (lambda: rasch.icc(1j, 0), TypeError, "cast"),
        (lambda: rasch.icc([0, 1], [0, 1, 2]), ValueError, "broadcast"),
        (lambda: pcm.icc(0, 1.0), ValueError, "last axis"),
        (lambda: pcm.icc(0, []), ValueError, "last axis"),
    ],
)
def test_a_bad_call_raises(bad_call, error, words):
    with pytest.raises(error, match=words):
        bad_call()


def test_numpy_settings_are_left_as_they_were():
    before = np.geterr(), np.getbufsize()
    rasch.icc(np.zeros(100_000), 0)
    assert (np.geterr(), np.getbufsize()) == before


def test_functions_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(baum.hessian)) is baum.hessian


@pytest.mark.parametrize(
    ("model", "name", "persons"),
    [
        ("rasch", "icc", 200_000),
        ("baum", "information", 200_000),
        ("baum", "log_likelihood", 200_000),
        ("richards", "hessian", 20_000),
        ("level_variability", "log_likelihood", 200_000),
        ("gpcm", "gradient", 50_000),
    ],
)
def test_working_memory_is_near_the_size_of_the_result(model, name, persons):
    given = table(model, name, persons, 20)
    tracemalloc.start()
    try:
        result = call(model, name, given)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert result.nbytes <= peak <= 1.3 * result.nbytes
