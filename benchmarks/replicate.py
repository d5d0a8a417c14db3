"""Run a study's replications through joblib, with the same results for any number of workers."""

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

OPTIONS = {"seed": (0, "of the simulated data"), "workers": (-1, "joblib's n_jobs")}


def one_thread(study, seed):
    with threadpool_limits(1):
        return study(seed)


def replicate(study, replications, seed=0, workers=1):
    """Yield ``study(seed)`` for spawned seeds, in order."""
    seeds = np.random.SeedSequence(seed).spawn(replications)
    return Parallel(workers, return_as="generator")(delayed(one_thread)(study, s) for s in seeds)
