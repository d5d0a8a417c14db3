"""A fit as versioned JSON. It holds no responses, no person ids and no code."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from symirt.analysis.study import Study
from symirt.errors import InputError
from symirt.estimation.estimate import Estimate
from symirt.estimation.laws import law_at
from symirt.estimation.scales import to_natural
from symirt.estimation.setup import Settings
from symirt.estimation.space import Space
from symirt.responses import Demands, Item, Layout
from symirt.runtime.model import Model
from symirt.runtime.types import Array

from . import registry

FORMAT, VERSION = "symirt fit", 1
NUMBERS = ("log_likelihood", "log_posterior", "gradient_norm")
SENTENCES = ("faults", "notes", "warnings")


def probes(model: Model) -> Array:
    """The model's log likelihood at fixed points, which are part of the format."""
    size = model.family.categories or 4
    rows = len(model.parameters) + size * bool(model.intercepts)
    natural = to_natural(model, np.sin(np.arange(1.0, 3 * rows + 1)).reshape(rows, 3))
    traits = 2 * np.cos(np.arange(1.0, 4 * len(model.traits) + 1)).reshape(-1, 4)
    is_slider, turns = model.family.kind == "slider", np.arange(4)
    previous = (3 * turns + 1) % size if model.family.series else None
    law = law_at(model, np.full(3, 0.0 if is_slider else size - 1.0), natural, traits, previous)
    with np.errstate(all="ignore"):
        return np.log(law.density((turns + 0.7) / 5 if is_slider else turns % size)).ravel()


def _listed(values: Any) -> list[float | str]:
    """JSON has no infinity and no NaN, so they go as text, which `float` reads back."""
    return [v if np.isfinite(v) else str(v) for v in np.ravel(values).tolist()]


def _checksum(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def to_json(study: Study) -> str:
    estimate, settings = study.estimate, study.estimate.settings
    content = {
        "model": estimate.model.name,
        "built_in": not isinstance(estimate.model, registry.OwnModel),
        "parameters": [[p.label, p.domain] for p in estimate.model.parameters],
        "probes": _listed(probes(estimate.model)),
        "layout": asdict(estimate.layout),
        "priors": estimate.space.priors,
        "trait_sd": settings.trait_sd,
        "fixed": None if settings.fixed is None else _listed(settings.fixed),
        "search": settings.search,
        "point": _listed(estimate.point),
        "free": estimate.space.free.tolist(),
        "covariance": _listed(estimate.covariance[np.tril_indices(study.parameter_count)]),
        "persons": estimate.persons,
        "data": study.fingerprint,
        **{name: _listed(getattr(estimate, name))[0] for name in NUMBERS},
        **{name: getattr(estimate, name) for name in SENTENCES},
    }
    content = json.loads(json.dumps(content, default=lambda number: number.item()))
    document = {
        "format": FORMAT,
        "version": VERSION,
        "checksum": _checksum(content),
        "fit": content,
    }
    return json.dumps(document, allow_nan=False) + "\n"


def from_file(path: Path, model: Any) -> Study:
    try:
        document = json.loads(path.read_bytes())
        if document["format"] != FORMAT:
            raise ValueError("it is some other kind of file")
        if document["version"] > VERSION:
            raise InputError(
                f"{path} was saved by a newer symirt (format {document['version']}); "
                "upgrade to open it"
            )
        if document["checksum"] != _checksum(document["fit"]):
            raise ValueError("it has changed since it was saved")
        return _study(document["fit"], _model(document["fit"], model, path))
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is not a saved fit ({error})") from error


def _model(content: dict[str, Any], given: Any, path: Path) -> Model:
    if given is None and not content["built_in"]:
        raise InputError(
            f"{path} is a fit of your own model {content['model']}. A saved fit never runs code, "
            "so name its file with model="
        )
    model = registry.built_in(content["model"]) if given is None else registry.resolve(given)
    saved, now = np.array(content["probes"], float), probes(model)
    is_same = content["parameters"] == [[p.label, p.domain] for p in model.parameters]
    if not (is_same and saved.shape == now.shape and np.allclose(saved, now, 1e-9, 1e-9, True)):
        raise InputError(
            f"the formula of {model.name} is not the one that {path} was fitted with; "
            "refit, or give the old model with model="
        )
    return model


def _study(content: dict[str, Any], model: Model) -> Study:
    saved = content["layout"]
    items = tuple(Item(**item) for item in saved["items"])
    layout = Layout(Demands(**saved["demands"]), items, saved["options"])
    point, free = np.array(content["point"], float), content["free"]
    is_free = np.zeros(len(point), bool)
    is_free[free] = True
    lower = np.array(content["covariance"], float)
    if len(lower) != len(free) * (len(free) + 1) // 2:
        raise ValueError("its covariance has the wrong size")
    covariance = np.empty((len(free), len(free)))
    covariance[np.tril_indices(len(free))] = covariance.T[np.tril_indices(len(free))] = lower
    priors = {label: (mean, sd) for label, (mean, sd) in content["priors"].items()}
    fixed = content["fixed"] and np.array(content["fixed"], float).reshape(-1, len(items))
    space = Space(model, len(items), is_free, priors)
    space.split(point)
    figures: dict[str, Any] = {name: float(content[name]) for name in NUMBERS}
    figures |= {name: tuple(content[name]) for name in SENTENCES}
    estimate = Estimate(
        space,
        layout,
        point,
        covariance,
        Settings(
            priors,
            content["trait_sd"],
            fixed,
            search=content["search"],
            simpler=registry.simpler(model),
        ),
        persons=content["persons"],
        **figures,
    )
    return Study(estimate, saved_fingerprint=content["data"])
