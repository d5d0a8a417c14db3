"""`symirt.generate`: a model's code, for use outside symirt."""

import os
from pathlib import Path

from symirt.codegen import driver, output
from symirt.errors import InputError
from symirt.progress import quiet
from symirt.symbolic import Model
from symirt.time_limit import DEFAULT_SECONDS, in_worker

from . import derive


def generate(
    model: str | os.PathLike[str] | Model, out: str | os.PathLike[str], *, language: str = "python"
) -> list[Path]:
    """Verify a model, and write its code.

    Parameters
    ----------
    model
        A built-in model's name, a .py file that defines models, or a definition.
    out
        The folder, which is made if need be. A file that symirt did not write is never replaced.
    language
        "python", "r", "stan" or "jax".

    Returns
    -------
    The files that were written, which leaves out those that were up to date.
    """
    folder, language = Path(out).expanduser(), derive.known_language(language)
    if isinstance(model, str | os.PathLike):
        names = [os.fspath(model)]
        return derive.generate(names, folder, False, DEFAULT_SECONDS, quiet, language).stale
    if not isinstance(model, Model):
        raise InputError(f"model= must be a name, a .py file or a definition, not {model!r}")
    folder = derive.folder_for([], folder, None)

    def job() -> dict[Path, str]:
        checked = driver.compile_model(model)
        if language == "python":
            return output.contents(folder, [checked])
        files = driver.translate(model, None, language)
        return {folder / name: text for name, text in files.items()}

    texts = in_worker(job)
    stale = output.differing(texts, spare_init=True)
    output.write({path: texts[path] for path in stale}, guard=True)
    return stale
