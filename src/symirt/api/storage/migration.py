"""From format 1 to format 2.

Format 1 has one model. Its `point` lists the working values without labels: each parameter for
every item in turn, then the traits' means, their log SDs, and atanh of a correlation. `free` has
the positions of those that were estimated, and `fixed` is laid out like the items' part.
"""

import math

from symirt.responses import Item
from symirt.responses.coding.coders import SUPPORTS
from symirt.runtime.model import Model
from symirt.specification.item_sets import group_items
from symirt.specification.population import Population
from symirt.specification.specification import value_labels

from .content import SENTENCES, Content

FIGURES = ("log_likelihood", "log_posterior", "gradient_norm")
SUPPORT_OF_KIND = {"slider": "Interval", "rating": "Ordinal"}


def from_format_1(old: Content, model: Model) -> Content:
    layout = old["layout"]
    support = SUPPORT_OF_KIND[layout["demands"]["kind"]]
    items = [
        {
            "name": item["name"],
            "model": old["model"],
            "support": support,
            "scale": {key: item[key] for key in ("low", "high", "censor")},
            "reversed": item["reversed"],
        }
        for item in layout["items"]
    ]
    [item_set] = group_items(
        [Item(item["name"], SUPPORTS[support](**item["scale"])) for item in items],
        {item["name"]: model for item in items},
    )
    labels = value_labels([item_set], Population(traits=model.traits))
    parameter_of = [row.label for row in item_set.rows for _ in items]

    def free_record(position: int) -> Content:
        label = labels[position]
        is_of_an_item = position < len(parameter_of)
        given = old["priors"].get(parameter_of[position]) if is_of_an_item else None
        mean, sd = given or (0.0, math.inf)
        prior = {"mean": mean, "precision": sd**-2}
        return {**label._asdict(), "moves": {label.name: 1.0}, "prior": prior}

    anchors = iter(old["fixed"] or ())
    fixed = old["fixed"] and {
        row.label: {name: next(anchors) for name in item_set.names} for row in item_set.rows
    }
    return {
        "items": items,
        "reading": layout["options"],
        "predictors": None,
        "clusters": 0,
        "background": "",
        "settings": {
            "priors": {old["model"]: old["priors"]},
            "trait_sd": old["trait_sd"],
            "fixed": fixed,
            "shared": [],
            "explain": {},
            "flat": {},
            "search": old["search"],
        },
        "values": dict(zip((label.name for label in labels), old["point"], strict=True)),
        "free": [free_record(position) for position in old["free"]],
        "design_effects": [],
        "bic_gain": "nan",
        **{key: old[key] for key in ("covariance", "persons", "data", *FIGURES, *SENTENCES)},
    }
