"""Dates and times as users type them. All are UTC unless they name another zone."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from hubwalk.core.errors import UsageError

When = str | date | datetime | int  # a number is a year

_MONTHS = "january february march april may june july august september october november december"
_CLOCK = re.compile(r"(?:t|,? +)(\d\d?):(\d\d(?::\d\d(?:[.,]\d+)?)?) *(z|utc|gmt|[-+][\d:]+)?$")
_COMPACT = re.compile(r"(\d{4})(\d\d)(?:(\d\d)(?:t?(\d\d)(\d\d)(\d\d)?z?)?)?")
_DAYS_AGO = {"today": 0, "yesterday": 1}
_TICK_S, _SHOWN_S = 1e-6, 1e-3


class Span(NamedTuple):
    """The first and last moment, as Unix times, of a year, a month, a day or an instant."""

    start: float
    end: float


def utc(unix_time: float) -> datetime:
    return datetime.fromtimestamp(unix_time, UTC)


def start_of(when: When | None) -> float | None:
    return None if when is None else span_of(when).start


def end_of(when: When | None) -> float | None:
    return None if when is None else span_of(when).end


def span_of(when: When) -> Span:
    """A datetime without a zone is local time, as everywhere in Python."""
    if isinstance(when, datetime):
        return Span(when.timestamp() - _TICK_S, when.timestamp() + _TICK_S)
    text = str(when).strip().lower()
    if text == "now":
        return span_of(datetime.now(UTC))
    if text in _DAYS_AGO:
        return span_of(datetime.now(UTC).date() - timedelta(_DAYS_AGO[text]))
    if found := _COMPACT.fullmatch(text):  # as in the Wayback Machine
        clock = ":".join(filter(None, found.groups()[3:]))
        text = f"{'-'.join(filter(None, found.groups()[:3]))} {clock}".strip()
    spans = set()
    for parts in _readings(_CLOCK.sub("", text)):
        with suppress(ValueError, OverflowError):
            spans.add(_span(parts, _CLOCK.search(text)))
    if len(spans) != 1:
        cause = "could be day first or month first" if spans else "is not a date"
        raise UsageError(f"{when!r} {cause}. Write it like 2026-06-30 or 2026-06-30T14:00Z.")
    return spans.pop()


def _readings(text: str) -> list[list[int]]:
    """Each is a year, and perhaps a month and a day."""
    words = re.findall(
        r"[0-9]{1,5}|[^\W\d_年月日년월일]+", re.sub(r"(?<=\d)(?:st|nd|rd|th)\b", "", text)
    )
    months = [
        number
        for word in words
        for number, name in enumerate(_MONTHS.split(), 1)
        if len(word) > 2 and name.startswith(word)
    ]
    numbers = [int(word) for word in words if word.isdecimal()]
    years = [int(word) for word in words if word.isdecimal() and len(word) == 4]
    if len(years) != 1 or len(months) > 1 or not len(months) + len(numbers) == len(words) <= 3:
        return []
    is_year_first = numbers[0] == years[0]
    numbers.remove(years[0])
    if months or is_year_first:
        return [years + months + numbers]
    day_first = years + numbers[::-1]
    return [day_first] if "." in text else [day_first, years + numbers]


def _span(parts: list[int], clock: re.Match[str] | None) -> Span:
    year, month, day = [*parts, 1, 1][:3]
    start = datetime(year, month, day, tzinfo=UTC)
    if clock:
        if len(parts) < 3:
            raise ValueError
        zone = clock[3] if clock[3] and clock[3][0] in "+-" else "Z"
        moment = datetime.fromisoformat(f"{start.date()}T{clock[1]:0>2}:{clock[2]}{zone}")
        # Results show milliseconds, and a time copied from one must include its capture.
        slack_s = _SHOWN_S if len(clock[2]) > len("mm:ss") else 0
        return Span(moment.timestamp() - _TICK_S, moment.timestamp() + slack_s)
    if len(parts) == 3:
        after = start + timedelta(1)
    else:
        after = (start + timedelta(31 if len(parts) == 2 else 366)).replace(day=1)
    return Span(start.timestamp(), after.timestamp() - _TICK_S)
