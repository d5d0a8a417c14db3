"""Where each person lies on the traits, and how well that is known.

`scores` gives the three kinds of score. For MAP and WLE scores it hands one of the `objectives` to
`person_maxima`; `wle_starts` finds where to begin if there may be several maxima, and
`local_series` makes the objectives quick for many persons. `reliability` and `plausible_values`
build on the scores and the posteriors.
"""
