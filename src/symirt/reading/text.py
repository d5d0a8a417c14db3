"""The text of a file."""

import gzip
import re
from pathlib import Path

from symirt.errors import InputError
from symirt.keywords import keyword

UNPACKED_BYTES = 2**31
"""The most that a gzip file may unpack to. The largest table that can be fitted is smaller."""

# A table of numbers has few letters to judge by, so only what spreadsheets save is considered.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp932", "cp949", "gb18030"),
)


def read_text(path: Path, encoding: str | None) -> tuple[str, list[str]]:
    """The text, with each line ending in a line feed, and a note if its code page was a guess."""
    import chardet

    raw = _unpacked(path) if path.suffix.lower() == ".gz" else path.read_bytes()
    name = encoding
    if name is None:
        sample = _telling(raw)
        found = chardet.detect(sample, max_bytes=len(sample) + 1, include_encodings=_ENCODINGS)
        name = found["encoding"]
    if name is None:
        raise InputError(
            f"{path.name} is not plain text. Save it as CSV, or name its encoding with "
            f"{keyword('encoding')}."
        )
    try:
        text = raw.decode(name).removeprefix("\ufeff")
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{path.name} cannot be read as {name}: {error}. Name its encoding with "
            f"{keyword('encoding')}."
        ) from error
    note = f"The file was read as {name}; if names look wrong, set {keyword('encoding')}."
    sure = encoding or name.lower().startswith(("utf", "ascii"))
    return text.replace("\r\n", "\n").replace("\r", "\n"), [] if sure else [note]


def _telling(raw: bytes) -> bytes:
    """The cells that are not ASCII. Among all the digits, chardet cannot tell their language."""
    if b"\0" in raw:  # UTF-16 and UTF-32 cannot be cut at single bytes.
        return raw
    lines = (line for line in raw.splitlines() if not line.isascii())
    cells = (cell for line in lines for cell in re.split(rb"[,;\t]", line) if not cell.isascii())
    return b" ".join(dict.fromkeys(cells))


def _unpacked(path: Path) -> bytes:
    with gzip.open(path) as packed:
        if packed.seek(UNPACKED_BYTES) == UNPACKED_BYTES:
            raise InputError(f"{path.name} unpacks to more than the limit of 2 GB.")
        packed.seek(0)
        return packed.read()
