"""The checkout's derivations, read once."""

from dataclasses import replace
from functools import cache
from pathlib import Path

from symirt.codegen.driver import claims_of
from symirt.symbolic.loading import read_folder

FILES = read_folder(Path(__file__).parents[2] / "derivations")
# Some facts take seconds to build, and the mutants need them again.
CLAIMS = {
    claim.id: replace(claim, build=cache(claim.build))
    for file in FILES
    for claim in claims_of(file, file.models)
}
