"""Large fits, each in its own process. Memory is the peak beyond the input.

The data is simulated, but for Wright's diary. A size is persons × (occasions ×) items.
"""

from functools import partial

from benchmarks import console, datasets, ours
from benchmarks.measure import isolated
from benchmarks.simulated import simulate

JOBS = {
    "two_pl-100000x50": ("two_pl", partial(simulate, "two_pl", 100_000, 50)),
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
}


def run(job):
    model, dataset = JOBS[job]
    table, options, *_ = dataset()
    return table.memory_usage().sum() / 2**20, ours.run(table, model, options)


def main():
    arguments = console.parse(__doc__, JOBS)
    console.header("Job", "Input", "Time", "Peak memory", "Log-likelihood", "Note")
    for job in arguments.cases:
        size, (seconds, megabytes, reached) = isolated(run, job)
        cost = f"{size:,.0f} MB", console.duration(seconds), f"{megabytes:,.0f} MB"
        console.row(job, *cost, f"{reached.objective:,.3f}", reached.note)


if __name__ == "__main__":
    main()
