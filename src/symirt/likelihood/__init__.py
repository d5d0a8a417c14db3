"""The marginal likelihood and its derivatives.

For person i with answers xᵢ and traits θ, the log joint density is a sum of terms,

    log p(xᵢ, θ) = Σ_items Σ_c  s_c(xᵢⱼ) · coefficient_c,j(θ)  +  offsets  +  log p(θ),

and the marginal likelihood is its integral over θ, taken as a sum over the nodes of a grid.

For a binary item with log odds ℓ(θ) = α·(θ − δ), log p(x) = x·ℓ − log(1 + e^ℓ). Its two
*statistics* s are x and "answered", and their *coefficients* are ℓ and −log(1 + e^ℓ). Statistics
depend only on the answers, and coefficients only on θ and the item, so the sum for all persons and
nodes is one matrix product.

The words used here and in `estimation`:

link           An expression in the traits and an item's scalar parameters, such as ℓ.
family         What turns links into a *law*, the distribution of an answer: see `runtime.family`.
intercept      A rating's parameter for one category. It is in the normaliser, and so in a
               coefficient, and it is also added as it is. Those additions are the *offsets*.
item set       The items that follow one model. Its *table* has a row for each parameter of an item,
               scalars first and then intercepts, and a column for each item: (n_rows, n_items).
working value  A parameter on a scale without bounds, such as log α. Its *natural* value is α.
point          All working values in one vector, (n_values,): the tables, then the population's.
free parameter What is estimated. It moves one working value, or several that are *tied*; a value
               that none moves is *fixed*. See `specification.parameters`.
unit           A person, or a pool of persons with one posterior.
stratum        The persons who share a population mean and SD, through their group and covariates.
context        In a *diary*, where each answer is modelled given the last, that last answer.
powers         1, θ_a and θ_a·θ_b. The population's log density is linear in them.
score          Here always the gradient of a log density. Elsewhere it is also a person's estimate.

Read in this order: `statistics` (the s), `item_term` and `population_term` (the coefficients and
log p(θ)), `grid` (the nodes), `joint`, `marginal`, `louis` (the Hessian) and `integration`.
"""
