"""Opening a file by its kind. Each format's library is imported only when it is needed."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from symirt.errors import InputError
from symirt.reading.delimited import read_delimited
from symirt.reading.labelled import read_labelled
from symirt.reading.options import FileOptions
from symirt.reading.table import Table
from symirt.reading.workbook import read_workbook

_UNSUPPORTED = {
    *(".xls", ".xlsb", ".ods", ".numbers", ".json", ".zip", ".tar"),
    *(".rds", ".rda", ".rdata", ".por", ".sas7bdat", ".xpt", ".feather"),
}


def read_file(path: Path, options: FileOptions) -> Table:
    suffix = path.suffix.lower()
    packed = Path(path.stem).suffix.lower() if suffix == ".gz" else ""
    if suffix in _UNSUPPORTED or packed in {*_UNSUPPORTED, *_READERS}:
        raise InputError(
            f"{packed}{suffix} files are not read. Save it as CSV, xlsx, sav, dta or Parquet."
        )
    try:
        # Spark and Arrow write a Parquet table as a folder of parts.
        if not (path.is_file() or (path.is_dir() and _READERS.get(suffix) is _read_parquet)):
            raise InputError(f"There is no file {str(path)!r}.")
        return _READERS.get(suffix, read_delimited)(path, options)
    except InputError, ImportError, MemoryError:
        raise
    except Exception as error:  # Each library has errors of its own for a damaged file.
        raise InputError(
            f"{path.name} cannot be read: {str(error).strip().rstrip('.')}. "
            "Check that it is whole, and of the kind that its name says."
        ) from error


def _read_parquet(path: Path, options: FileOptions) -> Table:
    return Table.of(pd.read_parquet(path), decimal=options.decimal)


_READERS: dict[str, Callable[[Path, FileOptions], Table]] = {
    ".xlsx": read_workbook,
    ".xlsm": read_workbook,
    ".sav": read_labelled,
    ".zsav": read_labelled,
    ".dta": read_labelled,
    ".parquet": _read_parquet,
    ".pq": _read_parquet,
}
