"""A fit as versioned JSON. It holds no responses, no person ids and no code."""

from .document import from_file, to_json

__all__ = ["from_file", "to_json"]
