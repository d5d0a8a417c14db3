"""Writing files so that a failure leaves the old ones whole, and telling whether one changed."""

import hashlib
import uuid
from collections.abc import Mapping
from pathlib import Path


def write_all(texts: Mapping[Path, str]) -> None:
    """Write every file beside its place, and only then move them all in."""
    drafts = {path: path.with_name(f".{path.name}.{uuid.uuid4().hex}") for path in texts}
    try:
        for path, draft in drafts.items():
            if path.is_dir():
                raise IsADirectoryError(f"{path} is a folder")
            draft.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(texts[path].encode())
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in drafts.values():
            if draft.exists():
                draft.unlink()


def digest(path: Path) -> str:
    """The same on every system, whatever line ends git has given the file."""
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:12]


def checkout_of(folder: Path) -> Path | None:
    """The symirt checkout that holds a folder, if any does."""
    folder = folder.resolve()
    for root in (folder, *folder.parents):
        has_code = (root / "generated").is_dir() or (root / "src" / "symirt").is_dir()
        if has_code and (root / "derivations").is_dir() and (root / "pyproject.toml").is_file():
            return root
    return None
