"""Reading derivation files, and finding the models and claims in them."""

import ast
import importlib
import importlib.machinery
import importlib.util
import sys
import traceback
import uuid
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType

from symirt.errors import DerivationError

from .claims import Claim, Facts
from .models import Model
from .ode import System
from .time_limit import DEFAULT_SECONDS, OutOfTime, time_limit


@dataclass(frozen=True)
class Derivation:
    """One file, without what it imports."""

    path: Path
    text: str
    """Its docstring."""
    needs: tuple[Path, ...]
    """This file and every file beside it that it imports, directly or not."""
    systems: dict[str, System]
    models: list[Model]
    claims: list[Claim]


def read_folder(folder: Path, seconds: float = DEFAULT_SECONDS) -> list[Derivation]:
    """Read every derivation in a folder, each after those that it imports."""
    paths = [path for path in folder.glob("*.py") if path.stem != "__init__"]
    return read_files(sorted(paths, key=lambda path: (len(_needs(path)), path.name)), seconds)


def read_files(paths: list[Path], seconds: float = DEFAULT_SECONDS) -> list[Derivation]:
    """Run files of one folder afresh, as the modules of a package of their own."""
    spec = importlib.machinery.ModuleSpec(f"derivations_{uuid.uuid4().hex}", None, is_package=True)
    spec.submodule_search_locations = [str(paths[0].parent)]
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    return [_collect(path, _run(spec.name, path, seconds)) for path in paths]


def _run(package: str, path: Path, seconds: float) -> ModuleType:
    module = ModuleType(f"{package}.{path.stem}")
    module.__package__, module.__file__ = package, str(path)
    sys.modules[module.__name__] = module
    try:
        with time_limit(seconds):
            # Compiled here, since a cached .pyc misses an edit made within the same second.
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
    except (Exception, OutOfTime) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        cause = f"{type(error).__name__}: {error}"
        if isinstance(error, OutOfTime):
            cause = (
                f"the algebra did not finish in {seconds:g} s; simplify it or raise --time-limit"
            )
        elif isinstance(error, DerivationError):
            cause = str(error)
        raise DerivationError(f"{path.name}{''.join(lines[-1:])}: {cause}") from error
    return module


def _imports(path: Path) -> list[ast.ImportFrom]:
    try:
        tree = ast.parse(path.read_bytes(), path)
    except SyntaxError as error:
        raise DerivationError(f"{path.name}, line {error.lineno}: {error.msg}") from error
    return [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]


def _needs(path: Path) -> tuple[Path, ...]:
    siblings = (path.with_name(f"{node.module}.py") for node in _imports(path) if node.level == 1)
    return tuple(sorted({path}.union(*(_needs(file) for file in siblings if file.exists()))))


def _collect(path: Path, module: ModuleType) -> Derivation:
    imported = {alias.asname or alias.name for node in _imports(path) for alias in node.names}
    own = {name: value for name, value in vars(module).items() if name not in imported}
    systems = {name: value for name, value in own.items() if isinstance(value, System)}
    solved = [
        Claim(
            f"{path.stem}.{name}.substitution",
            "symirt",
            f"The closed form found for the system `{name}` satisfies its equations.",
            partial(_by_substitution, system, list(system.solutions)),
        )
        for name, system in systems.items()
        if system.solutions
    ]
    models = [value for value in own.values() if isinstance(value, Model)]
    claims = [value for value in own.values() if isinstance(value, Claim)]
    return Derivation(path, module.__doc__ or "", _needs(path), systems, models, solved + claims)


def _by_substitution(system: System, solutions: list[dict]) -> Facts:
    return [fact for solution in solutions for fact in system.is_solved_by(solution)]
