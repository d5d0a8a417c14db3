import numpy as np
import pytest

from benchmarks.languages.tools import in_r, run_r
from tests.languages.support import assert_agreement, assert_drawn_from, examples, needs

pytestmark = needs("Rscript")


@pytest.fixture
def r(modules, folder):
    """The numbers that an expression gives, with several models loaded together."""
    names = ["brm", "gpcm", "two_pl", "baum", "graded", "rasch_counts", "bessel", "tilted_slider"]
    sources = "".join(f'source("{name}.R")\n' for name in names)
    return lambda code: np.array(
        run_r(f"{sources}set.seed(1)\ncat(sprintf('%.17g', {{{code}}}))", folder).split(), float
    )


def test_every_model_agrees_with_python(modules, folder):
    assert_agreement(modules, in_r(modules, folder))


def test_draws_follow_the_law(modules, r):
    assert_drawn_from(r("brm_draw(rep(1, 9000), 0, 2)"), modules["brm"], 1, 0, 2)
    assert_drawn_from(r("two_pl_draw(rep(1, 9000), 0.5, 2)"), modules["two_pl"], 1, 0.5, 2)
    draws = r("gpcm_draw(rep(1, 9000), 0.5, c(0, -Inf, 1, -1))")
    assert_drawn_from(draws, modules["gpcm"], 1, 0.5, [0, -np.inf, 1, -1])
    assert set(draws) == {0, 2, 3}
    draws = r("rasch_counts_draw(rep(20, 4000), 0, 1)")
    assert_drawn_from(draws, modules["rasch_counts"], 20, 0, 1)


def test_a_sum_that_has_not_settled_gives_nan(r):
    calls = "bessel_icc(200, 0, 1), tilted_slider_icc(2e6, 0, 1e6), rasch_counts_draw(90, 0, 1)"
    assert np.isnan(r(f"c({calls})")).tolist() == [True] * 3
    np.testing.assert_allclose(r("rasch_counts_icc(90, 0, 1)"), np.exp(10))  # it needs no sum
    # The nodes crowd at the ends, so a spike there is resolved. This one is nearly half normal.
    half_normal_mean = 1e-3 * np.sqrt(2 / np.pi)
    np.testing.assert_allclose(r("tilted_slider_icc(1e6, 0, 1e6)"), half_normal_mean, rtol=1e-3)


def test_what_is_missing_or_outside_its_domain_gives_nan_and_no_warning(modules, r):
    found = r("gpcm_log_likelihood(c(1, NA, 3, 0.5, -1, 1), c(0, 0, 0, 0, 0, NA), 1, 0:2)")
    assert found[0] == pytest.approx(modules["gpcm"].log_likelihood(1, 0, 1, [0, 1, 2]))
    assert np.isnan(found[1:]).all()
    nothing_valid = r(
        "c(brm_gradient(2, 0, 0, 0), gpcm_gradient(NA, 0, 1, 0:1), brm_draw(NA, 0, 0))"
    )
    assert np.isnan(nothing_valid).tolist() == [True] * 8


@pytest.mark.parametrize("function", ["icc", "icc_gradient", "probabilities"])
def test_graded_steps_out_of_order_give_nan(modules, r, function):
    assert np.isnan(r(f"graded_{function}(0, 1, c(-1, 1))")).all()
    for steps, in_r_code in (([1], "1"), ([1, -np.inf, -np.inf], "c(1, -Inf, -Inf)")):
        expected = getattr(modules["graded"], function)(0.5, 1, steps)
        np.testing.assert_allclose(r(f"graded_{function}(0.5, 1, {in_r_code})"), expected)


def test_results_have_the_shapes_and_names_that_r_expects(r):
    checks = """
        stopifnot(identical(dim(brm_icc(matrix(0, 2, 3), 0, 0)), c(2L, 3L)))
        stopifnot(identical(brm_icc(numeric(), 0, 0), numeric()))
        stopifnot(identical(outer(0:1, 0:1, brm_icc, tau = 0)[2, 2], 0.5))
        columns <- colnames(gpcm_gradient(0, 0, 1, 0:1))
        stopifnot(identical(columns, c("theta", "alpha", "beta_0", "beta_1")))
        logistic <- exp <- "the user's own"
        baum_item_peak(delta = 1, lambda_ = 0, tau = 0, alpha = 1, beta = 1, gamma = 2)
    """
    assert r(checks) == [1]


@pytest.mark.parametrize(
    ("code", "message"),
    [("brm_icc(1:4, 1:2, 0)", "theta 4, delta 2"), ("brm_icc(factor(3), 0, 0)", "must be numeric")],
)
def test_arguments_that_r_would_misread_are_refused(r, code, message):
    with pytest.raises(RuntimeError, match=message):
        r(code)


def test_the_manuals_example_gives_symirts_score(manual):
    folder, scores = manual
    assert float(run_r(examples("r")[0], folder)) == pytest.approx(scores[0], abs=1e-3)
