"""The errors and warnings that symirt raises on purpose."""

from symirt.keywords import keywords_in, spelled


class InputError(ValueError):
    """The data or the options cannot be used as given; the message says what to do.

    Attributes
    ----------
    options
        The names of the options that the message points to, such as `("scale", "missing")`.
    message
        The message with those options still marked, for an interface to spell in its own way.
    """

    def __init__(self, message: str) -> None:
        super().__init__(spelled(message))
        self.message = message
        self.options = tuple(dict.fromkeys(found.name for found in keywords_in(message)))

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.message,), vars(self)


class DerivationError(InputError):
    """A model's definition is wrong or cannot be checked, so no code is made from it."""


class ConvergenceWarning(UserWarning):
    """A fit has not reached a checked optimum. Its `faults` say why."""
