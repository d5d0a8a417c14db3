"""What follows from an estimate and its data. Start with `study`, which holds the two together.

Of the estimate alone
    `tables` and `inference` report the parameters, and `regression` the population's.
    `curves`, `information` and `shapes` say what the items do along the trait, and `slopes` gives
    such results their standard errors.
With the data
    `scoring/` places the persons, and `residuals` compares each answer with their scores.
    `checking/` asks whether the model fits, and `dif/` whether it is the same for every group.
    `thinning` samples the persons of very large data.
With simulated data
    `resampling/`.
Of several fits
    `comparison`, which asks `fingerprint` whether they have the same data, and `nesting` whether
    one restricts the other.
"""
