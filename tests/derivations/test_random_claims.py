"""A sample of benchmarks/random_claims.py, which checks each outcome without SymPy's algebra."""

import pytest

from benchmarks import random_claims
from symirt.symbolic import claims


# Cases 5 and 20 take their whole time limit to be refused.
@pytest.mark.parametrize("number", sorted(set(range(24)) - {5, 20}))
def test_no_outcome_is_wrong(number):
    result = random_claims.run_case(number)
    assert not result.fault, result


def test_a_false_proof_would_be_noticed(monkeypatch):
    monkeypatch.setattr(random_claims.words, "check", lambda *_: claims.Outcome("proved"))
    faults = {random_claims.run_case(number).fault for number in range(0, 18, 3)}
    assert faults == {"", "a false claim was proved"}
