"""Time and memory of a call, and a fresh process to make it in. Memory is read on Linux."""

import multiprocessing
import re
from pathlib import Path
from time import perf_counter, process_time
from typing import NamedTuple

REPEATS = 5
MEASURED_REPEATS = 30  # of a fit, if they are quick enough for the budget
BUDGET = 5.0


class Measurement(NamedTuple):
    seconds: float
    megabytes: float
    result: object
    processor: float
    """Its seconds, summed over threads. They depend less on what else the machine is doing."""


def timed(call):
    start = perf_counter()
    result = call()
    return perf_counter() - start, result


def best_time(call, repeats=REPEATS, budget=BUDGET):
    """The fastest of several calls, and the last result. None starts after ``budget`` seconds."""
    times = []
    while len(times) < repeats and sum(times) < budget:
        result = None  # Or the last result would count towards the next call's memory.
        seconds, result = timed(call)
        times.append(seconds)
    return min(times), result


def resident(field):
    status = Path("/proc/self/status").read_text()
    return int(re.search(rf"{field}:\s*(\d+) kB", status)[1]) / 1024


def reset_peak():
    Path("/proc/self/clear_refs").write_text("5")


def measure(call, warm=False):
    """The best time, and the peak memory beyond what was in use. ``warm`` adds an untimed call."""
    reset_peak()
    before = resident("VmRSS")
    if warm:
        call()
    processor = []

    def counted():
        start, result = process_time(), call()
        processor.append(process_time() - start)
        return result

    seconds, result = best_time(counted, MEASURED_REPEATS)
    return Measurement(seconds, resident("VmHWM") - before, result, min(processor))


def isolated(function, *arguments, limit=None):
    """Call a function in a new interpreter, for at most ``limit`` seconds."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply_async(function, arguments).get(limit)
