"""The errors that symirt raises on purpose."""


class InputError(ValueError):
    """The data or the options cannot be used as given; the message says what to do."""


class DerivationError(InputError):
    """A model's definition is wrong or cannot be checked, so no code is made from it."""
