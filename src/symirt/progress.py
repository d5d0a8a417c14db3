"""How long work says where it has got to."""

from collections.abc import Callable

Progress = Callable[[str], None]


def quiet(message: str) -> None:
    """The library's default."""
