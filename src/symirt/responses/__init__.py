"""A table becomes coded answers, with their persons and groups."""

from symirt.reading.names import find
from symirt.responses.arranging.diary import answer_pairs, transitions
from symirt.responses.reading import read
from symirt.responses.rereading import reread
from symirt.responses.types import MISSING, Coding, Demands, Item, Layout, Responses
from symirt.responses.writing import csv_text, to_table, write_csv

__all__ = [
    "MISSING",
    "Coding",
    "Demands",
    "Item",
    "Layout",
    "Responses",
    "answer_pairs",
    "csv_text",
    "find",
    "read",
    "reread",
    "to_table",
    "transitions",
    "write_csv",
]
