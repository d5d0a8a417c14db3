"""Dates and times as people and survey tools write them.

The date, the clock and the zone are taken apart, because dateutil reverses the sign of GMT+2 and
takes `dayfirst` only as a hint. Dates in figures are matched against exact formats.
"""

import re

import numpy as np
import pandas as pd

_CLOCK = re.compile(
    r"""(?<!\d)(?P<hour>\d\d?)
    (?: :(?P<minute>[0-5]\d) (?::(?P<second>[0-5]\d(?:\.\d+)?))? | (?=\ ?[ap]\.?m\b) )
    (?: \ ?(?P<half>[ap])\.?m\b\.? )?""",
    re.IGNORECASE | re.VERBOSE,
)
_ZONE = re.compile(
    r" ?(?P<name>(?:Z|UTC|[A-Z]{1,4}[TK])\b)? ?"
    r"(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?![\d/.-]))?(?: \(.*\))?"
)
_FILLER = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?|\bat\b|(?<=\d)T$", re.IGNORECASE)
_HOURS_EAST = {
    "Z": 0,
    "UTC": 0,
    "GMT": 0,
    "BST": 1,
    "WET": 0,
    "WEST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
    "EST": -5,
    "EDT": -4,
    "CST": -6,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
}
"""Needed only where one column has several zones, as it does across a clock change."""
_DAY_FIRST = ("%d %m %Y", "%d %m %y", "%d %m", "%m %Y")
_MONTH_FIRST = ("%m %d %Y", "%m %d %y", "%m %d", "%m %Y")
_YEAR_FIRST = ("%y %m %d",)
_YEARLESS, _COMMON_YEAR = ("%d %m", "%m %d"), 1900
"""Python reads no day without a year. In this one, 29 February is refused."""


def take_apart(texts: pd.Index) -> pd.DataFrame:
    """Each text's `date` as text, its `clock` in seconds, and its `zone` in seconds east of UTC.

    The zone is NaN where it cannot be set against those of the other texts.
    """
    parts = pd.DataFrame(map(_parts, texts.tolist()), columns=["date", "clock", "name", "zone"])
    if parts["name"].nunique() > 1:
        zones = parts["zone"].fillna(parts["name"].map(_HOURS_EAST) * 3600)
        # A time with no zone is taken to be in the others', if they all have the same.
        if (zones[parts["name"] != ""]).nunique(dropna=False) > 1:
            return parts.assign(zone=zones)
    return parts.assign(zone=0.0)


def _parts(text: str) -> tuple[str, float, str, float]:
    if not (clock := _CLOCK.search(text)):
        return text, 0.0, "", np.nan
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] in "pP")
    seconds = 3600 * hour + 60 * int(clock["minute"] or 0) + float(clock["second"] or 0)
    zone = _ZONE.match(text, clock.end())
    assert zone  # All its parts are optional.
    east = np.nan
    if zone["sign"]:
        east = int(zone["sign"] + "60") * (60 * int(zone["hours"]) + int(zone["minutes"] or 0))
    return f"{text[: clock.start()]} {text[zone.end() :]}".strip(), seconds, zone[0].strip(), east


def readings(dates: pd.Series) -> list[pd.Series]:
    """The dates under each order of day, month and year that fits best; NaT where it does not."""
    codes, found = pd.factorize(dates)
    texts = pd.Series([_FILLER.sub("", date).strip(" ,:-") for date in found], dtype=object)
    if (texts == "").all():  # Times of day alone.
        return [pd.Series(pd.Timestamp(0), dates.index)]
    figures = texts.str.replace(r"[-/. ]+", " ", regex=True).str.strip()
    plain = _matching(figures, ("%Y %m %d", "%Y %m"))
    plain = plain.fillna(_matching(figures.where(figures.str.len() == 8), ("%Y%m%d",)))
    # A month's name, or the T of 20240131T0900, leaves no doubt about the order.
    worded = texts.where(texts.str.contains(r"[A-Za-z]") & texts.str.contains(r"\d"))
    plain = plain.fillna(_matching(worded, ("mixed",)))
    orders = [_DAY_FIRST, _YEAR_FIRST]
    if not texts.str.contains(".", regex=False).all():  # Nobody puts the month first with dots.
        orders.append(_MONTH_FIRST)
    every = [plain.fillna(_matching(figures.where(plain.isna()), order)) for order in orders]
    # In 24-03-13 and 24-03-14, the year is the figure that stays.
    faults = [(int(reading.isna().sum()), reading.dt.year.nunique()) for reading in every]
    best = (reading for reading, fault in zip(every, faults, strict=True) if fault == min(faults))
    return [reading.iloc[codes].set_axis(dates.index) for reading in best]


def _matching(texts: pd.Series, formats: tuple[str, ...]) -> pd.Series:
    """Each text under the first of the formats that it fits."""
    dates = pd.Series(pd.NaT, texts.index, "datetime64[us]")
    for form in formats:
        if (dates.notna() | texts.isna()).all():
            break
        dated = texts
        if form in _YEARLESS:
            dated, form = texts + f" {_COMMON_YEAR}", f"{form} %Y"
        read = pd.to_datetime(dated, format=form, errors="coerce", utc=True)
        dates = dates.fillna(read.dt.tz_localize(None).dt.as_unit("us"))
    return dates
