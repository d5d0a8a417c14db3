"""The one place that turns a name, a file, a module or a definition into a model."""

import difflib
import importlib
import inspect
import os
from dataclasses import dataclass, fields
from functools import cache, lru_cache
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from symirt import generated
from symirt.errors import InputError
from symirt.files import checkout_of, digest
from symirt.modules import HEADER, run_generated
from symirt.runtime.model import Model

if TYPE_CHECKING:
    from symirt.symbolic import Model as Definition
    from symirt.symbolic.ledger import Derivation

ALIASES = {"2pl": "two_pl", "3pl": "three_pl"}


@dataclass(frozen=True)
class OwnModel(Model):
    """A model that is not built in. It pickles as its text, so workers need none of its files."""

    text: str = ""

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_text, (self.text,)


@cache
def built_in_names() -> list[str]:
    paths = Path(generated.__file__).parent.glob("*.py")
    return sorted(path.stem for path in paths if path.stem != "__init__")


def known_name(name: str, names: list[str]) -> str:
    key = name if name in names else ALIASES.get(name.strip().lower(), name.strip().lower())
    if key not in names:
        close = difflib.get_close_matches(key, [*names, *ALIASES], 1)
        raise InputError(
            f"There is no model {name!r}.{f' Did you mean {close[0]}?' if close else ''} "
            f"The models are {', '.join(names)}; or give the path of a .py file."
        )
    return key


def built_in_module(name: str) -> ModuleType:
    return importlib.import_module(f"symirt.generated.{known_name(name, built_in_names())}")


def built_in(name: str) -> Model:
    return built_in_module(name).MODEL


def simpler(model: Model) -> Model | None:
    if not model.starts_from:
        return None
    found = built_in(model.starts_from) if model.starts_from in built_in_names() else None
    if found is None or not _takes_the_data_of(found, model):
        raise InputError(
            f"{model.name} starts from {model.starts_from!r}, which is not a built-in model for "
            "the same kind of response; change starts_from in its definition"
        )
    return found


def _takes_the_data_of(one: Model, other: Model) -> bool:
    is_same_kind = (one.family.kind, one.family.series) == (other.family.kind, other.family.series)
    return is_same_kind and one.family.categories in (None, other.family.categories)


def resolve(model: Any) -> Model:
    if isinstance(model, str | os.PathLike):
        name = os.fspath(model)
        return _from_file(name) if is_file_name(name) else built_in(name)
    if isinstance(model, ModuleType) and is_file_name(getattr(model, "__file__", None) or ""):
        is_built_in = model.__package__ == generated.__name__ and hasattr(model, "MODEL")
        return model.MODEL if is_built_in else _from_file(inspect.getfile(model))
    # By its module's name, so that fitting a built-in model never imports SymPy.
    if type(model).__module__ == "symirt.symbolic.models":
        return _from_definition(model)
    raise InputError(
        f"model= must be a name, a .py file, a generated module or a definition, not {model!r}"
    )


def _from_text(text: str) -> Model:
    model = run_generated(text).MODEL
    return OwnModel(
        **{field.name: getattr(model, field.name) for field in fields(Model)}, text=text
    )


@lru_cache(maxsize=32)
def _from_definition(definition: Any) -> Model:
    from symirt.codegen.driver import compile_model

    return _from_text(compile_model(definition).source)


def is_file_name(name: str) -> bool:
    return name.endswith(".py") or ".py:" in name


def split_file_name(name: str) -> tuple[Path, str]:
    """A path is followed by `:model` to choose among several in the file."""
    stem, _, wanted = name.rpartition(".py")
    path = Path(f"{stem}.py").expanduser()
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    return path.resolve(), wanted.removeprefix(":")


def models_in(file: "Derivation", wanted: str) -> list["Definition"]:
    chosen = wanted and known_name(wanted, [model.name for model in file.models])
    return [model for model in file.models if chosen in ("", model.name)]


def _from_file(name: str) -> Model:
    path, wanted = split_file_name(name)
    if path.read_bytes().startswith(HEADER.encode()):
        return _from_text(path.read_text("utf-8"))

    from symirt.codegen.driver import compile_model
    from symirt.symbolic.ledger import read_files

    [file] = read_files([path])
    chosen = models_in(file, wanted)
    if not chosen:
        raise InputError(f"{path.name} defines no model; assign one to a name at its top level.")
    if len(chosen) > 1:
        names = ", ".join(model.name for model in file.models)
        raise InputError(f"{path.name} defines {names}; choose one as {path.name}:NAME.")
    return _from_text(compile_model(chosen[0], file).source)


@cache
def _derivations() -> Path | None:
    folder = Path(generated.__file__).resolve().parent
    root = checkout_of(folder)
    return root / "derivations" if root and root / "generated" == folder else None


def staleness(model: Model) -> list[str]:
    """In a checkout, a sentence if the model's derivation has changed since it was generated."""
    folder = _derivations()
    if folder is None or isinstance(model, OwnModel):
        return []
    paths = {folder / name: made for name, made in model.sources.items()}
    changed = [p.name for p, made in paths.items() if not p.exists() or digest(p) != made]
    if not changed:
        return []
    return [
        f"generated/{model.name}.py is older than derivations/{changed[0]}; run `symirt generate`."
    ]
