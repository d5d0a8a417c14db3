"""symirt beside its peers. Each runs in its own process.

Times are the best of a few fits (one, if slow), with any JIT warm. Memory is the peak beyond the
input. The objective is the log-likelihood that each reports, or for the unfolding models the log
posterior. The jobs with a size in their name use simulated data.
"""

import multiprocessing
import subprocess
from functools import partial

from benchmarks import console, datasets, ours
from benchmarks.measure import isolated
from benchmarks.peers import PEERS, can_fit
from benchmarks.simulated import simulate

TARGET = 5  # times the fastest peer


def report(job, name, run):
    """Print a contestant's row, and return its measurement, or None if it gave none."""
    try:
        measured = run()
    except multiprocessing.TimeoutError, subprocess.TimeoutExpired:
        return console.row(job, name, "", "", "", "", "over the time limit")
    except (ImportError, FileNotFoundError, subprocess.CalledProcessError) as error:
        return console.row(job, name, "", "", "", "", f"did not run: {type(error).__name__}")
    seconds, megabytes, reached, processor = measured
    objective, note = reached if isinstance(reached, ours.Reached) else ours.Reached(reached)
    times = console.duration(seconds), console.duration(processor)
    console.row(job, name, *times, f"{megabytes:,.0f} MB", f"{objective:,.3f}", note)
    return measured


def report_ours(job, table, model, options):
    return report(job, "symirt", partial(isolated, ours.run, table, model, options))


def report_ratio(job, own, rivals, target):
    measured = [each for each in rivals.values() if each]
    if own and measured:
        ratios = [
            min(getattr(each, clock) for each in measured) / getattr(own, clock)
            for clock in ("seconds", "processor")
        ]
        said = [console.verdict(ratio, target) for ratio in ratios]
        console.row(job, "**against the fastest**", *said, "", "", "")


def against_peers(model, persons, items, job, arguments, target=TARGET, **design):
    # A unit SD, since some peers cannot estimate the PCM's.
    responses = simulate(model, persons, items, trait_sd=1.0, **design).table.to_numpy()
    side_by_side(responses, model, {}, job, arguments, target)


def ggum_search(job, arguments):
    """Our whole search, against a peer's one start."""
    side_by_side(datasets.loneliness(), "ggum", {"priors": False}, job, arguments, target=3)


def side_by_side(responses, model, options, job, arguments, target):
    own = report_ours(job, responses, model, options)
    rivals = {
        name: report(job, name, partial(PEERS[name], responses, model, limit=arguments.limit))
        for name in arguments.peers
        if can_fit(name, model)
    }
    report_ratio(job, own, rivals, target)


JOBS = {
    "pcm-20000x40": partial(against_peers, "pcm", 20_000, 40),
    "gpcm-20000x40": partial(against_peers, "gpcm", 20_000, 40),
    "two_pl-100000x50": partial(against_peers, "two_pl", 100_000, 50),
    "pcm-1000x10": partial(against_peers, "pcm", 1_000, 10, categories=4),
    "pcm-20000x40-missing": partial(against_peers, "pcm", 20_000, 40, missing=0.2),
    "gpcm-20000x40-missing": partial(against_peers, "gpcm", 20_000, 40, missing=0.2),
    "two_pl-100000x50-missing": partial(against_peers, "two_pl", 100_000, 50, missing=0.2),
    **{
        f"{model}-20000x40": partial(against_peers, model, 20_000, 40, target=4)
        for model in ("graded", "nominal", "sequential")
    },
    "ggum-loneliness": ggum_search,
}


def main():
    rivals = [*PEERS]
    arguments = console.parse(
        __doc__, JOBS, peers=(rivals, "none, or some of"), limit=(120.0, "seconds for each peer")
    )
    if unknown := set(arguments.peers) - set(rivals):
        raise SystemExit(f"Unknown peers: {', '.join(sorted(unknown))}")
    console.header("Job", "Package", "Time", "Processor", "Peak memory", "Objective", "Note")
    for job in arguments.cases:
        JOBS[job](job, arguments)


if __name__ == "__main__":
    main()
