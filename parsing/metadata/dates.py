"""Dates as people and templates write them, into ISO 8601."""

import re
from datetime import UTC, date, datetime

_MONTH_NAMES = (
    "january jan januar jänner janvier janv enero ene janeiro gennaio januari stycznia января",
    "february feb februar février févr febrero fevereiro fev febbraio februari lutego февраля",
    "march mar märz mär mrz mars marzo março maart marca марта",
    "april apr avril avr abril abr aprile kwietnia апреля",
    "may mai mayo maio maggio mei maj maja мая",
    "june jun juni juin junio junho giugno czerwca июня",
    "july jul juli juillet juil julio julho luglio lipca июля",
    "august aug août agosto ago augustus augusti sierpnia августа",
    "september sep sept septembre septiembre setembro settembre września сентября",
    "october oct oktober okt octobre octubre outubro ottobre października октября",
    "november nov novembre noviembre novembro listopada ноября",
    "december dec dezember dez décembre déc diciembre dic dezembro dicembre grudnia декабря",
)
_MONTHS = {name: at for at, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_YEAR = r"(?P<year>(?:1[5-9]|20)\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?"
_NAME = r"(?P<name>[^\W\d_]{3,12}+)\.?"
_NO_VERSION = r"(?i:(?<!\bv)(?<!version )(?<!version: )(?<!release )(?<!build ))"
_FORMS = [
    re.compile(rf"(?<!\d){form}(?!\d)")
    for form in (
        rf"{_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)",
        rf"{_DAY}\.?[ -]?(?:de |of )?{_NAME},?[ -](?:del? )?{_YEAR}",
        rf"\b{_NAME} {_DAY}(?:, ?| )(?:[\d:]{{8}} [A-Z]{{3,4}} )?{_YEAR}",
        rf"(?P<day>\d\d?)(?P<mark>[-/.]) ?(?P<month>\d\d?)(?P=mark) ?{_YEAR}",
        rf"{_NO_VERSION}(?<!\.)(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>[0-2]\d)(?!\.)",
    )
]
_YEAR_FIRST = re.compile(rf"{_YEAR}[ /-]{_NAME}[ /-]{_DAY}(?!\d)")  # as in PubMed
_COMPACT = re.compile(r"(?:D:)?((?:19|20)\d\d)(\d\d)(\d\d)(?:\d{4}|\d{6}|\d\d)?(?!\d)")
_UNIX_TIME = re.compile(r"(1\d{9})(?:\d{3})?")
# What a date that was never set turns into.
_EPOCHS = (date(1970, 1, 1), date(1969, 12, 31), date(1900, 1, 1), date(1601, 1, 1))
_LONGEST = 300


def declared_date(value: str, *, month_first: bool = False) -> str | None:
    """A value that is meant as a date: also 20190312, a PDF's D:20190312 and Unix time."""
    value = value.strip()
    if found := _UNIX_TIME.fullmatch(value):
        return datetime.fromtimestamp(int(found[1]), UTC).date().isoformat()
    if found := _COMPACT.match(value):
        return iso_date(*map(int, found.groups()))
    if found := _YEAR_FIRST.match(value):
        return _date_of(found.groupdict(), month_first)
    return date_in(value, month_first=month_first)


def date_in(text: str, *, month_first: bool = False) -> str | None:
    """The first whole date, in the writer's time zone. `month_first` settles 03/04/2020."""
    found = _first_date(text, month_first)
    return found[1] if found else None


def before_date(text: str) -> str:
    found = _first_date(text, month_first=False)
    return text[: found[0]] if found else text


def iso_date(year: int, month: int, day: int) -> str | None:
    try:
        found = date(year, month, day)
    except ValueError:
        return None
    return None if found in _EPOCHS else found.isoformat()


def _first_date(text: str, month_first: bool) -> tuple[int, str] | None:
    matches = [found for form in _FORMS for found in form.finditer(text[:_LONGEST])]
    dates = ((found.start(), _date_of(found.groupdict(), month_first)) for found in matches)
    return min(((start, iso) for start, iso in dates if iso), default=None)


def _date_of(parts: dict[str, str], month_first: bool) -> str | None:
    year, day = int(parts["year"]), int(parts["day"])
    month = _MONTHS.get(parts["name"].lower(), 0) if "name" in parts else int(parts["month"])
    if parts.get("mark", ".") != "." and (month > 12 or (month_first and day <= 12)):
        month, day = day, month
    return iso_date(year + 2000 * (year < 100), month, day)
