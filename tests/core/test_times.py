from datetime import UTC, date, datetime

import pytest

from hubwalk.core.errors import UsageError
from hubwalk.core.times import span_of


def moment(text):
    return pytest.approx(datetime.fromisoformat(f"{text}+00:00").timestamp(), abs=2e-3)


@pytest.mark.parametrize(
    "typed",
    [
        *("2026-06-30", " 2026/6/30 ", "2026.06.30", "20260630", "30.06.2026", "30/06/2026"),
        *("6/30/2026", "30 June 2026", "June 30th, 2026", "30-JUN-2026", "2026年6月30日"),
        date(2026, 6, 30),
    ],
)
def test_a_day_in_any_spelling(typed):
    assert span_of(typed) == (moment("2026-06-30T00:00"), moment("2026-07-01T00:00"))


@pytest.mark.parametrize(
    ("typed", "start", "end"),
    [
        (2024, "2024-01-01", "2025-01-01"),
        ("2023", "2023-01-01", "2024-01-01"),
        ("2024-02", "2024-02-01", "2024-03-01"),
        ("dec 2024", "2024-12-01", "2025-01-01"),
        ("06/2026", "2026-06-01", "2026-07-01"),
    ],
)
def test_a_month_or_a_year(typed, start, end):
    assert span_of(typed) == (moment(f"{start}T00:00"), moment(f"{end}T00:00"))


@pytest.mark.parametrize(
    "typed",
    [
        *("2026-06-30T14:05Z", "2026-06-30 14:05:00Z", "2026-06-30T16:05:00.000+02:00"),
        *("20260630140500", "30 June 2026, 14:05 UTC", "2026-06-30 9:05-0500", "2026-06-30 14:05"),
        datetime(2026, 6, 30, 14, 5, tzinfo=UTC),
    ],
)
def test_an_instant(typed):
    assert span_of(typed) == (moment("2026-06-30T14:05"),) * 2


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "soon",
        "2026-13",
        "2026-02-30",
        "26-06-30",
        "2026-06 14:00",
        "0000",
        "5 мая 2026",
        "1e999",
    ],
)
def test_what_is_no_date_is_refused(typed):
    with pytest.raises(UsageError, match="is not a date"):
        span_of(typed)


def test_an_ambiguous_date_names_the_cause():
    with pytest.raises(UsageError, match="day first or month first"):
        span_of("03/04/2026")
    assert span_of("04/04/2026") == span_of("2026-04-04")
