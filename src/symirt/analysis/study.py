"""An estimate with its data, and the results that follow from the two, each computed once."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from symirt.errors import InputError
from symirt.estimation import fitting
from symirt.estimation.estimate import Estimate, bic
from symirt.estimation.persons import Scores
from symirt.responses import Responses
from symirt.runtime.types import Array
from symirt.seeds import Seed

from . import regression, residuals, shapes, tables, thinning
from .checking.checks import Checks
from .checking.sum_scores import score_table
from .dif import SMALLEST_EFFECT, Dif, dif
from .fingerprint import background_fingerprint, fingerprint
from .resampling import simulated_fit
from .resampling.design import require_fixed_design
from .resampling.parallel import replicate
from .resampling.simulation import resimulate
from .scoring import scores
from .scoring.reliability import reliability


@dataclass(frozen=True)
class Study:
    estimate: Estimate
    data: Responses | None = None
    fitted_scores: Scores | None = None
    saved_fingerprint: str = ""
    saved_background: str = ""
    saved_turns: list[str] | None = None

    @property
    def responses(self) -> Responses:
        if self.data is None:
            raise InputError(
                "this fit holds no responses; use symirt.load(path, data=table), or score_persons"
            )
        return self.data

    @property
    def traits(self) -> list[str]:
        return [trait.name for trait in self.estimate.specification.traits]

    @property
    def own_traits(self) -> list[str]:
        """Without any adjustment."""
        return [trait.name for trait in self.estimate.specification.own_traits]

    @property
    def parameter_count(self) -> int:
        return len(self.estimate.specification.parameters)

    @property
    def aic(self) -> float:
        return 2 * (self.parameter_count - self.estimate.log_likelihood)

    @property
    def bic(self) -> float:
        return bic(self.estimate.log_likelihood, self.parameter_count, self.estimate.n_persons)

    @cached_property
    def fingerprint(self) -> str:
        return self.saved_fingerprint or (fingerprint(self.data) if self.data else "")

    @cached_property
    def background_fingerprint(self) -> str:
        return self.saved_background or (background_fingerprint(self.data) if self.data else "")

    @cached_property
    def items(self) -> pd.DataFrame:
        table = _item_table(self.estimate)
        if not self.estimate.specification.is_unfolding:
            return table
        has_turn = table.index.isin(self.turns)
        is_reversed = np.array([item.reversed for item in self.estimate.layout.items])
        return table.assign(has_peak=has_turn & ~is_reversed, has_trough=has_turn & is_reversed)

    @cached_property
    def turns(self) -> list[str]:
        """The items whose curve turns among the persons: by the estimates, and by any data."""
        if self.saved_turns is not None:
            return self.saved_turns
        if not self.estimate.specification.is_unfolding:
            return []
        return [
            self.estimate.names[item]
            for item, top in shapes.turns(self.estimate).items()
            if self.data is None or self.checks.shows_turn(item, top)
        ]

    @property
    def coded_items(self) -> pd.DataFrame:
        """With all that the parameters presuppose, so that it serves whole as anchors."""
        items = self.estimate.layout.items
        fields = {"lowest": "low", "highest": "high", "reversed": "reversed", "censor": "censor"}
        coding = {name: np.array([getattr(i, at) for i in items]) for name, at in fields.items()}
        # Joining them at once takes half the time of `assign`, which a small fit notices.
        return pd.concat([self.items, pd.DataFrame(coding, self.items.index)], axis=1)

    @cached_property
    def persons(self) -> pd.DataFrame:
        if self.fitted_scores is None:
            return scores.score(self.estimate, self.responses, "eap")
        return scores.person_table(self.estimate, self.fitted_scores, self.responses.persons)

    @cached_property
    def eap(self) -> Array:
        """Trait × person."""
        return self.persons[self.traits].to_numpy().T

    @cached_property
    def grouped(self) -> Estimate:
        """The estimate that has the groups in it. A fit that was saved without them, as in
        format 1, gets them from its data."""
        if self.estimate.layout.predictors or self.data is None or self.data.groups is None:
            return self.estimate
        return regression.with_groups(self.estimate, self.data)

    @cached_property
    def groups(self) -> pd.DataFrame | None:
        return regression.group_table(self.grouped, self.own_traits)

    @cached_property
    def regression(self) -> pd.DataFrame | None:
        return regression.regression(self.estimate, self.own_traits)

    @cached_property
    def term_tests(self) -> pd.DataFrame | None:
        return regression.term_tests(self.estimate, self.own_traits)

    @cached_property
    def dif(self) -> Dif:
        return dif(self.estimate, self.responses, SMALLEST_EFFECT)

    @cached_property
    def residuals(self) -> residuals.Residuals:
        return residuals.residuals(self.estimate, self.responses, self.eap)

    @cached_property
    def person_fit(self) -> pd.DataFrame:
        return residuals.person_fit(self.residuals, self.responses)

    @cached_property
    def reliability(self) -> pd.DataFrame:
        # The checks' posteriors serve here too, unless they are those of a sample.
        is_of_everyone = self.checks.sample is self.responses
        posterior = (
            self.checks.posterior
            if is_of_everyone
            else scores.posterior(self.estimate, self.responses)
        )
        assert posterior
        return reliability(self.estimate, self.responses, self.persons, posterior)

    @property
    def thinned(self) -> Study:
        """This study or, if it is large, that of a fixed random sample of its persons."""
        return self._of_sample or self

    @cached_property
    def _of_sample(self) -> Study | None:
        sample = thinning.for_display(self.responses)
        return None if sample is self.responses else Study(self.estimate, sample)

    @cached_property
    def checks(self) -> Checks:
        return Checks(self.estimate, self.responses)

    def item_fit(
        self, simulations: int = 0, rng: Seed = 0, n_jobs: int | None = None
    ) -> pd.DataFrame:
        table = residuals.fit_table(self.residuals.sums(axis=1), self.items.index)
        table["p_simulated"] = (
            simulated_fit.simulated_p(self.estimate, self.responses, simulations, rng, n_jobs)
            if simulations
            else np.nan
        )
        table = table.join(self.checks.item_fit)
        table.attrs["reason"] = self.checks.sum_score_tests[1]
        return table

    @cached_property
    def score_table(self) -> pd.DataFrame:
        try:
            return score_table(self.estimate)
        except InputError as obstacle:
            raise InputError(
                f"there is no table of sum scores, because {obstacle}; use score_persons"
            ) from None

    def bootstrap(self, replications: int, rng: Seed, n_jobs: int | None) -> pd.DataFrame:
        if self.estimate.n_clusters:
            raise InputError(
                "simulated persons are independent and unweighted, so a bootstrap would understate "
                "this fit's errors; its standard errors already allow for its sampling design"
            )
        require_fixed_design(self.estimate, self.responses)
        task = partial(_refitted_items, self.estimate, self.responses)
        results = replicate(task, replications, rng, n_jobs)
        return pd.concat(results, keys=range(replications), names=["replication"])


def _item_table(estimate: Estimate) -> pd.DataFrame:
    return shapes.with_heights_in_codes(tables.item_table(estimate), estimate)


def _refitted_items(
    estimate: Estimate, responses: Responses, rng: np.random.Generator
) -> pd.DataFrame:
    simulated = resimulate(estimate, responses, rng)
    refitted, _ = fitting.estimate(simulated, estimate.settings, near=estimate)
    return _item_table(refitted).assign(converged=not refitted.faults)
