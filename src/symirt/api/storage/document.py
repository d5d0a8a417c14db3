"""The file around a saved fit: its version and its checksum."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from symirt.analysis.study import Study
from symirt.errors import InputError
from symirt.runtime.model import Model

from .content import Content, content_of, study_of
from .formulas import matching_models
from .migration import from_format_1

FORMAT, VERSION = "symirt fit", 2


def _checksum(content: Content) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def to_json(study: Study) -> str:
    content = json.loads(json.dumps(content_of(study), default=lambda number: number.item()))
    document = {
        "format": FORMAT,
        "version": VERSION,
        "checksum": _checksum(content),
        "fit": content,
    }
    return json.dumps(document, allow_nan=False) + "\n"


def file_in(path: Path) -> Path:
    """A saved fit may be named by the folder that `Fit.write` put it in."""
    return path / "fit.json" if path.is_dir() else path


def from_file(path: Path, given: Sequence[Model]) -> Study:
    """`given` has any models that the user has named."""
    path = file_in(path.expanduser())
    try:
        document = json.loads(path.read_bytes())
        if document["format"] != FORMAT:
            raise ValueError("it is some other kind of file")
        if document["version"] > VERSION:
            raise InputError(
                f"{path} was saved by a newer symirt (format {document['version']}); "
                "upgrade to open it"
            )
        content = document["fit"]
        if document["checksum"] != _checksum(content):
            raise ValueError("it has changed since it was saved")
        if document["version"] == 1:
            models = matching_models([content], given, path)
            return study_of(from_format_1(content, models[content["model"]]), models)
        return study_of(content, matching_models(content["models"], given, path))
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is not a saved fit ({error})") from error
