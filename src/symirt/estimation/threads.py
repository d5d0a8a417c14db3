"""Blocks of persons run on threads, each with one BLAS thread, and are summed in a fixed order.

So the result is the same for any number of threads. They number as many as BLAS was allowed.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

import numpy as np
import scipy.linalg  # noqa: F401  (its BLAS must be loaded before the controller looks)
from threadpoolctl import ThreadpoolController

Task, Result = TypeVar("Task"), TypeVar("Result")
_pool: ContextVar[tuple[ThreadPoolExecutor, int] | None] = ContextVar("pool", default=None)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def engine() -> Iterator[None]:
    """Trial points may overflow. They are rejected for their result, so NumPy need not warn."""
    if _pool.get() is not None:
        yield
        return
    workers = min((library.num_threads for library in _blas().lib_controllers), default=1)
    with _blas().limit(limits=1), np.errstate(all="ignore"), ThreadPoolExecutor(workers) as pool:
        token = _pool.set((pool, workers))
        try:
            yield
        finally:
            _pool.reset(token)


def each(function: Callable[[Task], Result], tasks: Sequence[Task], heavy: bool, size: int) -> Iterator[Result]:
    """`map`, on threads if each task is heavy enough to spend its time outside the interpreter.

    `size` is how many numbers a result may hold, which limits how many are held at once.
    """
    pool, workers = _pool.get() or (None, 1)
    if pool is None or workers == 1 or len(tasks) == 1 or not heavy:
        yield from map(function, tasks)
        return
    quiet = np.errstate(all="ignore")(function)
    batch = max(2**24 // (size + 1), workers)
    for start in range(0, len(tasks), batch):
        yield from pool.map(quiet, tasks[start : start + batch])
