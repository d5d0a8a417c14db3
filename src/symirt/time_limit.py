"""A limit on how long each step of algebra may run.

Nothing can safely interrupt SymPy from inside its process, so a job runs in a worker that can be
killed. The whole job runs there, so that its steps share SymPy's cache and only plain results come
back. When a step overruns, the worker is killed and the job starts again in a new one, where that
step raises `OutOfTime` at once.
"""

import io
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from symirt.errors import DerivationError, InputError
from symirt.progress import Progress, quiet

DEFAULT_SECONDS = 60.0
LONGEST_WAIT = 86_400.0  # seconds; the operating system refuses a timeout of about a month


class OutOfTime(DerivationError):
    """A step did not finish within its limit."""


@dataclass(frozen=True)
class _Worker:
    parent: Connection
    overran: frozenset[str]
    """The steps that earlier workers were killed in."""


_worker: _Worker | None = None  # set only inside a worker


@contextmanager
def time_limit(seconds: float, step: str) -> Iterator[None]:
    """Limit one step of a job that `in_worker` runs. Its name is shown as progress."""
    if _worker is None:
        yield
        return
    if step in _worker.overran:
        raise OutOfTime(
            f"the algebra did not finish in {seconds:g} s; simplify it, or raise --time-limit"
        )
    _worker.parent.send(("begin", (seconds, step)))
    try:
        yield
    finally:
        _worker.parent.send(("end", None))


def in_worker[Result](job: Callable[[], Result], progress: Progress = quiet) -> Result:
    """Run a job with its time limits enforced. It may be started again, so it writes no files."""
    # Python lets no daemon, such as a worker of `multiprocessing.Pool`, start a process.
    if _worker is not None or multiprocessing.current_process().daemon:
        return job()
    overran: frozenset[str] = frozenset()
    while True:
        with _started(job, overran) as worker:
            kind, content = _follow(worker, progress)
        if kind == "result":
            return content
        if kind == "error":
            raise content
        overran |= {content}


@contextmanager
def _started(job: Callable[[], object], overran: frozenset[str]) -> Iterator[Connection]:
    context = _context()
    ours, theirs = context.Pipe()
    process = context.Process(target=_work, args=(job, _Worker(theirs, overran), ours))
    with ours:
        with theirs:
            process.start()
        try:
            yield ours
        finally:
            with suppress(OSError):  # it has ended already
                os.kill(process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
            process.join()


def _context() -> Any:
    """A fork starts at once, with SymPy imported. Where it is unsafe loky spawns: unlike
    `multiprocessing`, it can send what a notebook defines, and does not rerun the user's script.
    """
    chosen = multiprocessing.get_start_method(allow_none=True)
    # A fork can deadlock on what another thread holds. JAX's threads are not Python's.
    is_safe = sys.platform == "linux" and threading.active_count() == 1
    if "jax" not in sys.modules and (chosen == "fork" or (chosen is None and is_safe)):
        return multiprocessing.get_context("fork")
    from joblib.externals.loky.backend import get_context

    return get_context("loky")


def _follow(worker: Connection, progress: Progress) -> tuple[str, Any]:
    """Read a worker's messages up to its result, its error, or the step that overruns."""
    deadlines: list[tuple[float, str]] = []  # of the steps under way, outermost first
    while True:
        deadline, step = min(deadlines, default=(float("inf"), ""))
        if not worker.poll(min(max(deadline - time.monotonic(), 0), LONGEST_WAIT)):
            if time.monotonic() >= deadline:
                return "overran", step
            continue
        try:
            kind, content = worker.recv()
        except EOFError, ConnectionError:
            cause = "the algebra's process ended early, perhaps for lack of memory"
            return "error", DerivationError(f"{step}: {cause}" if step else cause)
        if kind == "begin":
            seconds, step = content
            progress(step)
            deadlines.append((time.monotonic() + seconds, step))
        elif kind == "end":
            deadlines.pop()
        elif kind in ("stdout", "stderr"):
            getattr(sys, kind).write(content)
            if time.monotonic() >= deadline:  # a step that keeps printing never lets `poll` expire
                return "overran", step
        else:
            return kind, content


def _work(job: Callable[[], object], worker: _Worker, parents_end: Connection) -> None:
    global _worker
    _worker = worker
    parents_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C, and kills us
    threading.Thread(target=_end_with, args=(worker.parent,), daemon=True).start()
    sys.stdout, sys.stderr = _Relay("stdout", worker.parent), _Relay("stderr", worker.parent)
    try:
        worker.parent.send(("result", job()))
    except (InputError, OSError) as error:
        worker.parent.send(("error", error))
    except Exception:
        worker.parent.send(("error", RuntimeError(f"in the worker:\n{traceback.format_exc()}")))


def _end_with(parent: Connection) -> None:
    """The parent sends nothing, so its pipe wakes us only when it has gone."""
    with suppress(OSError):
        parent.poll(None)
    os._exit(1)


class _Relay(io.TextIOBase):
    """What the job prints appears in the parent, which may be a notebook."""

    def __init__(self, stream: str, parent: Connection) -> None:
        self.stream, self.parent = stream, parent

    def write(self, text: str) -> int:
        self.parent.send((self.stream, text))
        return len(text)
