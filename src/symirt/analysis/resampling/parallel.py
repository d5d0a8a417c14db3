"""Replications through joblib, with the same results for any number of workers."""

from collections.abc import Callable

import numpy as np

from symirt.errors import InputError
from symirt.likelihood import threads
from symirt.progress import progress_bar
from symirt.seeds import Seed


def replicate[Result](
    task: Callable[[np.random.Generator], Result], count: int, rng: Seed, n_jobs: int | None
) -> list[Result]:
    """With `n_jobs=None`, `joblib.parallel_config` decides, and so can send them to Dask."""
    import joblib

    if count < 1:
        raise InputError(f"the number of replications must be at least 1, not {count}")
    # Seeded by a draw, since not every generator can spawn, and spawning changes a SeedSequence.
    seeds = np.random.default_rng(np.random.default_rng(rng).integers(2**63)).spawn(count)

    class Counted(joblib.Parallel):
        # Every backend calls this as tasks end; not every one can yield its results as they come.
        def print_progress(self) -> None:
            super().print_progress()
            show(self.n_completed_tasks)

    with progress_bar("Refits", count) as show:
        return list(Counted(n_jobs)(joblib.delayed(_run)(task, seed) for seed in seeds))


def _run[Result](task: Callable[[np.random.Generator], Result], rng: np.random.Generator) -> Result:
    with threads.engine():
        return task(rng)
