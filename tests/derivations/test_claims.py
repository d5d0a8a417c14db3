import numpy as np
import pytest

from symirt.generated import variability
from symirt.symbolic.claims import decide
from tests.derivations.support import CLAIMS, FILES


@pytest.mark.parametrize("name", CLAIMS)
def test_claim(name):
    outcome = decide(CLAIMS[name])
    assert outcome.verdict == CLAIMS[name].expected, outcome.detail


def test_every_misprint_and_misreading_has_a_correction():
    refuted = {name: claim for name, claim in CLAIMS.items() if claim.expected == "refuted"}
    assert {name: claim.kind for name, claim in refuted.items()} == {
        "inhibition.second_constant_as_printed": "erratum",
        "jaynes.variance_as_printed": "erratum",
        "ratings.variance_as_printed": "erratum",
        "diaries.sign_as_printed": "erratum",
        "diaries.caption_as_printed": "erratum",
        "unfolding.near_bum_variance_in_theta": "note",
        "unfolding.baum_free_of_the_unit": "note",
        "unfolding.v_gamma_mirrors": "note",
        "causal_chain.constant_left_out": "note",
    }
    assert {CLAIMS[claim.correction.id].expected for claim in refuted.values()} == {"proved"}


def test_every_claim_that_is_written_is_collected():
    for file in FILES:
        lines = file.path.read_text("utf-8").splitlines()
        written = sum(line.startswith(("@claim", "@erratum", "@note")) for line in lines)
        assert written == sum(not claim.id.endswith(".substitution") for claim in file.claims)


def test_generated_code_gives_hosoyas_transition_matrices():
    beta = [-0.5, 0.5, 0.5, -0.5]
    upper = np.array([[0.570, 0.346, 0.077, 0.006], [0.062, 0.756, 0.169, 0.014]])
    first, second = (variability.transition_matrix(eta, beta).round(3) for eta in (0.0, -1.5))
    np.testing.assert_array_equal(first, [[0.134, 0.366, 0.366, 0.134]] * 4)
    np.testing.assert_array_equal(second, [*upper, *upper[::-1, ::-1]])
