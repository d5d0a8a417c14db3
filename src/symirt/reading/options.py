"""What a reader must be told about a file."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    sheet: str | int | None = None
    decimal: str | None = None
    encoding: str | None = None
    ids: tuple[str, ...] = ()
    """The columns that hold names. Read as numbers, the ids 1.1 and 1.10 would be one person."""
    labelled: tuple[str, ...] = ()
    """The columns whose codes give way to their value labels."""
