"""Everything that a generated module says, in no language yet."""

from dataclasses import dataclass, replace
from functools import cached_property

import sympy as sp

from symirt.files import digest
from symirt.symbolic import Model
from symirt.symbolic.loading import Derivation
from symirt.symbolic.symbols import Expr
from symirt.symbolic.typeset import as_written

from . import functions
from .families import Family, family_of
from .functions import Function
from .properties import Properties, find_properties
from .tidy import z


@dataclass(frozen=True)
class Module:
    """Each part is worked out when a language first asks for it."""

    model: Model
    file: Derivation | None = None
    adjusts: Model | None = None
    """Set in the module of an adjusted model, to the model that it adjusts."""

    @property
    def family(self) -> Family:
        return family_of(self.model)

    @property
    def description(self) -> str:
        return self.model.description or f"The {self.model.name} model."

    @property
    def origin(self) -> str:
        return self.file.path.name if self.file else "a definition in memory"

    @property
    def sources(self) -> dict[str, str]:
        """A digest of each file that the definition needs."""
        return {path.name: digest(path) for path in self.file.needs} if self.file else {}

    @cached_property
    def formula(self) -> list[str]:
        """The law, its expressions and their abbreviations, a line for each."""
        expressions, named = self.model.shorthand or (self.model.expressions, {})
        where = [f"{symbol} = {_as_typed(value)}" for symbol, value in named.items()]
        if z in self.family.links.definitions:
            trait = self.model.traits[0]
            location = trait - self.family.links.definitions[z]
            expressions = {key: e.subs(trait, z + location) for key, e in expressions.items()}
            where.append(f"z = {trait} - {location}")
        lines = [f"{key} = {_as_typed(e)}" for key, e in expressions.items()]
        return [self.family.law, *lines, *where]

    @cached_property
    def functions(self) -> list[Function]:
        family = self.family
        return functions.public(family, family.chain_rule, functions.public_names(family))

    @cached_property
    def engine_functions(self) -> list[Function]:
        return functions.for_engine(self.family)

    @cached_property
    def step_functions(self) -> list[Function]:
        return functions.of_steps(self.family)

    @cached_property
    def properties(self) -> Properties:
        found = find_properties(self.family)
        if not (self.adjusts and (named := self.adjusts.protection)):
            return found
        first, second = found.traits
        second = replace(
            second, name=named.name, independent=named.independent, description=named.description
        )
        return replace(found, traits=(first, second))

    @cached_property
    def adjusted(self) -> Module | None:
        adjusted = self.model.adjusted
        return Module(adjusted, self.file, self.model) if adjusted else None


def _as_typed(expression: Expr) -> str:
    """An expression as a person would type it."""
    plain = expression.xreplace({d: sp.Symbol(d.name) for d in expression.atoms(sp.Dummy)})
    return str(sp.sstr(as_written(plain)))
