"""A fit as JSON values, and back. Every value goes by its label, and not by its position."""

from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from symirt.analysis.study import Study
from symirt.estimation.estimate import Estimate
from symirt.keywords import spelled
from symirt.responses import Item, Layout
from symirt.responses.coding.coders import SUPPORTS
from symirt.responses.covariates.predictors import Predictors
from symirt.responses.wording.labels import Labels
from symirt.runtime.model import Model
from symirt.runtime.types import Array
from symirt.specification.item_sets import group_items, traits_of
from symirt.specification.parameters import Label, Parameters
from symirt.specification.population import Population
from symirt.specification.settings import Settings
from symirt.specification.specification import Specification, value_labels

from .. import registry
from .formulas import listed_numbers, record_of

type Content = dict[str, Any]

NUMBERS = ("log_likelihood", "log_posterior", "gradient_norm", "bic_gain")
SENTENCES = ("faults", "notes", "warnings")
MOST_LISTED = 500  # parameters whose covariance is written as numbers; more would be slow to write


def content_of(study: Study) -> Content:
    estimate = study.estimate
    specification, settings = estimate.specification, estimate.settings
    names = [label.name for label in specification.value_labels]
    return {
        "models": [record_of(model) for model in specification.models],
        "items": [
            {
                "name": item.name,
                "model": settings.models[item.name].name,
                "support": type(item.support).__name__,
                "scale": asdict(item.support),
                "reversed": item.reversed,
                "labels": item.labels and asdict(item.labels),
            }
            for item in estimate.layout.items
        ],
        "reading": estimate.layout.options,
        "predictors": _predictors_record(estimate.layout.predictors),
        "settings": {
            "priors": settings.priors,
            "trait_sd": settings.trait_sd,
            "fixed": None if settings.fixed is None else _by_column(settings.fixed),
            "shared": settings.shared,
            "explain": {name: _by_column(table) for name, table in settings.explain.items()},
            "flat": settings.flat,
            "search": settings.search,
        },
        "values": dict(zip(names, listed_numbers(estimate.point), strict=True)),
        "free": _free_records(specification.parameters, names),
        "covariance": _lower_triangle(estimate.covariance),
        "design_effects": estimate.design_effects,
        "persons": estimate.n_persons,
        "clusters": estimate.n_clusters,
        "data": study.fingerprint,
        "background": study.background_fingerprint,
        "turns": study.turns,
        **{name: listed_numbers(getattr(estimate, name))[0] for name in NUMBERS},
        **{name: [spelled(text) for text in getattr(estimate, name)] for name in SENTENCES},
    }


def _predictors_record(predictors: Predictors | None) -> Content | None:
    """A single group is no part of the model, and its name stays out of the file."""
    return asdict(predictors) if predictors and predictors.columns else None


def _by_column(table: pd.DataFrame) -> dict[str, dict[str, float | str]]:
    return {
        str(name): dict(zip(table.index, listed_numbers(column), strict=True))
        for name, column in table.items()
    }


def _free_records(parameters: Parameters, names: Sequence[str]) -> list[Content]:
    """Each has the values that it moves, with their weights: its column of the design."""
    design, records = parameters.design, []
    for at, label in enumerate(parameters.labels):
        own = slice(design.indptr[at], design.indptr[at + 1])
        moves = dict(zip((names[v] for v in design.indices[own]), design.data[own], strict=True))
        prior = {"mean": parameters.prior_mean[at], "precision": parameters.prior_precision[at]}
        records.append({**label._asdict(), "moves": moves, "prior": prior})
    return records


def study_of(content: Content, by_name: Mapping[str, Model]) -> Study:
    items = tuple(map(_item, content["items"]))
    models = {saved["name"]: by_name[saved["model"]] for saved in content["items"]}
    item_sets = group_items(items, models)
    predictors = content["predictors"] and Predictors.from_saved(content["predictors"])
    traits = traits_of([item_set.model for item_set in item_sets])
    population = Population(traits=traits, predictors=predictors)
    names = [label.name for label in value_labels(item_sets, population)]
    point = np.array([content["values"][name] for name in names], float)
    specification = Specification(item_sets, population, _parameters(content["free"], names, point))
    figures: dict[str, Any] = {name: float(content[name]) for name in NUMBERS}
    figures |= {name: tuple(content[name]) for name in SENTENCES}
    estimate = Estimate(
        specification=specification,
        layout=Layout(items, content["reading"], specification.is_diary, predictors),
        settings=_settings(content["settings"], models, by_name),
        point=point,
        covariance=_symmetric(content["covariance"], len(content["free"])),
        design_effects=tuple(content["design_effects"]),
        n_persons=content["persons"],
        n_clusters=content["clusters"],
        **figures,
    )
    return Study(
        estimate,
        saved_fingerprint=content["data"],
        saved_background=content["background"],
        saved_turns=content.get("turns"),
    )


def _item(saved: Content) -> Item:
    support = SUPPORTS[saved["support"]](**saved["scale"])
    labels = Labels(**saved["labels"]) if saved.get("labels") else None
    return Item(saved["name"], support, saved["reversed"], labels)


def _parameters(records: list[Content], names: list[str], point: Array) -> Parameters:
    position = {name: at for at, name in enumerate(names)}
    values = np.array([position[name] for record in records for name in record["moves"]], np.intp)
    weights = np.array([w for record in records for w in record["moves"].values()], float)
    starts = np.cumsum([0, *(len(record["moves"]) for record in records)])
    offset = point.copy()
    offset[values] = 0
    return Parameters(
        labels=tuple(Label(record["name"], record["words"]) for record in records),
        offset=offset,
        design=sparse.csc_array((weights, values, starts), shape=(len(point), len(records))),
        prior_mean=np.array([record["prior"]["mean"] for record in records], float),
        prior_precision=np.array([record["prior"]["precision"] for record in records], float),
    )


def _settings(saved: Content, models: dict[str, Model], by_name: Mapping[str, Model]) -> Settings:
    return Settings(
        models=models,
        priors={
            by_name[name].name: {label: (mean, sd) for label, (mean, sd) in priors.items()}
            for name, priors in saved["priors"].items()
        },
        simpler=registry.simpler_models(list(by_name.values())),
        trait_sd=saved["trait_sd"],
        fixed=None if saved["fixed"] is None else pd.DataFrame(saved["fixed"]).astype(float),
        shared=tuple(saved["shared"]),
        explain={
            name: pd.DataFrame(table, list(models)).astype(float).dropna()
            for name, table in saved["explain"].items()
        },
        flat=saved["flat"],
        search=saved["search"],
    )


def _lower_triangle(matrix: Array) -> list[float | str] | str:
    """Row by row. That of a large matrix is little-endian doubles, in base 64."""
    lower = matrix[np.tri(len(matrix), dtype=bool)]
    if len(matrix) <= MOST_LISTED:
        return listed_numbers(lower)
    return b64encode(lower.astype("<f8").tobytes()).decode()


def _symmetric(saved: list[float | str] | str, size: int) -> Array:
    is_packed = isinstance(saved, str)
    lower = np.frombuffer(b64decode(str(saved)), "<f8") if is_packed else np.array(saved, float)
    if len(lower) != size * (size + 1) // 2:
        raise ValueError("its covariance has the wrong size")
    matrix, is_lower = np.empty((size, size)), np.tri(size, dtype=bool)
    matrix[is_lower] = matrix.T[is_lower] = lower
    return matrix
