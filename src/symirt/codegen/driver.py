"""The stages in order: verify, then generate."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from symirt.errors import DerivationError
from symirt.modules import run_generated
from symirt.symbolic import Model
from symirt.symbolic.claims import Claim, Outcome, decide
from symirt.symbolic.loading import Derivation
from symirt.time_limit import DEFAULT_SECONDS, OutOfTime, in_worker, time_limit

from .agreement import largest_disagreement
from .checks import model_claims, require_well_formed
from .languages import jax, r, stan
from .languages.python import render_model
from .module import Module

type Row = tuple[Claim, Outcome]
# Each gives a model's files, as texts by name. Python's are in `output`, with its runtime.
OTHER_LANGUAGES = {"r": r.render, "stan": stan.render, "jax": jax.render}


@dataclass(frozen=True)
class Generated:
    name: str
    source: str
    disagreement: float
    """The largest relative error against the definition, at the points tried."""


def claims_of(file: Derivation, models: Iterable[Model]) -> list[Claim]:
    """A file's own claims, and those that each of the given models in it gets."""
    own = [model for model in models if model in file.models]
    for model in own:
        require_well_formed(model)
    return [*file.claims, *(claim for model in own for claim in model_claims(model))]


def verify(
    files: Sequence[Derivation], models: Sequence[Model], seconds: float
) -> dict[Path, list[Row]]:
    claims = {file.path: claims_of(file, models) for file in files}
    return {path: [(each, decide(each, seconds)) for each in own] for path, own in claims.items()}


def require_expected(rows: Iterable[Row]) -> None:
    failures = [
        f"{claim.id} is {outcome.verdict}: {claim.statement} ({outcome.detail or 'it holds'})"
        for claim, outcome in rows
        if outcome.verdict != claim.expected
    ]
    if failures:
        raise DerivationError("\n".join(["no code was generated, because", *failures]))


def generate(model: Model, file: Derivation | None, seconds: float = DEFAULT_SECONDS) -> Generated:
    """The module of a model whose claims have been verified."""
    try:
        with time_limit(seconds, f"Generating {model.name}"):
            source = render_model(Module(model, file))
            return Generated(model.name, source, largest_disagreement(model, run_generated(source)))
    except OutOfTime as error:
        raise DerivationError(f"{model.name}: {error}") from None


def translate(
    model: Model, file: Derivation | None, language: str, seconds: float = DEFAULT_SECONDS
) -> dict[str, str]:
    """The files in another language of a model that `generate` has passed."""
    try:
        with time_limit(seconds, f"Printing {model.name}"):
            return OTHER_LANGUAGES[language](Module(model, file))
    except DerivationError as error:
        raise DerivationError(f"{model.name}: {error}") from None


def compile_model(model: Model, file: Derivation | None = None) -> Generated:
    """Verify and generate one model that is not going to be written to disk."""
    return in_worker(lambda: _verify_and_generate(model, file))


def _verify_and_generate(model: Model, file: Derivation | None) -> Generated:
    require_well_formed(model)
    claims = claims_of(file, [model]) if file else model_claims(model)
    require_expected((claim, decide(claim)) for claim in claims)
    return generate(model, file)
