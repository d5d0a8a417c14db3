"""Blocks of persons run on threads, each with one BLAS thread, and are summed in a fixed order.

So the result is the same for any number of threads. They number as many as BLAS was allowed.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import NamedTuple

import numpy as np
import scipy.linalg  # noqa: F401  (its BLAS must be loaded before the controller looks)
from threadpoolctl import ThreadpoolController

HELD_NUMBERS = 2**24  # in the results that wait to be summed: 128 MB


class _Workers(NamedTuple):
    pool: ThreadPoolExecutor
    n_threads: int


_workers: ContextVar[_Workers | None] = ContextVar("workers", default=None)
_limiting = threading.Lock()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _allowed_threads() -> int:
    """Where threadpoolctl cannot see the BLAS, as with Apple's Accelerate, the number of cores."""
    counts = [library.num_threads for library in _blas().lib_controllers]
    return min(counts) if counts else os.cpu_count() or 1


@contextmanager
def engine() -> Iterator[None]:
    """The setting in which the likelihood is computed.

    OpenBLAS's limit holds for the whole process, and only the thread that set it can lift it. So
    of several overlapping fits one sets and lifts it, and the others leave it alone.

    Trial points may overflow. They are rejected for their result, so NumPy need not warn.
    """
    with ExitStack() as stack:
        stack.enter_context(np.errstate(all="ignore"))
        if _limiting.acquire(blocking=False):
            stack.callback(_limiting.release)
            if (allowed := _allowed_threads()) > 1:
                stack.enter_context(_blas().limit(limits=1))
                pool = stack.enter_context(ThreadPoolExecutor(allowed))
                stack.callback(_workers.reset, _workers.set(_Workers(pool, allowed)))
        yield


def count() -> int:
    """The threads that the engine may use here."""
    workers = _workers.get()
    return workers.n_threads if workers else 1


def each[Task, Result](
    function: Callable[[Task], Result], tasks: Sequence[Task], *, is_heavy: bool, result_size: int
) -> Iterator[Result]:
    """`map`, on threads if each task is heavy enough to spend its time outside the interpreter.

    `result_size` is how many numbers a result may hold, which limits how many are held at once.
    """
    workers = _workers.get()
    if workers is None or len(tasks) == 1 or not is_heavy:
        yield from map(function, tasks)
        return
    quiet = np.errstate(all="ignore")(function)
    batch = max(HELD_NUMBERS // (result_size + 1), workers.n_threads)
    for start in range(0, len(tasks), batch):
        yield from workers.pool.map(quiet, tasks[start : start + batch])
