"""Does the trait measure what the questions ask? Real and simulated cases, by default."""

import resource
import time
import warnings

import numpy as np
import pandas as pd
from scipy import stats

import symirt
from benchmarks import console
from benchmarks.content import anes, noel, noel_waves
from benchmarks.datasets import FOLDER
from benchmarks.definitions import MODELS
from benchmarks.simulated import as_point, as_start, draw_series, item_parameters, simulate

CARD = np.array([0, 15, 30, 40, 50, 60, 70, 85, 100])
ROUNDINGS = {f"{step}s": np.arange(0, 101, step) for step in (1, 5, 10)} | {"card": CARD}
DIARIES = {
    "wright_diary": {"items": "active,alert,attentive,determined,inspired", "time": "day"},
    "fried2021_esm": {"items": "relax,irritable,worry,nervous", "time": "beep", "within": "day"},
}
ROWLAND = {"items": "happy:satisfied", "scale": (0, 100), "time": "beep", "within": "day"}


def with_precision(model, persons, items, seed, sd=0.8):
    """Simulated sliders whose shapes are multiplied by e^η: the table, items, θ and η."""
    rng = np.random.default_rng(seed)
    parameters = item_parameters(model, items, 0, rng)
    theta, eta = rng.normal(size=(persons, 1)), rng.normal(0, sd, (persons, 1))
    m, n = MODELS[model].law(np, {"theta": theta} | as_point(model, parameters))
    table = pd.DataFrame(rng.beta(m * np.exp(eta), n * np.exp(eta))).add_prefix("item_")
    return table, as_start(parameters), theta.ravel(), eta.ravel()


def with_level(persons, seed, eta_sd, occasions=40):
    """A simulated diary of 4 items, with a level whose SD is 0.7: the table, β, η and the level."""
    rng = np.random.default_rng(seed)
    parameters = item_parameters("level_variability", 4, 5, rng)
    eta, level = rng.normal(-0.6, eta_sd, (persons, 1)), rng.normal(0, 0.7, (persons, 1))
    point = {"eta": eta, "theta": level} | as_point("level_variability", parameters)
    table = pd.DataFrame(draw_series("level_variability", point, occasions, 5, rng))
    table = table.add_prefix("item_").assign(person=np.repeat(range(persons), occasions))
    return (
        table,
        {f"beta_{k}": b for k, b in enumerate(parameters["beta"].T)},
        eta[:, 0],
        level[:, 0],
    )


def covered(estimates, errors, truth):
    return np.asarray(abs(estimates - truth) < 1.96 * errors)


def recovery(kind, seed):
    """Coverage: of the items, the second trait's SD, and persons low and high on that trait."""
    if kind == "level":
        (table, items, own, second), sd, name = with_level(150, seed, 0.4), 0.7, "eta"
        fit = symirt.fit(table, "variability", person="person")
    else:
        (table, items, own, second), sd, name = with_precision(kind, 400, 10, seed), 0.8, "theta"
        fit = symirt.fit(table, kind, high="item_0" if kind == "brm" else None)
        if np.corrcoef(fit.items["delta"], items["delta"])[0, 1] < 0:
            own, items = -own, items | {"delta": -items["delta"]}
    of_items = [covered(fit.items[p], fit.items[f"{p}_se"], true) for p, true in items.items()]
    of_persons = covered(fit.persons[name], fit.persons[f"{name}_se"], own)
    low, high = np.quantile(second, [1 / 3, 2 / 3])
    return {
        "items": np.mean(of_items),
        "SD": covered(fit.adjustment.sd, fit.adjustment.sd_se, sd).mean(),
        "low third": of_persons[second < low].mean(),
        "high third": of_persons[second > high].mean(),
    }


def rounding_bias(values, seed):
    """The mean bias of a true BUM's λ and τ, in standard errors."""
    table, _, parameters, _ = simulate("bum", 2300, 9, seed)
    rounded = values[abs(100 * table.to_numpy()[..., None] - values).argmin(axis=2)]
    items = symirt.fit(rounded, "bum", scale=(0, 100)).items
    truth = as_start(parameters)
    return {p: ((items[p] - truth[p]) / items[f"{p}_se"]).mean() for p in ("lambda", "tau")}


def change_by_induction(fit, case):
    """F for the groups' change, and each group's mean change, towards the pleasant end."""
    before = fit.persons["theta"]
    change = fit.score_persons(noel("after").table)["theta"] - before
    groups = noel_waves().query("wave == 'before'")["Induction"].to_numpy()
    by_group = (change * np.sign(before.corr(case.content))).groupby(groups)
    return stats.f_oneway(*(values for _, values in by_group)).statistic, by_group.mean()


def odd_against_even(name):
    """The share of people whose scores from odd and from even days differ by 1.96 errors."""
    table = pd.read_csv(FOLDER / f"{name}.csv")
    options = DIARIES[name] | {"person": "id", "duplicates": "first"}
    fit = symirt.fit(table, "variability", **options)
    if "within" in options:
        halves = [table[table["day"] % 2 == parity] for parity in (0, 1)]
    else:
        # A daily diary's transition spans two days, and goes with the later one.
        halves = [table.assign(day=table["day"] + (table["day"] + p) // 2) for p in (0, 1)]
    odd, even = (fit.score_persons(half) for half in halves)
    z = (odd["eta"] - even["eta"]) / np.hypot(odd["eta_se"], even["eta_se"])
    return (z.dropna().abs() > 1.96).mean()


def timed_fit(table, model, **options):
    start = time.process_time()
    return symirt.fit(table, model, **options), time.process_time() - start


def real_sliders(_):
    cases = {"Noel before": noel(), "Noel after": noel("after")}
    cases |= {f"ANES {year}": anes(year) for year in (1968, 2008)}
    cases |= {f"half {seed}": noel(half=seed) for seed in range(10)}
    console.header("baum on", "r with content", "Converged", "CPU time", "Peak so far")
    for name, case in cases.items():
        fit, seconds = timed_fit(case.table, "baum", **case.options)
        peak = f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB"
        console.row(name, f"{case.validity(fit):.2f}", fit.converged, f"{seconds:.1f} s", peak)
        if name == "Noel before":
            f, changes = change_by_induction(fit, case)
    print(f"Noel's change: F = {f:.1f};", changes.round(2).to_dict())
    for model, keying in (("bum", {}), ("brm", {"reverse": "auto"})):
        fit, seconds = timed_fit(noel().table, model, **noel().options | keying)
        print(f"{model} on Noel: r = {noel().validity(fit):.2f}, {seconds:.1f} s")


def real_diaries(_):
    for name in DIARIES:
        print(f"{name}: {odd_against_even(name):.1%} differ between odd and even days")
    fit, seconds = timed_fit(FOLDER / "rowland2020_esm.csv", "variability", person="id", **ROWLAND)
    print(f"rowland2020_esm: mean {fit.trait.mean:.2f}, SD {fit.trait.sd:.2f}, {seconds:.1f} s")


def simulated(count):
    seeds = range(count)
    for name, values in ROUNDINGS.items():
        biases = pd.DataFrame([rounding_bias(values, seed) for seed in range(3)]).mean()
        print(f"Bias in errors, rounded to {name}:", biases.round(2).to_dict())
    for kind in ("brm", "bum", "level"):
        shares = pd.DataFrame([recovery(kind, seed) for seed in seeds]).mean()
        print(f"Coverage, {kind}:", shares.round(3).to_dict())
    fits = [symirt.fit(with_level(100, s, 0)[0], "variability", person="person") for s in seeds]
    sd, reliability = np.max([(f.trait.sd, f.reliability()["latent"]) for f in fits], axis=0)
    converged = sum(fit.converged for fit in fits)
    print(
        f"Level only: SD up to {sd:.2f}, reliability up to {reliability:.2f}, {converged} converged"
    )
    for model, size in {"brm": (300, 8), "bum": (300, 8), "variability": (80, 4)}.items():
        truths = (simulate(model, *size, seed) for seed in range(2 * count))
        added = [symirt.fit(t.table, model, **t.options).adjustment is not None for t in truths]
        print(f"{model} without a second trait: adjusted {sum(added)} times in {len(added)}")


def main():
    parts = {part.__name__: part for part in (real_sliders, real_diaries, simulated)}
    arguments = console.parse(
        __doc__, parts=(",".join(parts), "which to run"), replications=(50, "of each simulation")
    )
    warnings.simplefilter("ignore", symirt.ConvergenceWarning)
    for name in arguments.parts.split(","):
        parts[name](arguments.replications)


if __name__ == "__main__":
    main()
