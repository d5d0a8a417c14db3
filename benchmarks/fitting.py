"""symirt beside its peers, or a JAX baseline where it has none. Each runs in its own process.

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


def report(job, name, run):
    """Print a contestant's row, and return its measurement, or None if it gave none."""
    try:
        measured = run()
    except (multiprocessing.TimeoutError, subprocess.TimeoutExpired):
        return console.row(job, name, "", "", "", "over the time limit")
    except (ImportError, FileNotFoundError, subprocess.CalledProcessError) as error:
        return console.row(job, name, "", "", "", f"did not run: {type(error).__name__}")
    seconds, megabytes, reached = measured
    objective, note, _ = reached if isinstance(reached, ours.Reached) else ours.Reached(reached)
    cells = console.duration(seconds), f"{megabytes:,.0f} MB", f"{objective:,.3f}", note
    console.row(job, name, *cells)
    return measured


def report_ours(job, table, model, options):
    return report(job, "symirt", partial(isolated, ours.run, table, model, options))


def report_ratio(job, own, rivals, target):
    times = [(measured.seconds, name) for name, measured in rivals.items() if measured]
    if own and times:
        seconds, name = min(times)
        ratio = console.verdict(seconds / own.seconds, target)
        console.row(job, f"**against {name}**", "", "", "", f"**{ratio}**")


def against_peers(model, persons, items, target, job, arguments, **design):
    # A unit SD, since some peers cannot estimate the PCM's.
    responses = simulate(model, persons, items, trait_sd=1.0, **design).table.to_numpy()
    own = report_ours(job, responses, model, {})
    rivals = {
        name: report(job, name, partial(PEERS[name], responses, model, limit=arguments.limit))
        for name in arguments.peers
        if name in PEERS and can_fit(name, model)
    }
    report_ratio(job, own, rivals, target)


def against_baseline(model, dataset, target, job, arguments, local=False):
    """A local fit starts both from the same values, and holds the baseline to our gradient norm."""
    from benchmarks import baseline

    table, options = dataset()
    if local:
        options |= {"start": isolated(baseline.baum_start, table, options), "search": False}
    own = report_ours(job, table, model, options)
    if "jax" in arguments.peers:
        norm = own.result.gradient_norm if local else None
        run = partial(isolated, baseline.run, table, model, options, norm, arguments.limit)
        report_ratio(job, own, {"jax": report(job, "jax", run)}, target)


def whole_search(job, arguments):
    table, options = datasets.noel_emotions()
    report_ours(job, table, "baum", options)


JOBS = {
    "pcm-20000x40": partial(against_peers, "pcm", 20_000, 40, 20),
    "gpcm-20000x40": partial(against_peers, "gpcm", 20_000, 40, 5),
    "two_pl-100000x50": partial(against_peers, "two_pl", 100_000, 50, 3),
    "pcm-1000x10": partial(against_peers, "pcm", 1_000, 10, 2, categories=4),
    "pcm-20000x40-missing": partial(against_peers, "pcm", 20_000, 40, 3, missing=0.2),
    "gpcm-20000x40-missing": partial(against_peers, "gpcm", 20_000, 40, 3, missing=0.2),
    "two_pl-100000x50-missing": partial(against_peers, "two_pl", 100_000, 50, 3, missing=0.2),
    "bum-noel": partial(against_baseline, "bum", datasets.noel_emotions, 5),
    "variability-wright": partial(against_baseline, "variability", datasets.wright_diary, 5),
    "baum-noel-local": partial(against_baseline, "baum", datasets.noel_emotions, 5, local=True),
    "baum-noel-search": whole_search,
}


def main():
    rivals = [*PEERS, "jax"]
    arguments = console.parse(
        __doc__, JOBS, peers=(rivals, "none, or some of"), limit=(120.0, "seconds for each peer")
    )
    if unknown := set(arguments.peers) - set(rivals):
        raise SystemExit(f"Unknown peers: {', '.join(sorted(unknown))}")
    console.header("Job", "Package", "Time", "Peak memory", "Objective", "Note")
    for job in arguments.cases:
        JOBS[job](job, arguments)


if __name__ == "__main__":
    main()
