"""A paragraph for a paper's methods section, which says exactly what was fitted and checked."""

from collections.abc import Iterator
from importlib.metadata import version

import numpy as np

from symirt.analysis.checking.checks import LARGE_EXCESS, LARGE_RMSD, LEVEL
from symirt.analysis.study import Study
from symirt.estimation.estimate import Estimate
from symirt.reading.words import counted, listed, span
from symirt.responses.arranging.diary import pairing
from symirt.responses.options import Options
from symirt.runtime.model import Model

from .diagnosis import Diagnosis
from .findings import has_dif
from .lettering import symbol
from .summary import priors_of

MOST_LISTED = 40


def methods(study: Study, diagnosis: Diagnosis | None) -> str:
    estimate = study.estimate
    sentences = [*_model(estimate), *_answers(estimate), *_constraints(estimate)]
    sentences += _population(estimate)
    if estimate.n_persons:
        sentences += _estimation(estimate)
    if diagnosis:
        sentences += _checks(diagnosis)
    if has_dif(study):
        sentences.append(
            "Differential item functioning was tested by score tests (Glas 1998) with purified "
            "anchors, and p-values were adjusted after Benjamini & Hochberg (1995)."
        )
    return " ".join(sentences)


def _description(model: Model) -> str:
    """The first sentence of its generated module, which its derivation gave it."""
    text = " ".join(model.links.__globals__["__doc__"].split("\n\n")[0].split())
    text = text.split(". ")[0].removesuffix(".")
    return f"the {text.removeprefix('The ')}" if text.startswith("The ") else text


def _model(estimate: Estimate) -> Iterator[str]:
    item_sets = estimate.specification.item_sets
    models = "; and with ".join(
        f"{_description(s.model)}, “{s.model.name}” in symirt {version('symirt')}"
        + f", for {listed(s.names, MOST_LISTED)}" * (len(item_sets) > 1)
        for s in item_sets
    )
    items = counted(len(estimate.names), "item")
    if estimate.n_persons:
        persons = counted(estimate.n_persons, "person")
        yield f"The answers of {persons} to {items} were fitted with {models}."
    else:
        yield f"The parameters of {items} were given, and not fitted, for use with {models}."


def _answers(estimate: Estimate) -> Iterator[str]:
    items = estimate.layout.items
    scales = dict.fromkeys(span(item.low, item.high) for item in items)
    yield f"Answers ran from {' or from '.join(scales)}."
    if binned := [item for item in items if item.support.step != 1]:
        yield f"Sliders were taken at the nearest of {binned[0].categories} even points."
    if names := [item.name for item in items if item.reversed]:
        yield f"These items were reversed: {listed(names, MOST_LISTED)}."
    if shares := sorted({item.censor for item in items} - {0}):
        within = " or ".join(f"{100 * share:.3g}%" for share in shares)
        yield f"An answer within {within} of an end of the scale was taken as censored there."
    if estimate.specification.is_diary:
        paired = pairing(Options.of(estimate.layout))
        yield f"Each answer was modelled given the one before, for answers {paired}."


def _constraints(estimate: Estimate) -> Iterator[str]:
    settings = estimate.settings
    if settings.shared:
        yield f"All items had one value of {listed(settings.shared)}."
    if estimate.layout.split:
        yield f"Each group had its own parameters for {listed(estimate.layout.split)}."
    for name, features in settings.explain.items():
        yield f"The parameter {name} was linear in {listed(map(str, features.columns))}."
    if estimate.n_persons and settings.fixed is not None:
        held = settings.fixed.dropna(how="all").dropna(axis=1, how="all")
        yield (
            f"Given values of {listed(map(str, held.columns))} were held fixed in "
            f"{counted(len(held), 'item')}."
        )


def _population(estimate: Estimate) -> Iterator[str]:
    specification = estimate.specification
    population = specification.population
    is_fixed = population.split(specification.parameters.is_fixed)
    for at, trait in enumerate(population.traits):
        mean, sd = (
            f"fixed at {values[at]:.3g}" if fixed[at, 0] else "estimated"
            for values, fixed in zip(estimate.moments[:2], is_fixed[:2], strict=True)
        )
        role = f", added to adjust for {trait.description}," if trait.is_adjustment else ""
        name = symbol(trait.name)
        yield f"The trait {name}{role} was normal, with its mean {mean} and its SD {sd}."
    if len(population.traits) > 1:
        is_free = not is_fixed.fisher_z[0]
        value = f"fixed at {estimate.moments.correlation:.3g}"
        yield f"Their correlation was {'estimated' if is_free else value}."
    if population.mean_terms:
        terms = listed(population.mean_terms, MOST_LISTED)
        yield f"Those means are over all persons. A person's own were linear in {terms}."
        kind = "the geometric mean of the groups'" if population.sd_terms else "common to everyone"
        yield f"Each SD is residual, and {kind}."


def _estimation(estimate: Estimate) -> Iterator[str]:
    aim = "marginal maximum likelihood"
    if priors := priors_of(estimate):
        aim = f"the mode of the marginal posterior, under the priors {priors},"
    yield (
        f"Parameters were estimated by {aim} using every answer that was given, with Newton's "
        "method and numerical integration."
    )
    if estimate.specification.is_unfolding:
        searches = {
            True: "The optimum was searched for from the data's main ordering, in both directions.",
            False: "There was one start, and no search for other optima.",
            "highest": "The highest optimum that several starts reached was taken.",
        }
        yield searches[estimate.settings.search]
    if estimate.faults:
        yield "The fit did not converge."
    yield from _errors(estimate)
    yield "Persons' scores are posterior means (EAP)."
    if estimate.design_effects:
        yield "Their errors, and the reliability, allow for answers that move together."


def _errors(estimate: Estimate) -> Iterator[str]:
    options = estimate.layout.options
    if weights := options.get("weights"):
        yield f"Persons were weighted by {weights}."
    if wave := options.get("wave"):
        yield f"Each person had a trait of their own in each {wave}, and the items were the same."
    if estimate.n_clusters:
        unit = options.get("cluster")
        units = f"{estimate.n_clusters:,} " + (f"clusters of {unit}" if unit else "persons")
        yield f"Standard errors are sandwich estimates over {units}."
    else:
        yield "Standard errors came from the observed information (Louis 1982)."


def _checks(diagnosis: Diagnosis) -> Iterator[str]:
    yield (
        "Reliability is the scores' share of the trait's variance; Andrich's version uses Warm's "
        "(1989) weighted likelihood scores."
    )
    fit = diagnosis.model_fit
    if fit is not None and np.isfinite(fit["m2"]):
        source = "Maydeu-Olivares & Joe 2006" if fit.name == "M2" else "Cai & Monroe 2014"
        yield (
            f"Overall fit was tested by {fit.name} ({source}) on the "
            f"{counted(int(fit['n']), 'person')} who answered every item, and described by its "
            "RMSEA and the SRMSR."
        )
    elif fit is not None:
        yield "Overall fit was described by the SRMSR."
    yield (
        "An item was flagged if the root mean square deviation of its curve (RMSD; Oliveri & von "
        f"Davier 2011) was over {LARGE_RMSD} of its scale, and a score test was significant at "
        f"{LEVEL} after Bonferroni's correction."
    )
    if diagnosis.item_fit["s_x2"].notna().any():
        yield "S-X² (Orlando & Thissen 2000; Kang & Chen 2008) is given beside it."
    if diagnosis.pairs is not None:
        yield (
            "A pair of items was flagged if their residual correlation (Q3; Yen 1984), freed of "
            f"the bias from scoring, was over {LARGE_EXCESS} in size and likewise significant."
        )
    if diagnosis.score_table is not None:
        yield "Sum scores were converted by the recursion of Lord & Wingersky (1984)."
