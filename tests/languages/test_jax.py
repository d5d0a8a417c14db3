import numpy as np
import pytest

from benchmarks.languages.tools import in_jax, jax_functions
from tests.languages.support import assert_agreement, assert_drawn_from, examples

jax = pytest.importorskip("jax")


# One model for each way of computing. benchmarks/languages runs them all.
BUILT_IN = ["baum", "rlpe", "level_variability", "crm", "graded", "ggum"]


@pytest.mark.parametrize("name", [*BUILT_IN, "taken_names", "log_log", "bessel", "tilted_slider"])
def test_a_model_agrees_with_python(modules, folder, name):
    assert_agreement(modules, in_jax({name: modules[name]}, folder))


def test_second_derivatives_pass_through_a_censored_end(modules, folder):
    """Here both shapes are 1, where the continued fraction ends at once."""
    function = jax_functions("brm", folder)["log_likelihood"]
    found = jax.jit(jax.grad(jax.grad(function, 1), 1))(1.0, 0.0, 0.0, 0.0, 0.1)
    assert found == pytest.approx(modules["brm"].hessian(1, 0, 0, 0, 0.1)[0, 0], rel=1e-9)


def test_a_masked_answer_adds_nothing_to_a_gradient(modules, folder):
    function, beta = jax_functions("gpcm", folder)["log_likelihood"], np.array([0, -np.inf, 1])
    x = np.array([2, np.nan, 3, 0.5])
    assert np.isnan(function(x, 0.5, 1, beta)).tolist() == [False, True, True, True]
    found = jax.grad(lambda beta: jax.numpy.nansum(function(x, 0.5, 1, beta=beta)))(beta)
    np.testing.assert_allclose(found, modules["gpcm"].gradient(2, 0.5, 1, beta)[2:])


def test_counts_are_drawn_from_their_law_or_else_are_nan(modules, folder):
    draw, key = jax_functions("rasch_counts", folder)["draw"], jax.random.key(0)
    assert_drawn_from(
        np.array(draw(key, np.full(2000, 20), 0, 1)), modules["rasch_counts"], 20, 0, 1
    )
    assert np.isnan(draw(key, np.full(2000, 90), 0, 1)).all()


def test_graded_steps_out_of_order_give_nan(modules, folder):
    steps = np.array([[-1, 1], [1, -np.inf]])
    functions = jax_functions("graded", folder)
    assert np.isnan(functions["probabilities"](0.5, 1, steps[0])).all()
    found = functions["icc"](0.5, 1, steps)
    np.testing.assert_allclose(found, [np.nan, modules["graded"].icc(0.5, 1, steps[1])])


def test_arguments_broadcast_as_in_numpy(modules, folder):
    arguments = np.linspace(-1, 1, 4)[:, None], [1, 2], [[0, 1, 0], [0, 0, 1]]
    found = jax_functions("gpcm", folder)["probabilities"](*arguments)
    np.testing.assert_allclose(found, modules["gpcm"].probabilities(*arguments), strict=True)


def test_it_works_in_single_precision(modules, folder):
    function, x = jax_functions("brm", folder)["log_likelihood"], np.array([0, 0.3, 1])
    with jax.enable_x64(False):
        found = function(x, 2, 0, 1, censor=0.01)
    assert found.dtype == "float32"
    np.testing.assert_allclose(found, modules["brm"].log_likelihood(x, 2, 0, 1, 0.01), rtol=1e-4)


@pytest.mark.parametrize(("name", "item"), [("brm", (0, 2)), ("gpcm", (0.5, [0, 1, -1]))])
def test_draws_follow_the_law(modules, folder, name, item):
    draws = jax_functions(name, folder)["draw"](jax.random.key(1), np.ones(9000), *item)
    assert_drawn_from(np.asarray(draws), modules[name], 1, *item)


def test_the_manuals_example_gives_symirts_scores(manual, monkeypatch):
    folder, scores = manual
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    exec(examples("py")[-1], names := {})
    np.testing.assert_allclose(names["scores"], scores, atol=1e-3)
