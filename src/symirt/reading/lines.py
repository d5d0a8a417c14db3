"""Lines that a CSV parser would misread without a word: stray quotes, and aligned columns."""

import csv
import io

import pandas as pd

from symirt.errors import InputError
from symirt.reading.header import HEAD, find_header


def split(line: str, separator: str) -> list[str]:
    """The cells of one line, taken alone."""
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def join_quoted(lines: list[str], separator: str) -> tuple[list[str], int]:
    """The text of each row, and how many quotes were taken as text lest they swallow rows.

    A quoted cell may hold line breaks. But if its own line and most further ones have as many
    cells as the rows above, they are rows too, and the quote was typed as part of a comment.
    """
    is_open = ['"' in line and _may_end_in_quoted_cell(line, separator) for line in lines]
    if not any(is_open):
        return lines, 0
    rows: list[str] = []
    position = strays = width = 0
    while position < len(lines):
        line, end = lines[position], position + 1
        if is_open[position]:
            end = _end_of_row(lines, position, separator)
            if end > len(lines) or _are_rows(lines[position:end], separator, width):
                line, end, strays = _literal(line, separator), position + 1, strays + 1
            else:
                line = "\n".join(lines[position:end])
        rows.append(line)
        position = end
        if len(rows) <= HEAD:
            width = max(width, len(split(rows[-1], separator)))
    return rows, strays


def _may_end_in_quoted_cell(line: str, separator: str) -> bool:
    """Whether the line's last quote, doubled ones aside, stands where a cell can begin."""
    before, quote, _ = line.replace('""', "").rpartition('"')
    return bool(quote) and before[-1:] in ("", " ", separator)


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether lines that a quote would join are rows of `width` cells, each by itself."""
    further = [line for line in lines[1:][:HEAD] if line.strip()]
    alike = sum(len(split(line, separator)) == width for line in further)
    is_first_whole = len(split(_literal(lines[0], separator), separator)) >= width
    return width > 1 and 2 * alike > len(further) and is_first_whole


def _end_of_row(lines: list[str], start: int, separator: str) -> int:
    """The line after the row that begins at `start`; past the end, if a quote never closes."""
    rest = (lines[i] if i < len(lines) else "" for i in range(start, len(lines) + 1))
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=True)
    try:
        next(reader)
    except csv.Error:  # The cell has outgrown csv.field_size_limit().
        return len(lines) + 1
    return start + reader.line_num


def _literal(line: str, separator: str) -> str:
    """The line with its unclosed quote, and all that follows it, as plain cells."""
    *closed, rest = split(line, separator)
    cells = [*closed, *f'"{rest}'.split(separator)]
    return separator.join('"' + cell.replace('"', '""') + '"' for cell in cells)


def place_blanks(lines: list[str]) -> list[str] | None:
    """Lines separated by spaces, as lines separated by tabs, if some row lacks a cell.

    Taking a run of spaces as one separator would move the later answers into other items.
    """
    head = [split(line.strip(), " ") for line in lines[:HEAD]]
    header = find_header(head)
    width = len(header.names)
    tokens = csv.reader(map(str.strip, lines), delimiter=" ", skipinitialspace=True)
    short = (i for i, row in enumerate(tokens) if i >= header.start and 0 < len(row) < width)
    if (first := next(short, None)) is None:
        return None
    table = [line for line in lines[header.top :] if line]
    rows = list(csv.reader(table, delimiter=" "))
    if all(len(row) == width for row in rows):  # One space follows each cell, empty or not.
        cells = pd.DataFrame(rows)
    else:
        source = io.StringIO("\n".join(table))
        cells = pd.read_fwf(source, header=None, dtype=str, na_filter=False, infer_nrows=len(table))
        merged = cells.map(lambda cell: " " in cell).to_numpy().any()
        # Only a column of row names may lack a name.
        if merged or (cells.iloc[0, 1:] == "").any():
            raise InputError(
                f"Line {first + 1} has fewer cells than the header's {width}, and the columns do "
                "not line up, so it is unclear which are empty. Write NA in empty cells, or "
                "separate the columns by commas."
            )
    text = cells.to_csv(sep="\t", header=False, index=False, lineterminator="\n")
    return [*lines[: header.top], *text.splitlines()]
