"""A fit as versioned JSON. It holds no responses, no person ids and no code.

`document` is the file, with its version and checksum; `content` is the fit inside it; `formulas`
ties a saved fit to its models; and `migration` turns an older format into today's.
"""

from .document import file_in, from_file, to_json

__all__ = ["file_in", "from_file", "to_json"]
