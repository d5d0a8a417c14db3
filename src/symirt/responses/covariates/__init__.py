"""What is known of each person besides their answers, and the design that it gives.

`formula` parses `covariates=`, and `reading` takes its columns from the table as a `background`.
`population` checks them, and has `contrasts` learn the `predictors` that a fit saves. `splitting`
gives an item parameters of its own in each group.
"""
