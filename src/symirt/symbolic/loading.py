"""Reading derivation files, and finding the models and claims in them."""

import ast
import importlib
import importlib.machinery
import importlib.util
import sys
import uuid
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain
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
    return _in_reading_order(_read_each(_paths_in(folder), seconds), folder, seconds)


def read_until_found(
    folder: Path, models: Collection[str], required: str, seconds: float = DEFAULT_SECONDS
) -> list[Derivation]:
    """As much of a folder as it takes to find these models, and the file named `required`.

    Only running a file tells which models it defines. Those that quote a name are tried first.
    """
    paths, quoted = _paths_in(folder), [f'"{name}"'.encode() for name in models]
    first = [path for path in paths if path.name == required]
    likely = [path for path in paths if any(name in path.read_bytes() for name in quoted)]
    files = []
    for file in _read_each([*first, *likely, *paths], seconds):
        files.append(file)
        found = {model.name for each in files for model in each.models}
        if found.issuperset(models) and {each.path for each in files}.issuperset(first):
            break
    return _in_reading_order(files, folder, seconds)


def read_files(paths: list[Path], seconds: float = DEFAULT_SECONDS) -> list[Derivation]:
    """Run files of one folder afresh, as the modules of a package of their own."""
    package = _new_package(paths[0].parent)
    return [_collect(path, _run(package, path, seconds)) for path in paths]


def _paths_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.py") if path.stem != "__init__")


def _read_each(paths: list[Path], seconds: float) -> Iterator[Derivation]:
    """Each file once, after those that it imports. Those have fewer needs than it has."""
    package, needs = _new_package(paths[0].parent), cache(_needs)
    in_turn = (sorted(needs(path), key=lambda each: len(needs(each))) for path in paths)
    for path in dict.fromkeys(chain.from_iterable(in_turn)):
        yield _collect(path, _run(package, path, seconds))


def _in_reading_order(
    files: Iterable[Derivation], folder: Path, seconds: float
) -> list[Derivation]:
    index = folder / "__init__.py"
    order = getattr(_run("", index, seconds), "READING_ORDER", []) if index.exists() else []

    def place(file: Derivation) -> tuple[int, int, str]:
        name = file.path.stem
        return order.index(name) if name in order else len(order), len(file.needs), name

    return sorted(files, key=place)


def _new_package(folder: Path) -> str:
    spec = importlib.machinery.ModuleSpec(f"derivations_{uuid.uuid4().hex}", None, is_package=True)
    spec.submodule_search_locations = [str(folder)]
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    return spec.name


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
