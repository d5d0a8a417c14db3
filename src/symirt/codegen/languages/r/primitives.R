# The primitives in base R. A generated file holds those that it calls.

# Evaluate the calling function's formula at its valid points, and give NaN at the others.
.pointwise <- function(formula, vectors = character(), valid = TRUE) {
  caller <- parent.frame()
  labels <- names(formals(sys.function(sys.parent())))
  given <- sapply(labels, get, envir = caller, simplify = FALSE)
  tables <- Map(.as_rows, given, labels, labels %in% vectors)
  sizes <- vapply(tables, nrow, 1L)
  size <- if (all(sizes == 1)) 1 else max(sizes[sizes != 1])
  if (!all(sizes %in% c(1, size))) {
    stop("each argument needs one value, or one for each point, but their sizes are ",
         paste(labels, sizes, collapse = ", "), call. = FALSE)
  }
  at <- function(points) {
    Map(function(table, is_vector) table[pmin(points, nrow(table)), , drop = !is_vector],
        tables, labels %in% vectors)
  }
  everywhere <- at(seq_len(size))
  is_valid <- do.call(stats::complete.cases, unname(everywhere))
  points <- which(is_valid & eval(substitute(valid), everywhere, caller))
  # With no valid point, one of NaN still shows the shape of the result.
  found <- eval(substitute(formula), at(if (length(points)) points else NA_integer_), caller)
  rows <- pmin(match(seq_len(size), points), NROW(found))
  result <- matrix(found, NROW(found))[rows, , drop = FALSE]
  result[is.na(result)] <- NaN
  if (!is.null(dim(found))) {
    return(array(result, c(size, dim(found)[-1]), dimnames(found)))
  }
  shaped <- Filter(function(value) length(value) == size, given[!labels %in% vectors])
  structure(c(result), dim = Find(Negate(is.null), lapply(shaped, dim)))
}

# An argument as a matrix, with a row for each point.
.as_rows <- function(value, label, is_vector) {
  if (is.data.frame(value)) value <- as.matrix(value)
  if (!(is.numeric(value) || is.logical(value))) stop(label, " must be numeric", call. = FALSE)
  width <- if (!is_vector) 1 else if (is.matrix(value)) ncol(value) else length(value)
  matrix(as.double(value), ncol = width)
}

.numbered <- function(columns, name, first) {
  `colnames<-`(columns, paste0(name, "_", seq_len(ncol(columns)) - 1 + first))
}

# A symmetric matrix for each point, from its entries.
.square <- function(...) {
  entries <- cbind(...)
  array(entries, c(nrow(entries), rep(sqrt(ncol(entries)), 2)))
}

.logistic <- function(u) 1 / (1 + exp(-u))

# logistic(u) * logistic(-u).
.logistic_slope <- function(u) 0.5 / (1 + cosh(u))

# softplus(u) - u * logistic(u).
.logistic_entropy <- function(u) log1p(exp(-abs(u))) + abs(u) * .logistic(-abs(u))

# log(1 + e^u).
.softplus <- function(u) pmax(u, 0) + log1p(exp(-abs(u)))

# log(e^u + e^-u).
.log_two_cosh <- function(u) abs(u) + log1p(exp(-2 * abs(u)))

# p / (1 - p).
.odds <- function(log_p) 1 / expm1(abs(log_p))

# log(1 - p).
.log1mexp <- function(log_p) -log1p(.odds(log_p))

# log(e^a + e^b).
.log_add_exp <- function(a, b) ifelse(a > b, a, b) + log1p(exp(-abs(a - b)))

# log log(1 + e^u). Below -40, e^u changes no digit of 1.
.log_softplus <- function(u) ifelse(u < -40, u, log(.softplus(u)))

.log_softplus_slope <- function(u) ifelse(u < -40, 1, .logistic(u) / .softplus(u))

# log(1 - exp(-e^u)).
.log_gumbel_cdf <- function(u) ifelse(u < -40, u, .log1mexp(-exp(u)))

.log_gumbel_slope <- function(u) ifelse(u < -40, 1, exp(u - exp(u)) / -expm1(-exp(u)))

# (e^u - 1) / u, which is 1 at 0.
.exprel <- function(u) ifelse(u == 0, 1, expm1(u) / u)

.exprel_slope <- function(u) {
  series <- Reduce(function(k, total) total * u + 1 / (factorial(k) * (k + 2)), 0:17, 0, right = TRUE)
  ifelse(abs(u) < 1, series, (exp(u) - .exprel(u)) / u)
}

.log_normal_cdf <- function(u) stats::pnorm(u, log.p = TRUE)

# dnorm(u) / pnorm(u). Far left it is Laplace's continued fraction.
.inverse_mills <- function(u) {
  fraction <- Reduce(function(k, rest) k / (rest - u), 1:16, 0, right = TRUE)
  ifelse(u < -10, fraction - u, stats::dnorm(u) / stats::pnorm(u))
}

# 0, 1, ... in the columns, with a row for each point.
.support <- function(size, like) matrix(seq_len(size) - 1, length(like), size, byrow = TRUE)

# The place of each row's largest entry, as an index.
.top <- function(table) cbind(seq_len(nrow(table)), max.col(table, ties.method = "first"))

.softmax <- function(exponent) {
  weights <- exp(exponent - exponent[.top(exponent)])
  weights / rowSums(weights)
}

# The likeliest category is left out of the sum, so that its log probability keeps its digits.
.log_probability <- function(exponent, x) {
  top <- .top(exponent)
  shifted <- exponent - exponent[top]
  shifted[cbind(seq_along(x), x + 1)] - log1p(rowSums(exp(shifted) * (col(shifted) != top[, 2])))
}

.expect <- function(p, statistic) rowSums(p * statistic)

# A statistic less its mean. The second pass recovers what the first one rounds away.
.centre <- function(p, statistic) {
  deviation <- statistic - .expect(p, statistic)
  deviation - .expect(p, deviation)
}

# [category = x] - p, with 1 - p as the sum of the other categories.
.indicator_residuals <- function(p, x) {
  is_chosen <- col(p) == x + 1
  ifelse(is_chosen, rowSums(p * !is_chosen), -p)
}

.of_chosen <- function(table, x) table[cbind(seq_along(x), x + 1)]

# An infinite entry marks a step that is certain or impossible, whatever the formula says.
.terms_finite <- function(entries) ifelse(is.infinite(entries), 0, entries)

.terms_with_limits <- function(u, entries) ifelse(is.infinite(entries), entries, u)

.without_first <- function(table) table[, -1, drop = FALSE]

.without_last <- function(table) table[, -ncol(table), drop = FALSE]

# Running sums along each row: from the left, or from the right.
.running <- function(table, columns = seq_len(ncol(table))) {
  for (k in seq_along(columns)[-1]) table[, columns[k]] <- table[, columns[k]] + table[, columns[k - 1]]
  table
}

# Each rating law takes its terms u. `scores` is the derivative of each category's log probability
# where u has these slopes, and the gradients are by u.
.weighted_log_probabilities <- function(u) {
  shifted <- u - u[.top(u)]
  shifted - log1p(rowSums(exp(shifted) * (col(u) != .top(u)[, 2])))
}

.weighted_probabilities <- function(u) .softmax(u)

.weighted_scores <- function(u, slopes) .centre(.softmax(u), matrix(slopes, nrow(u), ncol(u)))

.weighted_mean_gradient <- function(u) .softmax(u) * .centre(.softmax(u), col(u))

.weighted_gradient <- function(u, counts) .indicator_residuals(.softmax(u), max.col(counts) - 1)

# Here u is logit P(X >= k).
.gaps <- function(u) {
  ifelse(.without_last(u) == .without_first(u), 0, .without_last(u) - .without_first(u))
}

# 0 for each row whose terms are in order, and otherwise NaN.
.nan_if_disordered <- function(u) ifelse(rowSums(.gaps(u) < 0) > 0, NaN, 0)

.gap_odds <- function(u) ifelse(.gaps(u) == 0, 0, .odds(.gaps(u)))

.cumulative_log_probabilities <- function(u) {
  inner <- cbind(0, .log1mexp(.gaps(u)), 0) + .nan_if_disordered(u)
  inner - .softplus(cbind(-Inf, -u)) - .softplus(cbind(u, -Inf))
}

.cumulative_probabilities <- function(u) exp(.cumulative_log_probabilities(u))

.cumulative_scores <- function(u, slopes) {
  slopes <- matrix(slopes, nrow(u), ncol(u))
  inner <- cbind(0, .gap_odds(u) * (.without_last(slopes) - .without_first(slopes)), 0)
  inner + cbind(0, .logistic(-u) * slopes) - cbind(.logistic(u) * slopes, 0)
}

.cumulative_mean <- function(u) rowSums(.logistic(u)) + .nan_if_disordered(u)

.cumulative_mean_gradient <- function(u) .logistic_slope(u) + .nan_if_disordered(u)

.cumulative_gradient <- function(u, counts) {
  inner <- .without_first(.without_last(counts)) * .gap_odds(u)
  outer <- .without_first(counts) * .logistic(-u) - .without_last(counts) * .logistic(u)
  outer + (cbind(inner, 0) - cbind(0, inner)) + .nan_if_disordered(u)
}

# Here u is logit P(X >= k given X >= k - 1).
.sequential_log_probabilities <- function(u) {
  -cbind(0, .running(.softplus(-u))) - cbind(.softplus(u), 0)
}

.sequential_probabilities <- function(u) exp(.sequential_log_probabilities(u))

.sequential_scores <- function(u, slopes) {
  cbind(0, .running(.logistic(-u) * slopes)) - cbind(.logistic(u) * slopes, 0)
}

.sequential_mean_gradient <- function(u) {
  .logistic(-u) * .running(exp(-.running(.softplus(-u))), ncol(u):1)
}

.sequential_gradient <- function(u, counts) {
  .running(.without_first(counts), ncol(u):1) * .logistic(-u) - .without_last(counts) * .logistic(u)
}

.draw_category <- function(p) {
  below <- .running(p)
  rowSums(stats::runif(nrow(p)) * below[, ncol(p)] > below)
}

# log sum(e^u) along each row, or NaN where the shares of the terms show that it has not settled.
.log_sum <- function(u, has_settled) {
  weights <- exp(u - u[.top(u)])
  ifelse(has_settled(weights / rowSums(weights)), u[.top(u)] + log(rowSums(weights)), NaN)
}

# Over the counts. The last term must be negligible.
.log_series <- function(u) .log_sum(u, function(p) p[, ncol(p)] <= 1e-18)

# Over the nodes of the tanh-sinh rule. Every other node must give the same, and the ends nothing.
.log_integral <- function(u) {
  .log_sum(u, function(p) {
    abs(p %*% rep_len(c(1, -1), ncol(p)))[, 1] <= 1e-7 & p[, 1] + p[, ncol(p)] <= 1e-14
  })
}

.is_low_end <- function(x, censor) 1 * (censor > 0 & x <= censor)

.is_high_end <- function(x, censor) 1 * (censor > 0 & x >= 1 - censor)

.draw_beta <- function(m, n) {
  if (anyNA(m + n)) NaN else stats::rbeta(length(m + n), m, n)
}

# s^2 * trigamma(s) - s. From 30 on, its series (DLMF 5.15.8) is right to 14 digits.
.trigamma_remainder <- function(s) {
  near <- pmin(s, 30)
  series <- 1 / 2 + (1 / 6 - (1 / 30 - (1 / 42 - 1 / 30 / s^2) / s^2) / s^2) / s
  ifelse(s < 30, 1 - near + near^2 * trigamma(near + 1), series)
}

# digamma(y) - log(y). From 30 on, its series (DLMF 5.11.2) is right to 14 digits.
.digamma_remainder <- function(y) {
  series <- -(1 / 2 + (1 / 12 - (1 / 120 - (1 / 252 - 1 / 240 / y^2) / y^2) / y^2) / y) / y
  ifelse(y < 30, digamma(y) - log(y), series)
}

# log(x^m * (1 - x)^n / B(m, n)), and its derivatives by log m and log n, in three columns.
.beta_kernel <- function(log_x, log_rest, m, n) {
  slope <- function(own, other, log_base) {
    remainders <- .digamma_remainder(own + other + 1) - .digamma_remainder(own + 1)
    own * (log_base + log1p(other / (own + 1)) + remainders) + other / (own + other)
  }
  cbind(m * log_x + n * log_rest - lbeta(m, n), slope(m, n, log_x), slope(n, m, log_rest))
}

# The continued fraction of the incomplete beta function (DLMF 8.17.22), summed by Steed's method.
# At a whole b it ends before its derivative by b has converged, so `size` never takes b - k as 0.
.beta_fraction <- function(x, a, b) {
  total <- ratio <- 1 / (1 - (a + b) / (a + 1) * x)
  change <- ratio - 1
  size <- rep(1, length(total))
  for (k in 1:10000) {
    even <- k / (a + 2 * k - 1) * x / (a + 2 * k) * ratio
    middle <- 1 / (1 + (b - k) * even)
    odd <- (a + k) / (a + 2 * k) * (a + b + k) / (a + 2 * k + 1) * x * middle
    ratio <- 1 / (1 - odd)
    step <- -change * (b - k) * even * middle
    change <- step * odd * ratio
    total <- total + step + change
    size <- size * pmax(abs(b - k), 1) * abs(even * middle * odd * ratio)
    if (!any(size > 1e-17, na.rm = TRUE)) break
  }
  ifelse(size > 1e-17, NaN, total)
}

# log P(X <= x), laid out like .beta_kernel. The fraction converges in the tail away from the mean,
# and a complex step (Squire and Trapp 1998) differentiates it.
.beta_log_cdf <- function(x, m, n) {
  tail <- function(x, log_x, log_rest, a, b) {
    step <- complex(real = 1, imaginary = 1e-20)
    by_a <- .beta_fraction(x, a * step, b)
    by_b <- .beta_fraction(x, a, b * step)
    slopes <- cbind(Im(by_a), Im(by_b)) / Re(by_a) / Im(step)
    .beta_kernel(log_x, log_rest, a, b) + cbind(log(Re(by_a) / a), slopes[, 1] - 1, slopes[, 2])
  }
  above <- x > (m + 1) / (m + n + 2)
  pick <- function(own, mirrored) ifelse(above, mirrored, own)
  jet <- tail(pick(x, 1 - x), pick(log(x), log1p(-x)), pick(log1p(-x), log(x)), pick(m, n), pick(n, m))
  rows <- which(above)
  jet[rows, ] <- cbind(.log1mexp(jet[, 1]), -.odds(jet[, 1]) * jet[, 3:2, drop = FALSE])[rows, ]
  jet
}

# The log density of x, or the log probability of its censored end; then, whatever the order, the
# derivatives by log m and log n.
.beta_log_likelihood <- function(x, censor, log_m, log_n, order) {
  m <- rep_len(exp(log_m), length(x))
  n <- rep_len(exp(log_n), length(x))
  jet <- .beta_kernel(log(x), log1p(-x), m, n)
  power <- function(shape, log_base) ifelse(shape == 1, 0, (shape - 1) * log_base)
  jet[, 1] <- power(m, log(x)) + power(n, log1p(-x)) - lbeta(m, n)
  low <- which(censor > 0 & x <= censor)
  high <- which(censor > 0 & x >= 1 - censor)
  if (length(low)) jet[low, ] <- .beta_log_cdf(censor[low], m[low], n[low])
  if (length(high)) jet[high, c(1, 3, 2)] <- .beta_log_cdf(censor[high], n[high], m[high])
  list(jet[, 1], jet[, 2], jet[, 3])
}

.draw_logit_normal <- function(mean, sd) {
  if (anyNA(mean + sd)) NaN else .logistic(stats::rnorm(length(mean + sd), mean, sd))
}

# E f(Y) for Y ~ N(mean, sd^2), by the trapezoid rule. Its step follows the poles of the logistic.
.normal_expect <- function(f, mean, log_sd) {
  widest <- min(max(exp(log_sd), 1, na.rm = TRUE), 30)
  step <- 0.6 / widest
  z <- step * seq(-ceiling((9 + 2 * widest) / step), ceiling((9 + 2 * widest) / step))
  drop(f(mean + outer(exp(log_sd) + 0 * mean, z)) %*% (step * stats::dnorm(z)))
}

.normal_mean <- function(mean, log_sd) .normal_expect(.logistic, mean, log_sd)

# From the nearer end, where small distances keep their digits.
.normal_variance <- function(mean, log_sd) {
  .normal_expect(function(y) (.logistic(y) - .normal_mean(-abs(mean), log_sd))^2, -abs(mean), log_sd)
}

.normal_mean_slope <- function(mean, log_sd) .normal_expect(.logistic_slope, mean, log_sd)

.normal_mean_curvature <- function(mean, log_sd) {
  .normal_expect(function(y) -.logistic_slope(y) * tanh(y / 2), mean, log_sd)
}

# Like .beta_log_likelihood, where logit X is normal. The derivatives are by the mean and log sd.
.normal_log_likelihood <- function(x, censor, mean, log_sd, order) {
  z <- (stats::qlogis(x) - mean) / exp(log_sd)
  density <- ifelse(x > 0 & x < 1, stats::dnorm(z, log = TRUE) - log_sd - log(x) - log1p(-x), -Inf)
  side <- ifelse(x >= 1 - censor, 1, -1)
  u <- (stats::qlogis(censor) + side * mean) / exp(log_sd)
  pick <- function(end, inside) ifelse(censor > 0 & (side > 0 | x <= censor), end, inside)
  list(
    pick(.log_normal_cdf(u), density),
    pick(side * .inverse_mills(u), z) / exp(log_sd),
    pick(-u * .inverse_mills(u), z^2 - 1)
  )
}
