"""The marginal likelihood and its derivatives.

For person i with answers xᵢ and traits θ, the log joint density is a sum of terms,

    log p(xᵢ, θ) = Σ_items Σ_c  s_c(xᵢⱼ) · coefficient_c,j(θ)  +  offsets  +  log p(θ),

and the marginal likelihood is its integral over θ, taken as a sum over the nodes of a grid.

Read in this order: `statistics` (the s), `item_term` and `population_term` (the coefficients and
log p(θ)), `grid` (the nodes), `joint`, `marginal`, `louis` (the Hessian) and `integration`.
"""
