"""Reading derivation files, and finding the models and claims in them."""

import ast
import importlib
import importlib.machinery
import importlib.util
import sys
import uuid
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType

from symirt.errors import DerivationError
from symirt.time_limit import DEFAULT_SECONDS, time_limit

from .claims import Claim, explained
from .decimals import KeepDecimals, exact_decimals
from .models import Model
from .ode import System


@dataclass(frozen=True)
class Derivation:
    """One file, without what it imports."""

    path: Path
    text: str
    """Its docstring."""
    needs: tuple[Path, ...]
    """This file and every file beside it that it imports, directly or not."""
    systems: dict[str, System]
    solutions: dict[str, list[dict]]
    """By system, those found as the file was run. Its claims may find more."""
    models: list[Model]
    claims: list[Claim]


def read_folder(folder: Path, seconds: float = DEFAULT_SECONDS) -> list[Derivation]:
    """Every derivation in a folder: those in its `READING_ORDER`, and then the rest."""
    paths = [path for path in folder.glob("*.py") if path.stem != "__init__"]
    # A file has more needs than any that it imports, so it is run after them.
    files = read_files(sorted(paths, key=lambda path: (len(_needs(path)), path.name)), seconds)
    index = folder / "__init__.py"
    order = getattr(_run("", index, seconds), "READING_ORDER", []) if index.exists() else []
    return sorted(files, key=lambda file: [*order, file.path.stem].index(file.path.stem))


def read_files(paths: list[Path], seconds: float = DEFAULT_SECONDS) -> list[Derivation]:
    """Run files of one folder afresh, as the modules of a package of their own."""
    spec = importlib.machinery.ModuleSpec(f"derivations_{uuid.uuid4().hex}", None, is_package=True)
    spec.submodule_search_locations = [str(paths[0].parent)]
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    return [_collect(path, _run(spec.name, path, seconds)) for path in paths]


def _run(package: str, path: Path, seconds: float) -> ModuleType:
    tree = _parse(path)
    KeepDecimals(importlib.util.decode_source(path.read_bytes())).visit(tree)
    module = ModuleType(f"{package}.{path.stem}")
    module.__package__, module.__file__ = package, str(path)
    if package:
        sys.modules[module.__name__] = module
    vars(module)["__step__"] = lambda line: time_limit(seconds, f"Reading {path.name}, line {line}")
    vars(module).update(KeepDecimals.NAMES, __claims__=[])
    tree.body = list(map(_as_step, tree.body))
    try:
        # Compiled here, since a cached .pyc misses an edit made within the same second.
        with exact_decimals():
            exec(compile(ast.fix_missing_locations(tree), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise DerivationError(explained(error, str(path))) from error
    return module


def _as_step(statement: ast.stmt) -> ast.stmt:
    """Put a statement under `with __step__(line):`, so that one that overruns can be named."""
    is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    if is_text or getattr(statement, "module", None) == "__future__":  # these must stay first
        return statement
    step = ast.Call(ast.Name("__step__", ast.Load()), [ast.Constant(statement.lineno)], [])
    return ast.copy_location(ast.With([ast.withitem(step)], [statement]), statement)


def _parse(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes(), path)
    except SyntaxError as error:
        raise DerivationError(f"{path.name}, line {error.lineno}: {error.msg}") from error


def _imports(path: Path) -> list[ast.ImportFrom]:
    return [node for node in ast.walk(_parse(path)) if isinstance(node, ast.ImportFrom)]


def _needs(path: Path) -> tuple[Path, ...]:
    found = [path]
    for file in found:
        names = {f"{node.module}.py" for node in _imports(file) if node.level == 1}
        found += [new for new in map(path.with_name, names) if new.exists() and new not in found]
    return tuple(sorted(found))


def _own(path: Path, module: ModuleType) -> dict[str, object]:
    """What a file defines and does not import, each thing under its first name."""
    names = (f"{'.' * node.level}{node.module or ''}" for node in _imports(path))
    sources = (sys.modules.get(importlib.util.resolve_name(n, module.__package__)) for n in names)
    seen = {id(value) for source in sources if source for value in vars(source).values()}
    own = {}
    for name, value in vars(module).items():
        if id(value) not in seen:
            own[name] = value
            seen.add(id(value))
    return own


def _collect(path: Path, module: ModuleType) -> Derivation:
    own = _own(path, module)
    systems = {name: value for name, value in own.items() if isinstance(value, System)}
    solutions = {name: list(system.solutions) for name, system in systems.items()}
    solved = [
        Claim(
            f"{path.stem}.{name}.substitution",
            "symirt",
            f"The closed form found for the system `{name}` satisfies its equations and "
            "initial values.",
            partial(list, tuple(system.facts)),
        )
        for name, system in systems.items()
        if solutions[name]
    ]
    models = [value for value in own.values() if isinstance(value, Model)]
    named = [value for value in own.values() if isinstance(value, Claim)]
    claims = list(dict.fromkeys([*vars(module)["__claims__"], *named]))
    return Derivation(
        path, module.__doc__ or "", _needs(path), systems, solutions, models, solved + claims
    )
