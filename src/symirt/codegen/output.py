"""The folder of generated code: what belongs in it, how it differs, and writing it."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from symirt import runtime
from symirt.errors import InputError
from symirt.files import write_all
from symirt.modules import HEADER, language_of

from .driver import Generated
from .languages.python import formatted

INIT = f'{HEADER}. Do not edit.\n"""Item response functions. They need only NumPy and SciPy."""\n'


def contents(folder: Path, modules: Iterable[Generated]) -> dict[Path, str]:
    texts = {folder / f"{module.name}.py": formatted(module.source) for module in modules}
    original = Path(runtime.__file__).parent
    for path in sorted(original.rglob("*.py")):
        name = path.relative_to(original).as_posix()
        header = f"{HEADER} from symirt/runtime/{name}. Do not edit.\n"
        texts[folder / "runtime" / name] = header + path.read_text("utf-8")
    return {folder / "__init__.py": INIT, **texts}


def orphans(folder: Path, texts: Mapping[Path, str]) -> list[Path]:
    files = (path for path in folder.rglob("*") if path.is_file())
    visible = (path for path in files if "__pycache__" not in path.parts and path.name[0] != ".")
    return sorted(set(visible) - set(texts))


def differing(texts: Mapping[Path, str], spare_init: bool) -> list[Path]:
    """With `spare_init`, an `__init__.py` that is already there will do, whatever it holds."""

    def is_current(path: Path, text: str) -> bool:
        found = path.read_bytes().replace(b"\r\n", b"\n")
        return found == text.encode() or (spare_init and text == INIT)

    return [path for path, text in texts.items() if not (path.exists() and is_current(path, text))]


def is_ours(path: Path) -> bool:
    return HEADER[2:].encode() in path.read_bytes()[:80]


def write(texts: Mapping[Path, str], guard: bool) -> None:
    """With `guard`, a file that symirt did not write is never replaced."""
    if theirs := [path for path in texts if guard and path.is_file() and not is_ours(path)]:
        raise InputError(f"{theirs[0]} is not a generated file; choose another folder for --out")
    for path in (path for path in texts if path.is_file()):
        if (old := language_of(path.read_text("utf-8", "replace"))) != language_of(texts[path]):
            raise InputError(f"{path} was generated for {old}; choose another folder for --out")
    write_all(texts)
