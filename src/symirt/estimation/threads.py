"""Blocks of persons run on threads, each with one BLAS thread, and are summed in a fixed order.

So the result is the same for any number of threads. They number as many as BLAS was allowed.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TypeVar

import numpy as np
import scipy.linalg  # noqa: F401  (its BLAS must be loaded before the controller looks)
from threadpoolctl import ThreadpoolController

Task = TypeVar("Task")
Result = TypeVar("Result")


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


class _Shared:
    """BLAS limits hold for the whole process: the first fit sets them, the last lifts them."""

    lock = threading.Lock()
    users = 0
    workers = 1
    pool: ThreadPoolExecutor | None = None
    stack = ExitStack()


@contextmanager
def engine() -> Iterator[None]:
    """Trial points may overflow. They are rejected for their result, so NumPy need not warn."""
    with _Shared.lock:
        if not _Shared.users:
            _Shared.workers = min((b.num_threads for b in _blas().lib_controllers), default=1)
            _Shared.stack.enter_context(_blas().limit(limits=1))
            _Shared.pool = _Shared.stack.enter_context(ThreadPoolExecutor(_Shared.workers))
        _Shared.users += 1
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        with _Shared.lock:
            _Shared.users -= 1
            if not _Shared.users:
                _Shared.pool = None
                _Shared.stack.close()


def each(
    function: Callable[[Task], Result], tasks: Sequence[Task], heavy: bool, size: int
) -> Iterator[Result]:
    """`map`, on threads if each task is heavy enough to spend its time outside the interpreter.

    `size` is how many numbers a result may hold, which limits how many are held at once.
    """
    if _Shared.pool is None or _Shared.workers == 1 or len(tasks) == 1 or not heavy:
        yield from map(function, tasks)
        return
    quiet = np.errstate(all="ignore")(function)
    batch = max(2**24 // (size + 1), _Shared.workers)
    for start in range(0, len(tasks), batch):
        yield from _Shared.pool.map(quiet, tasks[start : start + batch])
