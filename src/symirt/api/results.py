"""`Fit`, which hands each question on to the analysis that answers it."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from symirt.analysis import (
    comparison,
    dif,
    inference,
    residuals,
    shapes,
    tables,
)
from symirt.analysis.fingerprint import background_fingerprint, fingerprint
from symirt.analysis.resampling import simulation
from symirt.analysis.scoring import scores
from symirt.analysis.scoring.plausible_values import plausible_values
from symirt.analysis.study import Study
from symirt.errors import InputError
from symirt.files import write_all
from symirt.keywords import Spelling, as_python, spelled
from symirt.likelihood.statistics import summarise
from symirt.mcmc import nuts
from symirt.mcmc.posterior import Posterior
from symirt.progress import Progress, quiet
from symirt.reading.names import as_list
from symirt.report import findings
from symirt.report.findings import MOST_CLUSTERED_ITEMS
from symirt.report.summary import Summary, headline, summary
from symirt.responses import Responses, csv_text, reread, to_table
from symirt.runtime.types import Array
from symirt.seeds import Seed

from . import registry, storage
from .arguments import Data, FilePath, ModelLike

if TYPE_CHECKING:
    from xarray import DataTree

    from symirt.report.plots import Plots

type Trace = DataTree  # An alias is evaluated late, so `inspect.signature` needs no xarray.


__all__ = ["FILES", "MOST_CLUSTERED_ITEMS", "Fit", "compare", "csv_text", "load"]

# The files that not every fit has, each with a part of its first line by which it is known.
OPTIONAL_FILES = {
    "regression.csv": b"coefficient,estimate,se",
    "term_tests.csv": b"term,chi2,df",
    "dif.csv": b",p_adjusted,effect,flagged",
    "groups.csv": b",size,median,low,high",
    "model_fit.csv": b"measure,value",
    "item_pairs.csv": b",observed,implied,q3,",
    "score_table.csv": b"_se,percentile",
}
FILES = ("fit.json", "items.csv", "persons.csv", "report.html", *OPTIONAL_FILES)


class Fit:
    """A fitted model. Get one from `symirt.fit`, `symirt.load` or `symirt.from_items`."""

    def __init__(self, study: Study) -> None:
        self._study, estimate = study, study.estimate
        self.model: str = estimate.name
        self.log_likelihood: float = estimate.log_likelihood
        self.log_posterior: float = estimate.log_posterior
        self.gradient_norm: float = estimate.gradient_norm
        self.aic: float = study.aic
        self.bic: float = study.bic
        self.n_parameters: int = study.parameter_count
        self.n_persons: int = estimate.n_persons
        self.converged: bool = not estimate.faults
        self.faults: tuple[str, ...] = tuple(map(spelled, estimate.faults))
        self.warnings: tuple[str, ...] = tuple(map(spelled, estimate.warnings))
        self.notes: tuple[str, ...] = tuple(map(spelled, estimate.notes))

    def __repr__(self) -> str:
        return f"<Fit of {headline(self._study)}>"

    @property
    def items(self) -> pd.DataFrame:
        """A row per item: each parameter and its standard error, derived quantities, its coding."""
        return self._study.coded_items

    @property
    def persons(self) -> pd.DataFrame:
        """A row per input person: EAP scores and their standard errors."""
        return self._study.persons.copy()

    @property
    def groups(self) -> pd.DataFrame | None:
        """With `group=`: each group's size, its mean with a 95% interval, and its SD."""
        return _copy(self._study.groups)

    @property
    def regression(self) -> pd.DataFrame | None:
        """With `group=` or `covariates=`: each effect on the trait, with a 95% interval."""
        return _copy(self._study.regression)

    @property
    def term_tests(self) -> pd.DataFrame | None:
        """A joint test of each term, such as "wave:arm"."""
        return _copy(self._study.term_tests)

    def dif(self, smallest_effect: float = dif.SMALLEST_EFFECT) -> pd.DataFrame:
        """A row per item: does it work differently between the groups?

        `effect` is in points of the answer scale. An item is `flagged` if `p_adjusted` is under
        0.05, and its effect is at least `smallest_effect` of its range.
        """
        if smallest_effect == dif.SMALLEST_EFFECT:
            return self._study.dif.table.copy()
        return dif.dif(self._study.estimate, self._study.responses, smallest_effect).table

    def plausible_values(
        self, draws: int = 10, rng: Seed = None, *, table: Data | None = None
    ) -> pd.DataFrame:
        """Draws from each person's posterior, a column each. `table` has new people."""
        estimate, generator = self._study.estimate, np.random.default_rng(rng)
        responses = self._answers(table)
        return plausible_values(estimate, responses, self._study.own_traits, draws, generator)

    @property
    def parameters(self) -> dict[str, Array] | dict[str, dict[str, Array]]:
        """Arrays by name, for the generated functions: `baum.icc(theta[:, None], **parameters)`.

        With several models, such a dict for each, by its name.
        """
        by_model = tables.parameters(self._study.estimate)
        return by_model if len(by_model) > 1 else by_model[self.model]

    @property
    def item_effects(self) -> pd.DataFrame | None:
        """With `explain=`: each feature's effect on a parameter's working value."""
        return inference.item_effects(self._study.estimate)

    @property
    def covariance(self) -> pd.DataFrame:
        """Of the free parameters, as they are reported, with labels such as `alpha[q1]`."""
        return inference.covariance(self._study.estimate)

    def conf_int(self, level: float = 0.95) -> pd.DataFrame:
        """`low` and `high` for each free parameter. They stay inside its range."""
        return inference.conf_int(self._study.estimate, level)

    @property
    def trait(self) -> tables.TraitDistribution:
        return tables.trait_distribution(self._study.estimate)

    @property
    def adjustment(self) -> tables.Adjustment | None:
        """The second trait that `adjust=` added, if any. `trait` stays the one asked for."""
        return tables.adjustment(self._study.estimate)

    @property
    def plot(self) -> Plots:
        """The plots, as methods that take and return matplotlib axes."""
        from symirt.report.plots import Plots

        return Plots(self._study)

    def summary(self, *, spelling: Spelling = as_python) -> Summary:
        """`spelling` writes the options that it mentions; the command passes its own."""
        return summary(self._study, spelling)

    def score_persons(
        self, table: Data | None = None, method: Literal["eap", "map", "wle"] = "eap"
    ) -> pd.DataFrame:
        """Score new people, or with no table the fitted ones, by "eap", "map" or "wle".

        `ambiguous` marks a posterior with a second mode, under an unfolding model. `is_map` marks
        a person who has no finite WLE, and is given the MAP score.
        """
        estimate = self._study.estimate
        responses = self._answers(table)
        return scores.score(estimate, responses, method)

    def _answers(self, table: Data | None) -> Responses:
        """The fitted answers, or else new ones. Scores have no summary to hold their warnings."""
        if table is None:
            return self._study.responses
        responses = reread(table, self._study.estimate.layout)
        for message in responses.warnings:
            warnings.warn(spelled(message), stacklevel=3)
        return responses

    def residuals(self, *, long: bool = False) -> pd.DataFrame:
        """(x − E x)/√Var x at each person's EAP score, with a row for each row of the data.

        With `long`, there is a row for each answer, with its `item` and its `residual`.
        """
        table = residuals.long_table if long else residuals.wide_table
        return table(self._study.residuals, self._study.responses)

    def model_fit(self) -> pd.Series:
        """M2 (for ratings, C2) on `n` complete rows, its RMSEA with a 90% interval, and SRMSR.

        Where M2 is not valid it is NaN, and `attrs["reason"]` says why.
        """
        return self._study.checks.model_fit.copy()

    def item_fit(
        self, simulations: int = 0, rng: Seed = 0, n_jobs: int | None = None
    ) -> pd.DataFrame:
        """Outfit, infit, RMSD and S-X². `misfit` marks a clear and large RMSD, and `how` its shape.

        `simulations`, such as 99, fills `p_simulated` from that many refits to simulated data.
        """
        return self._study.item_fit(simulations, rng, n_jobs)

    def local_dependence(self) -> pd.DataFrame:
        """Yen's Q3, item × item. `dependent_pairs` names the worst."""
        return self._study.checks.q3.copy()

    def dependent_pairs(self) -> pd.DataFrame:
        """A row per pair of items, the worst first. `flagged` marks a clear and large `excess`."""
        return self._study.checks.pairs.copy()

    def clusters(self) -> list[list[str]]:
        """Where the residuals hold further dimensions, the items that belong together."""
        return [list(names) for names in self._study.checks.clusters]

    def score_table(self) -> pd.DataFrame:
        """From the sum of all answers, reversed items turned round, to the trait and its error."""
        table = self._study.score_table.copy()
        if caution := findings.of_summing(self._study):
            warnings.warn(spelled(caution), stacklevel=2)
        return table

    def disordered_thresholds(self) -> dict[str, list[float]]:
        """By item, the answers whose two thresholds are out of order."""
        return shapes.disordered(self._study.items, self._study.estimate)

    def person_fit(self) -> pd.DataFrame:
        """Each person's outfit, infit and descriptive χ²."""
        return self._study.person_fit.copy()

    def reliability(self) -> pd.Series | pd.DataFrame:
        """`andrich` and `latent`, as a Series; for two traits, a row each."""
        table = self._study.reliability.copy()
        return table if len(table) > 1 else table.iloc[0]

    def simulate(
        self,
        persons: int | None = None,
        rng: Seed = None,
        *,
        occasions: int = 50,
        traits: ArrayLike | None = None,
    ) -> pd.DataFrame:
        """New persons' answers, in the data's own codes. A diary has `occasions` rows for each.

        `traits` (a value or a row per person) places them; else they come from the fitted normal.
        So does an adjustment that it leaves out.
        """
        estimate, generator = self._study.estimate, np.random.default_rng(rng)
        count = estimate.n_persons if persons is None else persons
        if traits is not None:
            places = np.atleast_2d(np.asarray(traits, float).T)
            places = simulation.with_adjustment(estimate, places, generator)
        else:
            places = estimate.specification.population.draw(
                estimate.point, max(count, 0), generator
            )
        is_sound = places.size and np.isfinite(places).all() and occasions > 0
        if not is_sound or len(places) != len(estimate.specification.traits):
            raise InputError("simulate needs a positive number of persons, or their finite traits")
        return to_table(simulation.simulate(estimate, places, occasions, generator))

    def bootstrap(
        self, replications: int = 200, rng: Seed = None, n_jobs: int | None = None
    ) -> pd.DataFrame:
        """Refit data simulated from this fit, in its design. Returns the item tables, stacked."""
        return self._study.bootstrap(replications, rng, n_jobs)

    def sample(
        self, draws: int = 1000, *, tune: int | None = None, chains: int = 4, rng: Seed = None
    ) -> Trace:
        """MCMC draws of the item, person and trait parameters, as an `xarray.DataTree`."""
        estimate, responses = self._study.estimate, self._study.responses
        posterior = Posterior(estimate, summarise(estimate.specification.item_sets, responses))
        generator = np.random.default_rng(rng)
        return nuts.sample(posterior, responses.persons, draws, tune, chains, generator)

    def save(self, path: FilePath) -> None:
        """Write the estimates as JSON, without the responses or any person's id."""
        write_all({Path(path): storage.to_json(self._study)})

    def write(self, folder: FilePath, *, note: str = "", progress: Progress = quiet) -> None:
        """Write fit.json, report.html and the tables as CSV files, all or none of them.

        `note` is a sentence of your own, such as where the data is from, for the report to show.
        """
        from symirt.report.folder import texts

        study, estimate = self._study, self._study.estimate
        if note:
            study = replace(study, estimate=replace(estimate, notes=(note, *estimate.notes)))
        files = {"fit.json": storage.to_json(study), **texts(study, progress=progress)}
        write_all({Path(folder) / name: text for name, text in files.items()})
        # An earlier fit's tables would pass for this one's.
        for name, heading in OPTIONAL_FILES.items():
            if name not in files and (path := Path(folder) / name).is_file():
                with path.open("rb") as old:
                    is_ours = heading in old.readline()
                if is_ours:
                    path.unlink()


def _copy(table: pd.DataFrame | None) -> pd.DataFrame | None:
    return None if table is None else table.copy()


def load(
    path: FilePath,
    *,
    data: Data | None = None,
    model: ModelLike | Sequence[ModelLike] | Mapping[str, ModelLike] | None = None,
) -> Fit:
    """Open a saved fit.

    `data` is the table that was fitted, which brings back persons and diagnostics. `model` is
    needed for a model of your own, since a saved fit never runs code; for several, give a list.
    """
    given = list(model.values()) if isinstance(model, Mapping) else as_list(model)
    study = storage.from_file(Path(path), [registry.resolve(each) for each in given])
    if data is None:
        return Fit(study)
    responses = reread(data, study.estimate.layout)
    if study.fingerprint and fingerprint(responses) != study.fingerprint:
        raise InputError("data= is not the data that was fitted; use score_persons for new people")
    if study.saved_background and background_fingerprint(responses) != study.saved_background:
        raise InputError("data= lacks the groups, covariates or clusters that were fitted")
    return Fit(replace(study, data=responses))


def compare(
    *fits: Fit, bootstrap: int = 0, rng: Seed = None, n_jobs: int | None = None
) -> pd.DataFrame:
    """AIC and BIC for fits of the same data, from the fewest parameters up.

    Each is tested against the one before: by the likelihood ratio where nesting is proved and the
    test is valid, and otherwise by `bootstrap` parametric replications, if any are asked for.
    """
    if not all(isinstance(fit, Fit) for fit in fits):
        raise InputError("compare takes fits, one after another: compare(fit_a, fit_b)")
    return comparison.compare([fit._study for fit in fits], bootstrap, rng, n_jobs)
