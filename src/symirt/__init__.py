"""Item response models: derived and proved in SymPy, generated as NumPy code, and fitted."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import ConvergenceWarning, InputError

if TYPE_CHECKING:
    from .api.export import generate
    from .api.fitting import fit
    from .api.known import from_items
    from .api.results import Fit, compare, load

__all__ = [
    "ConvergenceWarning",
    "Fit",
    "InputError",
    "compare",
    "fit",
    "from_items",
    "generate",
    "load",
]
_HOMES = {"fit": "fitting", "from_items": "known", "generate": "export"}


def __getattr__(name: str) -> Any:
    # Lazy, so that importing a generated module or asking for --help loads nothing heavy.
    if name == "__version__":
        return import_module("importlib.metadata").version("symirt")
    if name in __all__:
        home = _HOMES.get(name, "results")
        return getattr(import_module(f"symirt.api.{home}"), name)
    raise AttributeError(f"module 'symirt' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
