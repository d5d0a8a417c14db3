"""A limit on how long the algebra may run."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager

DEFAULT_SECONDS = 60.0
REPEATS, PAUSE = 20, 0.5  # an exception that lands in a finalizer is lost, so it is raised again


class OutOfTime(BaseException):
    """Not an `Exception`, which SymPy's fallbacks would catch and carry on from."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise `OutOfTime` in this thread. Unlike a signal, it works on Windows and in any thread."""
    thread, done = ctypes.c_ulong(threading.get_ident()), threading.Event()

    def watch() -> None:
        for pause in (min(seconds, threading.TIMEOUT_MAX), *[PAUSE] * REPEATS):
            if done.wait(pause):
                return
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(OutOfTime))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def too_slow(seconds: float) -> str:
    return f"the algebra did not finish in {seconds:g} s; simplify it, or raise --time-limit"
