"""Verifying and generating: which derivations are meant, and where their code goes."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

import symirt
from symirt.codegen import driver, output
from symirt.codegen.agreement import largest_disagreement
from symirt.codegen.driver import Generated, Row
from symirt.codegen.page import render_page
from symirt.errors import InputError
from symirt.files import checkout_of
from symirt.progress import Progress
from symirt.symbolic import Model
from symirt.symbolic.loading import Derivation, read_files, read_folder, read_until_found
from symirt.time_limit import DEFAULT_SECONDS, in_worker

from .registry import (
    built_in_module,
    is_file_name,
    known_name,
    models_in,
    split_file_name,
    usual_spelling,
)

PRIMITIVES = "numerics.py"  # proves the rules that every generated module relies on


@dataclass(frozen=True)
class Entry:
    """A claim and its verdict, as text."""

    id: str
    source: str
    statement: str
    kind: str
    expected: str
    verdict: str
    detail: str


@dataclass(frozen=True)
class Verification:
    entries: list[Entry]
    disagreements: dict[str, float]
    """By model, the largest relative error of its code against its definition."""


@dataclass(frozen=True)
class Generation:
    stale: list[Path]
    """The files that were out of date."""
    faults: list[str]
    """What is still amiss."""


@dataclass(frozen=True)
class Selection:
    """The models that were asked for, and the files whose claims they rest on."""

    files: list[Derivation]
    models: list[Model]
    seconds: float

    def verify(self) -> dict[Path, list[Row]]:
        return driver.verify(self.files, self.models, self.seconds)

    def generate(self) -> list[Generated]:
        return [driver.generate(model, file, self.seconds) for model, file in self._defined()]

    def translate(self, language: str) -> dict[str, str]:
        """By name, the models' files in a language other than Python."""
        texts: dict[str, str] = {}
        for model, file in self._defined():
            driver.generate(model, file, self.seconds)  # which checks the steps that all share
            texts |= driver.translate(model, file, language, self.seconds)
        return texts

    def _defined(self) -> list[tuple[Model, Derivation]]:
        return [(m, file) for file in self.files for m in file.models if m in self.models]


def select(names: Sequence[str], seconds: float, checkout: Path | None) -> Selection:
    """The named models and files, or all of symirt's own: the checkout's, else those installed."""
    if not seconds > 0:
        raise InputError(f"--time-limit must be a positive number of seconds, not {seconds:g}")
    files: list[Derivation] = []
    models: list[Model] = []
    built_in = [name for name in names if not is_file_name(name)]
    folder = checkout / "derivations" if checkout else _installed()
    if not names:
        files = read_folder(folder, seconds)
        models = [model for file in files for model in file.models]
    elif built_in:
        files, models = _named_in(folder, built_in, seconds)
    for path, model in map(split_file_name, filter(is_file_name, names)):
        [file] = read_files([path], seconds)
        if not (file.models or file.claims):
            raise InputError(f"{path.name} defines no model and no claim")
        files.append(file)
        models += models_in(file, model)
    taken = [model.name for model in models]
    if twice := [name for name in taken if taken.count(name) > 1]:
        raise InputError(f"two models are named {twice[0]}; rename one")
    return Selection(files, models, seconds)


def _named_in(
    folder: Path, names: list[str], seconds: float
) -> tuple[list[Derivation], list[Model]]:
    """The files that these models rest on, and the models."""
    files = read_until_found(folder, [usual_spelling(name) for name in names], PRIMITIVES, seconds)
    found = [model for file in files for model in file.models]
    wanted = {known_name(name, [model.name for model in found]) for name in names}
    models = [model for model in found if model.name in wanted]
    needed = {path for file in files if set(file.models) & set(models) for path in file.needs}
    return [file for file in files if file.path in needed or file.path.name == PRIMITIVES], models


def _installed() -> Path:
    """The derivations' folder, which an editable install keeps outside the package's own."""
    return Path(str(resources.files("symirt.derivations")))


def verify(names: Sequence[str], seconds: float, progress: Progress) -> Verification:
    """Judge every claim. If all hold, the code of the models in named files is checked too."""

    def job() -> Verification:
        selection = select(names, seconds, checkout_of(Path.cwd()))
        entries = _entries(selection.verify())
        is_sound = all(entry.verdict == entry.expected for entry in entries)
        # A new model is identified, and its code right, only if it can be generated.
        modules = selection.generate() if is_sound and any(map(is_file_name, names)) else []
        return Verification(entries, {module.name: module.disagreement for module in modules})

    return in_worker(job, progress)


def verify_installed(progress: Progress) -> Verification:
    """Require every built-in claim to hold, and compare the installed code with the definitions."""

    def job() -> Verification:
        selection = select([], DEFAULT_SECONDS, None)
        entries = _entries(_required(selection.verify()))
        errors = {
            m.name: largest_disagreement(m, built_in_module(m.name)) for m in selection.models
        }
        return Verification(entries, errors)

    return in_worker(job, progress)


def _entries(rows: dict[Path, list[Row]]) -> list[Entry]:
    return [
        Entry(c.id, c.source, c.statement, c.kind, c.expected, outcome.verdict, outcome.detail)
        for part in rows.values()
        for c, outcome in part
    ]


def _required(rows: dict[Path, list[Row]]) -> dict[Path, list[Row]]:
    driver.require_expected(row for part in rows.values() for row in part)
    return rows


def generate(
    names: Sequence[str],
    out: Path | None,
    check: bool,
    seconds: float,
    progress: Progress,
    language: str = "python",
) -> Generation:
    """Verify the named models, and write their code. With `check` nothing is written."""
    checkout, language = checkout_of(Path.cwd()), known_language(language)
    folder = folder_for(names, out, checkout if language == "python" else None)
    is_committed = checkout is not None and folder.resolve() == checkout / "generated"
    if is_committed and language != "python":
        raise InputError(f"{out} holds only symirt's own Python; choose another folder for --out")
    is_whole = is_committed and not names

    def job() -> dict[Path, str]:
        selection = select(names, seconds, checkout)
        rows = _required(selection.verify())
        if not selection.models:
            raise InputError("there is no model to generate")
        if language != "python":
            return {folder / name: text for name, text in selection.translate(language).items()}
        texts = output.contents(folder, selection.generate())
        if is_whole:
            texts[folder.parent / "docs" / "derivations.md"] = render_page(selection.files, rows)
        return texts

    texts = in_worker(job, progress)
    orphans = []
    if is_whole:
        orphans = output.orphans(folder, texts)
    elif not names and check and language == "python":
        # They are reported but never deleted here, where one may be a model of the user's own.
        orphans = [path for path in output.orphans(folder, texts) if path.suffix == ".py"]
    stale = output.differing(texts, spare_init=not is_committed)
    if check:
        states = [
            f"{path} is {'stale or edited' if path.exists() else 'missing'}" for path in stale
        ]
        return Generation(stale, states + [f"{path} comes from no derivation" for path in orphans])
    output.write({path: texts[path] for path in stale}, guard=not is_committed)
    for path in filter(output.is_ours, orphans):
        path.unlink()
    left = [path for path in orphans if path.exists()]
    return Generation(stale, [f"{path} is not a generated file; move it away" for path in left])


def known_language(name: str) -> str:
    languages = ["python", *driver.OTHER_LANGUAGES]
    if str(name).lower() not in languages:
        raise InputError(
            f"There is no language {name!r}. The languages are {', '.join(languages)}."
        )
    return name.lower()


def folder_for(names: Sequence[str], out: Path | None, checkout: Path | None) -> Path:
    if out is None:
        own = (split_file_name(name)[0] for name in names if is_file_name(name))
        if checkout is None or any(path.parent != checkout / "derivations" for path in own):
            raise InputError("say where the code goes with --out DIR")
        return checkout / "generated"
    package = Path(symirt.__file__).resolve().parent
    if out.resolve().is_relative_to(package):
        raise InputError(f"{out} is inside the installed package; choose another folder for --out")
    return out
