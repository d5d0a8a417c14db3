"""What a generated module tells the engine, beyond its links."""

import pickle

import numpy as np
import pytest

from benchmarks.definitions import MODELS
from symirt import InputError
from symirt.api.registry import built_in, resolve
from symirt.errors import DerivationError
from symirt.symbolic import (
    Adjustment,
    beta_model,
    binary_model,
    eta,
    exp,
    logistic,
    positive,
    proportion,
    real,
    theta,
)
from tests.codegen.support import ROOT

delta, alpha, upper = real("delta"), positive("alpha"), proportion("upper")
curve = logistic(alpha * (theta - delta))


@pytest.mark.parametrize("name", ["brm", "bum", "baum", "baum_free"])
def test_precision_multiplies_both_shapes(name):
    model = built_in(name)
    item = dict(zip(MODELS[name].item_scalars, np.linspace(0.3, 1.4, 7), strict=False))
    shapes = MODELS[name].law(np, item | {"theta": 0.7})
    links = model.adjusted.links(0.7, -0.4, *item.values())
    np.testing.assert_allclose(np.exp(links), np.exp(-0.4) * np.array(shapes), rtol=1e-13)
    traits = [(trait.name, trait.independent) for trait in model.adjusted.traits]
    assert traits == [("theta", False), ("precision", True)]
    assert model.adjusted.parameters == model.parameters


def test_level_comes_second_and_a_model_with_two_traits_has_no_adjustment():
    adjusted, both = built_in("variability").adjusted, built_in("level_variability")
    traits = [(trait.name, trait.independent, trait.shifts) for trait in adjusted.traits]
    assert traits == [("eta", False, ()), ("level", False, ("beta",))]
    assert adjusted.links(-1.0, 0.5) == both.links(0.5, -1.0)
    assert both.adjusted is None


def test_the_intercepts_constraints():
    found = [built_in(name).intercepts for name in ("pcm", "variability", "rating_scale")]
    expected = [("first", False), ("sum", False), ("ends", True)]
    assert [(intercepts.constraint, intercepts.shared) for intercepts in found] == expected
    assert built_in("rating_scale").traits[0].shifts == ("delta",)


def test_nesting_is_by_digest_and_survives_the_adjustment():
    parents = {built_in(name).digest: True for name in ("pcm", "gpcm")}
    assert built_in("rating_scale").nested_in == parents
    assert built_in("bum").adjusted.nested_in == {built_in("baum_free").adjusted.digest: True}


def test_a_digest_follows_the_formula_and_nothing_else():
    digest = binary_model("one", curve, [delta, alpha]).digest
    renamed = binary_model("two", curve, [delta, alpha], priors={delta: (0, 1)}, shared=[alpha])
    assert renamed.digest == digest
    assert binary_model("one", curve**2, [delta, alpha]).digest != digest
    signed = real("alpha")
    assert binary_model("one", curve.subs(alpha, signed), [delta, signed]).digest != digest


@pytest.mark.parametrize(
    ("substitution", "interior"),
    [
        ({upper: 0.9}, [True]),
        ({upper: alpha / (1 + alpha)}, [True]),
        ({upper: 1}, [False]),
        ({upper: alpha}, [False]),
        ({alpha: -1}, [False]),
        ({real("bend"): 0}, [False]),  # where δ no longer matters
        ({delta: delta + theta**2}, []),
        ({alpha: exp(eta)}, []),
    ],
)
def test_which_substitutions_are_restrictions_off_the_edges(substitution, interior):
    bend = real("bend")
    formula = upper * logistic(alpha * theta + bend * (theta - delta) ** 2)
    parent = binary_model("parent", formula, [delta, alpha, bend, upper])
    assert list(parent.restrict("child", substitution).ancestors().values()) == interior


def test_a_declared_adjustment_and_shared_parameter_survive_restriction_and_pickling():
    care = Adjustment("care", {alpha: alpha * exp(eta)}, "how sharply they answer", True)
    parent = binary_model("parent", curve, [delta, alpha], adjustment=care, shared=[delta])
    model = resolve(parent.restrict("child", {alpha: 2}))
    adjusted = pickle.loads(pickle.dumps(model.adjusted))
    assert adjusted.links(1.5, 0.3, 0.5) == pytest.approx([2 * np.exp(0.3)])
    assert adjusted.traits[1].description == "how sharply they answer"
    assert adjusted.nested_in == {parent.adjusted.digest: True}
    assert [parameter.shared for parameter in model.parameters] == [True]


def test_an_adjustment_must_give_the_model_where_its_trait_is_zero():
    wrong = Adjustment("care", {alpha: alpha * exp(eta + 1)})
    with pytest.raises(DerivationError, match=r"m\.adjustment is refuted"):
        resolve(binary_model("m", curve, [delta, alpha], adjustment=wrong))


def test_a_users_beta_model_may_have_its_own_parameter_called_precision():
    own = positive("precision")
    adjusted = resolve(beta_model("m", own * exp(eta - delta), own, [delta, own])).adjusted
    assert [trait.name for trait in adjusted.traits] == ["eta", "precision"]
    assert adjusted.links(1.0, 0.25, 0.5, 1.0) == pytest.approx([0.75, 0.25])


def test_a_module_of_another_protocol_is_told_how_to_regenerate(tmp_path):
    text = (ROOT / "generated" / "rasch.py").read_text("utf-8")
    (tmp_path / "old.py").write_text(text.replace("PROTOCOL = 2\n", ""), "utf-8")
    with pytest.raises(InputError, match=r"Regenerate it .* `symirt generate"):
        resolve(tmp_path / "old.py")
