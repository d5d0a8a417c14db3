"""A limit on how long the algebra may run."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager

DEFAULT_SECONDS = 60.0


class OutOfTime(BaseException):
    """Not an `Exception`, which SymPy's fallbacks would catch and carry on from."""


def too_slow(seconds: float) -> str:
    return f"the algebra did not finish in {seconds:g} s; simplify it, or raise --time-limit"


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise `OutOfTime` in this thread. Unlike a signal, it works on Windows and in any thread."""
    thread = ctypes.c_ulong(threading.get_ident())
    raise_there = ctypes.pythonapi.PyThreadState_SetAsyncExc
    wait = min(seconds, threading.TIMEOUT_MAX)
    timer = threading.Timer(wait, raise_there, (thread, ctypes.py_object(OutOfTime)))
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
