"""Columns of numbers become values on the model's scale.

`coders` has a coder for each kind of answer: `ratings` with their `categories`, `sliders` with
their `ends`, the `bins` of a slider in a diary, and `counts`. `redundancy` then looks for columns
that are sums or copies of others.
"""
