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
_PLAIN_CELLS = re.compile(rb"(?<![^,;\s])[\s -~]+[,;\s](?![\s -~]{0,40}\0)")
"""Runs of ASCII cells, which chardet is not shown: among so many digits it garbles año.

Bytes near a zero are kept, since UTF-16 cannot be cut at single bytes.
"""
_JUDGED_BYTES = 100_000
"""Of what is left. At least one is left between two runs, so no more runs need be removed."""


def read_text(path: Path, encoding: str | None) -> tuple[str, list[str]]:
    """The text, with each line ending in a line feed, and a note if its code page was a guess."""
    import chardet

    raw = _unpacked(path) if path.suffix.lower() == ".gz" else path.read_bytes()
    words = _PLAIN_CELLS.sub(b"", raw, count=_JUDGED_BYTES)
    name = (
        encoding
        or chardet.detect(words, max_bytes=_JUDGED_BYTES, include_encodings=_ENCODINGS)["encoding"]
    )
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


def _unpacked(path: Path) -> bytes:
    with gzip.open(path) as packed:
        if packed.seek(UNPACKED_BYTES) == UNPACKED_BYTES:
            raise InputError(f"{path.name} unpacks to more than the limit of 2 GB.")
        packed.seek(0)
        return packed.read()
