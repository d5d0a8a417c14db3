"""The folder of generated code: what belongs in it, how it differs, and writing it."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from symirt import runtime
from symirt.errors import InputError
from symirt.files import write_all
from symirt.modules import HEADER

from .driver import Generated

INIT = f'{HEADER}. Do not edit.\n"""Item response functions. They need only NumPy and SciPy."""\n'


def contents(folder: Path, modules: Iterable[Generated]) -> dict[Path, str]:
    texts = {folder / f"{module.name}.py": module.source for module in modules}
    for path in sorted(Path(runtime.__file__).parent.glob("*.py")):
        header = f"{HEADER} from symirt/runtime/{path.name}. Do not edit.\n"
        texts[folder / "runtime" / path.name] = header + path.read_text("utf-8")
    return {folder / "__init__.py": INIT, **texts}


def orphans(folder: Path, texts: Mapping[Path, str]) -> list[Path]:
    files = (path for path in folder.rglob("*") if path.is_file())
    visible = (path for path in files if "__pycache__" not in path.parts and path.name[0] != ".")
    return sorted(set(visible) - set(texts))


def differences(texts: Mapping[Path, str]) -> list[str]:
    return [
        f"{path} is {'stale or edited' if path.exists() else 'missing'}"
        for path, text in texts.items()
        if not path.exists() or path.read_bytes().replace(b"\r\n", b"\n") != text.encode()
    ]


def is_ours(path: Path) -> bool:
    return HEADER[2:].encode() in path.read_bytes()[:80]


def write(texts: Mapping[Path, str], guard: bool) -> None:
    """With `guard`, a file that symirt did not write is never replaced."""
    theirs = [path for path in texts if guard and path.is_file() and not is_ours(path)]
    if blocking := [path for path in theirs if texts[path] != INIT]:
        raise InputError(f"{blocking[0]} is not a generated file; choose another folder for --out")
    write_all({path: text for path, text in texts.items() if path not in theirs})
