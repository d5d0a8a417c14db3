"""Large fits, each in its own process, under a cap on its memory. Times are of the processor.

The data is simulated, but for Wright's diary. A size is persons × (occasions ×) items. A bank is a
long table, in which each person answers 30 of the items. Memory is the peak of the whole process,
input included. The report is all of `fit.write`, with the fit statistics of items and persons.
"""

import resource
from functools import partial
from tempfile import TemporaryDirectory
from time import process_time

import symirt
from benchmarks import console, datasets
from benchmarks.measure import isolated, reset_peak, resident
from benchmarks.simulated import item_bank, simulate

JOBS = {
    "two_pl-1000000x50": ("two_pl", partial(simulate, "two_pl", 1_000_000, 50)),
    "variability-10000x200x10": (
        "variability",
        partial(simulate, "variability", 10_000, 10, occasions=200),
    ),
    "level_variability-wright": ("level_variability", datasets.wright_diary),
    **{
        f"{model}-5000x500": (model, partial(simulate, model, 5_000, 500))
        for model in ("two_pl", "gpcm", "brm")
    },
    **{
        f"{model}-bank-{persons}x{items}": (model, partial(item_bank, model, persons, items, 30))
        for model, persons, items in [
            ("rasch", 200_000, 2_000),
            ("two_pl", 200_000, 2_000),
            ("brm", 50_000, 1_000),
        ]
    },
}


def cost(call):
    """The processor's time, and the peak memory so far."""
    start = process_time()
    result = call()
    return result, [console.duration(process_time() - start), f"{resident('VmHWM'):,.0f} MB"]


def run(job, gigabytes):
    model, dataset = JOBS[job]
    table, options, *_ = dataset()
    fit_table = partial(symirt.fit, table, model, **options)
    reset_peak()
    reserved = resident("VmData") - resident("RssAnon")  # Arrow reserves 1 GB that it never touches
    resource.setrlimit(resource.RLIMIT_DATA, (int((1024 * gigabytes + reserved) * 2**20),) * 2)
    fit, of_fit = cost(fit_table)
    with TemporaryDirectory() as folder:
        _, of_report = cost(partial(fit.write, folder))
    size, note = (
        f"{table.memory_usage().sum() / 2**20:,.0f} MB",
        "not converged" * (not fit.converged),
    )
    return size, *of_fit, *of_report, f"{fit.log_likelihood:,.3f}", note


def main():
    arguments = console.parse(__doc__, JOBS, cap=(2.0, "gigabytes that a process may allocate"))
    console.header("Job", "Input", "Fit", "Memory", "Report", "Memory", "Log-likelihood", "Note")
    for job in arguments.cases:
        try:
            console.row(job, *isolated(run, job, arguments.cap))
        except MemoryError:
            console.row(job, *[""] * 6, "over the cap")


if __name__ == "__main__":
    main()
