"""Which capture stands for a URL, now or as of a date. Every reader goes through these views."""

from collections.abc import Iterable

from hubwalk.core.records import GONE_STATUSES, TELLING_OUTCOMES, Outcome


def listed(values: Iterable[object]) -> str:
    """Our own names and numbers, for SQL's IN."""
    return f"({', '.join(str(it) if isinstance(it, int) else repr(str(it)) for it in values)})"


# A failure or a refusal says nothing of the page, so what was seen before still stands.
TELLS = f"(outcome IN {listed(TELLING_OUTCOMES)} OR status IN {listed(GONE_STATUSES)})"
# But a redirect that led back to its own URL, as for a cookie, was only a step on the way.
_ENDS_A_DETOUR = f"""EXISTS (
    SELECT 1 FROM captures AS hop WHERE hop.url_id = own.url_id AND hop.run_id = captures.run_id
    AND hop.fetched_at BETWEEN captures.fetched_at - 600 AND captures.fetched_at
    AND hop.outcome = '{Outcome.REDIRECT}'
)"""
# The last time that the capture `c` was found to hold.
LAST_SEEN = """(
    SELECT fetched_at FROM captures AS seen WHERE seen.url_id = c.url_id
    AND c.id IN (seen.id, seen.same_as) ORDER BY fetched_at DESC LIMIT 1
)"""


def _last(condition: str) -> str:
    return f"""(
    SELECT coalesce(same_as, id) FROM captures WHERE url_id = own.url_id AND {condition}
    ORDER BY fetched_at DESC, id DESC LIMIT 1
)"""


VIEWS = {
    "latest_captures": f"""SELECT * FROM captures AS own WHERE NOT EXISTS (
    SELECT 1 FROM captures AS other WHERE other.url_id = own.url_id AND other.id != own.id
) OR own.id = coalesce(
    {_last(f"({TELLS} OR {_ENDS_A_DETOUR})")}, {_last(f"outcome IN {listed(Outcome)}")}
)""",
    "latest_pages": "SELECT * FROM latest_captures WHERE is_page",
    # When an original has changed or gone, the first of its copies takes its place.
    "latest_duplicates": """SELECT * FROM (
    SELECT capture_id, coalesce(
        (SELECT id FROM latest_captures WHERE id = d.original_id),
        (SELECT id FROM duplicates AS twin CROSS JOIN latest_captures ON id = twin.capture_id
            WHERE twin.original_id = d.original_id ORDER BY twin.capture_id LIMIT 1)
    ) AS original_id, similarity
    FROM duplicates AS d WHERE EXISTS (SELECT 1 FROM latest_captures WHERE id = d.capture_id)
) WHERE original_id != capture_id""",
}


def definitions(kind: str = "") -> str:
    return "".join(f"CREATE {kind} VIEW {name} AS {query};\n" for name, query in VIEWS.items())


def shadows(as_of: float | None, *, is_format_3: bool) -> str:
    """Temporary views hide the stored ones, so a query needs no word on the date or the format."""
    if as_of is None and not is_format_3:
        return ""
    until = "" if as_of is None else f"WHERE fetched_at <= {float(as_of)!r}"
    added = ", NULL AS same_as" * is_format_3
    script = f"CREATE TEMP VIEW captures AS SELECT *{added} FROM main.captures {until};"
    if is_format_3:
        script += (
            "CREATE TEMP VIEW runs AS SELECT *, 'crawl' AS command FROM main.runs;"
            "CREATE TEMP VIEW removals AS SELECT '' AS name, 0 AS is_site, 0 AS removed_at WHERE 0;"
        )
    return f"PRAGMA temp_store = MEMORY; {script} {definitions('TEMP')}"
