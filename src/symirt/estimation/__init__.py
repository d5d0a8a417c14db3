"""From responses and settings to an `Estimate`.

Read in this order:

1. `problem`: the specification and the sample, made ready.
2. `fitting`: the published model, and then its `adjustment` if BIC asks for one.
3. `optimum`: for one problem, `starts` or the `search`, then `newton`, then `finish` and `faults`.
4. `refit` and `trust_region`: each item fitted alone, which `starts` and `item_maxima` use.
5. `degeneracy`: what stands in the way of a proper maximum.
6. `sandwich`, `dependence` and `persons`: standard errors, and the persons' scores.

An *ordering* is a rough score for each person, read from the answers without a model. A *chain* is
a run of local optima from one ordering, and a *solution* is where it ends. A *spike* is a
degenerate solution (see `degeneracy`). A *fault* is why a fit has not converged; a *warning* is
about a fit that may have. Here "scores" are persons' estimated traits, but in `sandwich`, `ridges`
and `dependence` they are gradients of the log likelihood.

`ItemSet.table` and `Population.split` give views, so writing to one changes the point.
"""
