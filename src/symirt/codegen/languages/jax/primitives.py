"""The primitives in JAX. symirt reads this file as text, and a module gets those that it calls.

One that is marked `custom_jvp` is given the derivative rule of its twin in `symbolic.primitives`.
"""

import functools
import inspect
import math

import jax
import jax.numpy as jnp
from jax.scipy import special


def pointwise(vectors=(), valid=lambda **_: []):
    """Carry a formula for one point over arrays. Each of `vectors` keeps its last axis."""

    def decorate(formula):
        signature = inspect.signature(formula)

        def at_point(point, keys):
            known = [~jnp.isnan(value).any() for value in point.values()]
            is_valid = jnp.array([*known, *valid(**point)]).all()
            # The inner `where` keeps an invalid point's NaN out of the gradient.
            result = formula(*keys, **{k: jnp.where(is_valid, v, 0.25) for k, v in point.items()})
            return jax.tree.map(lambda value: jnp.where(is_valid, value, jnp.nan), result)

        @jax.jit
        def over_points(arrays, keys):
            own = {name: a.shape[-1:] if name in vectors else () for name, a in arrays.items()}
            shapes = (a.shape[: a.ndim - len(own[name])] for name, a in arrays.items())
            shape = jnp.broadcast_shapes(*shapes)
            size = math.prod(shape)
            points = {
                name: jnp.broadcast_to(array, shape + own[name]).reshape(size, *own[name])
                for name, array in arrays.items()
            }
            result = jax.vmap(at_point)(points, [jax.random.split(key, size) for key in keys])
            return jax.tree.map(lambda value: value.reshape(shape + value.shape[1:]), result)

        @functools.wraps(formula)
        def function(*arguments, **named):
            bound = signature.bind(*arguments, **named)
            bound.apply_defaults()
            keys = [bound.arguments.pop("key")] if "key" in bound.arguments else []
            return over_points({k: jnp.asarray(v, float) for k, v in bound.arguments.items()}, keys)

        return function

    return decorate


@jax.custom_jvp
def logistic(u):
    return 1 / (1 + jnp.exp(-u))


@jax.custom_jvp
def logistic_slope(u):
    """logistic(u)·logistic(−u)."""
    return logistic(u) * logistic(-u)


@jax.custom_jvp
def logistic_entropy(u):
    """softplus(u) − u·logistic(u)."""
    return softplus(-abs(u)) + abs(u) * logistic(-abs(u))


@jax.custom_jvp
def softplus(u):
    """log(1 + e^u)."""
    return jnp.logaddexp(u, 0)


@jax.custom_jvp
def log_two_cosh(u):
    """log(e^u + e^−u)."""
    return jnp.logaddexp(u, -u)


@jax.custom_jvp
def odds(log_p):
    """p / (1 − p)."""
    return 1 / jnp.expm1(abs(log_p))


@jax.custom_jvp
def log1mexp(log_p):
    """log(1 − p)."""
    return -jnp.log1p(odds(log_p))


NEGLIGIBLE = -40.0  # e to this power changes no digit of 1


@jax.custom_jvp
def log_softplus(u):
    """log log(1 + e^u)."""
    return jnp.where(u < NEGLIGIBLE, u, jnp.log(softplus(u)))


@jax.custom_jvp
def log_softplus_slope(u):
    return jnp.where(u < NEGLIGIBLE, 1, logistic(u) / softplus(u))


@jax.custom_jvp
def log_gumbel_cdf(u):
    """log(1 − exp(−e^u))."""
    return jnp.where(u < NEGLIGIBLE, u, log1mexp(-jnp.exp(u)))


@jax.custom_jvp
def log_gumbel_slope(u):
    return jnp.where(u < NEGLIGIBLE, 1, jnp.exp(u - jnp.exp(u)) / -jnp.expm1(-jnp.exp(u)))


def exprel(u):
    """(e^u − 1)/u. Near 0 it is its series, whose derivatives do not cancel."""
    is_near = abs(u) < 1
    near, far = jnp.where(is_near, u, 0), jnp.where(is_near, 1, u)
    series = jnp.polyval(jnp.array([1 / math.factorial(k) for k in range(20, 0, -1)]), near)
    return jnp.where(is_near, series, jnp.expm1(far) / far)


def exprel_slope(u):
    return jax.jvp(exprel, (u,), (jnp.ones_like(u),))[1]


@jax.custom_jvp
def log_normal_cdf(u):
    """log Φ(u)."""
    tail = -(u**2 + math.log(2 * math.pi)) / 2 - jnp.log(inverse_mills(-abs(u)))
    return jnp.where(u < 0, tail, jnp.log1p(-special.ndtr(-u)))


@jax.custom_jvp
def inverse_mills(u):
    """φ(u)/Φ(u). Far left it is Laplace's continued fraction."""
    direct = jnp.exp(-(u**2) / 2) / math.sqrt(2 * math.pi) / special.ndtr(u)
    return jnp.where(u < -10, mills_fraction(u) - u, direct)


@jax.custom_jvp
def mills_excess(u):
    """u + φ(u)/Φ(u)."""
    return jnp.where(u < -10, mills_fraction(u), u + inverse_mills(u))


def mills_fraction(u):
    return functools.reduce(lambda rest, k: k / (rest - u), range(16, 0, -1), 0.0)


def log_probability(exponent, x):
    """The likeliest category is left out of the sum, so that its result keeps its digits."""
    top = exponent.argmax()
    is_top = jnp.arange(len(exponent)) == top
    shifted = jnp.where(is_top, 0, exponent - exponent[top])
    return shifted[x.astype(int)] - jnp.log1p(jnp.where(is_top, 0, jnp.exp(shifted)).sum())


def centre(p, statistic):
    """A statistic less its mean. The second pass recovers what the first one rounds away."""
    deviation = statistic - p @ statistic
    return deviation - p @ deviation


def terms_finite(entries):
    """An infinite entry marks a step that is certain or impossible, whatever the formula says."""
    return jnp.where(jnp.isinf(entries), 0, entries)


def terms_with_limits(u, entries):
    return jnp.where(jnp.isinf(entries), entries, u)


def weighted_log_probabilities(u):
    return jax.vmap(log_probability, (None, 0))(u, jnp.arange(len(u)))


def weighted_probabilities(u):
    return jax.nn.softmax(u)


def weighted_scores(u, slopes):
    """The derivative of each category's log probability, where u has these slopes."""
    return centre(jax.nn.softmax(u), jnp.broadcast_to(slopes, u.shape))


def nan_if_disordered(u):
    return jnp.where((u[:-1] < u[1:]).any(), jnp.nan, 0)


def cumulative_log_probabilities(u):
    """From u = logit P(X ≥ k)."""
    is_open = u[:-1] > u[1:]
    inner = log1mexp(jnp.where(is_open, u[1:] - u[:-1], -1))
    inner = jnp.pad(jnp.where(is_open, inner, -jnp.inf), 1) + nan_if_disordered(u)
    return inner - jnp.pad(softplus(-u), (1, 0)) - jnp.pad(softplus(u), (0, 1))


def cumulative_mean(u):
    return logistic(u).sum() + nan_if_disordered(u)


def cumulative_probabilities(u):
    return jnp.exp(cumulative_log_probabilities(u))


def cumulative_scores(u, slopes):
    return jax.jvp(cumulative_log_probabilities, (u,), (slopes * jnp.ones_like(u),))[1]


def sequential_log_probabilities(u):
    """From u = logit P(X ≥ k given X ≥ k − 1)."""
    return -jnp.pad(softplus(-u).cumsum(), (1, 0)) - jnp.pad(softplus(u), (0, 1))


def sequential_probabilities(u):
    return jnp.exp(sequential_log_probabilities(u))


def sequential_scores(u, slopes):
    return jax.jvp(sequential_log_probabilities, (u,), (slopes * jnp.ones_like(u),))[1]


def log_series(u):
    """log Σ e^u over the counts. It is NaN unless the last term is negligible."""
    return special.logsumexp(u) + jnp.where(jax.nn.softmax(u)[-1] <= 1e-18, 0, jnp.nan)


def log_integral(u):
    """log Σ e^u over the nodes of the tanh-sinh rule.

    It is NaN unless every other node gives the same, and the two ends give nothing.
    """
    p, tolerance = jax.nn.softmax(u), max(1e-7, 100 * jnp.finfo(u.dtype).eps)
    has_settled = (abs(p[::2].sum() - p[1::2].sum()) <= tolerance) & (p[0] + p[-1] <= 1e-14)
    return special.logsumexp(u) + jnp.where(has_settled, 0, jnp.nan)


def is_low_end(x, censor):
    return 1.0 * ((censor > 0) & (x <= censor))


def is_high_end(x, censor):
    return 1.0 * ((censor > 0) & (x >= 1 - censor))


SERIES_FROM = 30.0  # from here on, the two series below are right to 14 digits


def trigamma_remainder(s):
    """s²·ψ₁(s) − s, with the series of DLMF 5.15.8."""
    is_near = s < SERIES_FROM
    near, u = jnp.where(is_near, s, 1), 1 / jnp.where(is_near, 1, s)
    series = 1 / 2 + u * (1 / 6 - u**2 * (1 / 30 - u**2 * (1 / 42 - u**2 / 30)))
    return jnp.where(is_near, 1 - near + near**2 * special.polygamma(1, near + 1), series)


def stirling_remainder(y):
    """log Γ(y) − (y − ½)·log y + y − ½·log 2π, with the series of DLMF 5.11.1."""
    is_near = y < SERIES_FROM
    near, u = jnp.where(is_near, y, 1), 1 / y
    plain = special.gammaln(near) - (near - 0.5) * jnp.log(near) + near - math.log(2 * math.pi) / 2
    return jnp.where(
        is_near, plain, u * (1 / 12 - u**2 * (1 / 360 - u**2 * (1 / 1260 - u**2 / 1680)))
    )


def log_beta(log_m, log_n):
    """log B(m, n), in a form whose derivatives do not cancel where one shape dwarfs the other."""
    m, n = jnp.exp(log_m), jnp.exp(log_n)
    gains = (m + 0.5) * softplus(log_n - softplus(log_m)) + (n + 0.5) * softplus(
        log_m - softplus(log_n)
    )
    rest = stirling_remainder(m + 1) + stirling_remainder(n + 1) - stirling_remainder(m + n + 1)
    constant = math.log(2 * math.pi) / 2 - 1
    return jnp.log1p(m + n) / 2 - gains + rest + constant + softplus(log_n - log_m) - log_n


def by_forward_mode(function):
    """Let `grad` through a function of numbers whose `while_loop` has only a forward mode."""
    wrapped = jax.custom_jvp(function)

    @wrapped.defjvp
    def rule(point, steps):
        slopes = (by_forward_mode(jax.jacfwd(function, k))(*point) for k in range(len(point)))
        return wrapped(*point), sum(slope * step for slope, step in zip(slopes, steps, strict=True))

    return wrapped


MOST_TERMS = 10_000  # of the fraction; only shapes above 10¹⁰ can need more


@by_forward_mode
def log_beta_fraction(x, log_a, log_b):
    """The continued fraction of the incomplete beta function (DLMF 8.17.22), by Steed's method.

    At a whole b it ends before its derivative by b has converged, so `size` never takes b − k as 0.
    """
    a, b, tolerance = jnp.exp(log_a), jnp.exp(log_b), jnp.finfo(x.dtype).eps / 20

    def next_pair(state):
        k, size, ratio, change, total = state
        even = k / (a + 2 * k - 1) * x / (a + 2 * k) * ratio
        middle = 1 / (1 + (b - k) * even)
        odd = (a + k) / (a + 2 * k) * (a + b + k) / (a + 2 * k + 1) * x * middle
        ratio = 1 / (1 - odd)
        step = -change * (b - k) * even * middle
        size *= jnp.maximum(abs(b - k), 1) * abs(even * middle * odd * ratio)
        return k + 1, size, ratio, step * odd * ratio, total + step * ratio

    ratio = 1 / (1 - (a + b) / (a + 1) * x)
    start = 1, jnp.ones_like(ratio), ratio, ratio - 1, ratio
    _, size, *_, total = jax.lax.while_loop(
        lambda state: (state[0] <= MOST_TERMS) & (state[1] > tolerance), next_pair, start
    )
    return jnp.log(jnp.where(size > tolerance, jnp.nan, total))


def beta_log_likelihood(x, censor, log_m, log_n, order):
    """The log density of x, or the log probability of its censored end.

    `where` takes both branches, so the one that is not wanted gets harmless arguments.
    """
    m, n, normaliser = jnp.exp(log_m), jnp.exp(log_n), log_beta(log_m, log_n)
    is_high = x >= 1 - censor
    is_end = (censor > 0) & (is_high | (x <= censor))
    inside, c = jnp.where(is_end, 0.5, x), jnp.where(is_end, censor, 0.25)
    density = special.xlogy(m - 1, inside) + special.xlog1py(n - 1, -inside) - normaliser

    # The high end is the low end of the mirrored law.
    log_m, log_n = jnp.where(is_high, log_n, log_m), jnp.where(is_high, log_m, log_n)
    m, n = jnp.exp(log_m), jnp.exp(log_n)
    # The fraction converges in the tail that lies away from the mean.
    above = c > (m + 1) / (m + n + 2)
    log_a, log_b = jnp.where(above, log_n, log_m), jnp.where(above, log_m, log_n)
    fraction = log_beta_fraction(jnp.where(above, 1 - c, c) * is_end, log_a, log_b)
    tail = m * jnp.log(c) + n * jnp.log1p(-c) - normaliser - log_a + fraction
    end = jnp.where(above, log1mexp(jnp.where(above & is_end, tail, -1)), tail)
    return jnp.where(is_end, end, density)


def normal_nodes(mean, log_sd):
    """Of X, where logit X is normal, and their weights. They hold 12 digits for an SD up to 9."""
    z = jnp.linspace(-24, 24, 721)
    return logistic(mean + jnp.exp(log_sd) * z), jnp.exp(-(z**2) / 2) / math.sqrt(2 * math.pi) / 15


def normal_mean(mean, log_sd):
    return jnp.dot(*normal_nodes(mean, log_sd))


def normal_variance(mean, log_sd):
    """From the nearer end, where small distances keep their digits."""
    x, weights = normal_nodes(-abs(mean), log_sd)
    return (x - x @ weights) ** 2 @ weights


def normal_log_likelihood(x, censor, mean, log_sd, order):
    """Like `beta_log_likelihood`, where logit X is normal."""
    is_high = x >= 1 - censor
    is_end = (censor > 0) & (is_high | (x <= censor))
    inside, c = jnp.where(is_end, 0.5, x), jnp.where(is_end, censor, 0.25)
    z = (special.logit(inside) - mean) * jnp.exp(-log_sd)
    density = -(z**2 + math.log(2 * math.pi)) / 2 - log_sd - jnp.log(inside) - jnp.log1p(-inside)
    end = log_normal_cdf((special.logit(c) + jnp.where(is_high, mean, -mean)) * jnp.exp(-log_sd))
    return jnp.where(is_end, end, jnp.where(jnp.isinf(z), -jnp.inf, density))
