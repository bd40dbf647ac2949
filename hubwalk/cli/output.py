"""Results to stdout, in the format asked for, and messages to stderr."""

import re
import shlex
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from itertools import chain, islice
from typing import Any

import click

from hubwalk.store.rows import WRITERS, Rows, to_json, write_csv

format_option = click.option(
    "--format",
    type=click.Choice(["table", *WRITERS], case_sensitive=False),
    default="table",
    help="A table is for reading, and shortens long text; the others are complete.",
)
content_links_option = click.option(
    "--content-links",
    is_flag=True,
    help="Leave out the links in menus, sidebars, footers and comments.",
)
as_of_option = click.option(
    "--as-of",
    metavar="DATE",
    help="Read the snapshot as it stood then: 2026-06, 2026-06-30 or 2026-06-30T14:00Z.",
)
site_option = click.option(
    "--site", "sites", multiple=True, metavar="SITE", help="Only the pages of this site. Repeats."
)
keep_template_option = click.option(
    "--keep-template", is_flag=True, help="Keep the lines that a host's pages repeat."
)

# Crawled text must not be able to move the cursor, retitle the window or reverse a line.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_ROWS_TO_MEASURE = 200
_PROSE_WIDTHS = {"title": 40, "anchor": 60, "text": 60, "author": 30, "name": 50, "detail": 70}


def harmless(text: str) -> str:
    return _CONTROL.sub("\ufffd", text)


def say(message: str) -> None:
    print(harmless(message), file=sys.stderr, flush=True)


def quoted(path: object) -> str:
    """For a command that the user can paste."""
    return shlex.quote(str(path))


def print_rows(fields: Sequence[str], rows: Rows, format: str) -> None:
    if format == "table":
        print_table(fields, rows)
    elif format == "csv" and sys.stdout.isatty():
        shown = ([harmless(it) if isinstance(it, str) else it for it in row] for row in rows)
        write_csv(sys.stdout, fields, shown)
    else:
        WRITERS[format](sys.stdout, fields, rows)


def print_record(record: Mapping[str, Any], format: str) -> None:
    """One object, not a list of them. In CSV, what is nested stands as JSON in its cell."""
    if format == "csv":
        print_rows(list(record), [list(record.values())], format)
    else:
        print(to_json(record))


def print_facts(facts: Iterable[tuple[str, object]]) -> None:
    """Labelled lines; a fact that is None or empty is left out."""
    shown = [(label, _cell(value)) for label, value in facts if value not in (None, "")]
    width = max(len(label) for label, _ in shown)
    for label, value in shown:
        print(f"{label:{width}}  {value}")


def print_table(fields: Sequence[str], rows: Rows) -> None:
    """Streams: the first rows set the widths. Only prose is shortened, never a URL."""
    from rich.cells import cell_len, set_cell_size

    rows = iter(rows)
    first = list(islice(rows, _ROWS_TO_MEASURE))
    columns = list(zip(*first, strict=True)) or [()] * len(fields)
    limits = [_PROSE_WIDTHS.get(field) for field in fields]
    is_number = [any(type(value) in (int, float) for value in column) for column in columns]
    widths = [
        min(max(cell_len(_cell(value, limit)) for value in (field, *column)), limit or 70)
        for field, column, limit in zip(fields, columns, limits, strict=True)
    ]
    if sys.stdout.isatty():
        excess = sum(widths) + 2 * len(widths) - shutil.get_terminal_size().columns
        for at in reversed(range(len(fields))):
            if limits[at] and excess > 0:
                cut = min(excess, max(0, widths[at] - 16))
                widths[at], excess = widths[at] - cut, excess - cut
    for row in chain([fields], first, rows):
        cells = []
        for value, width, limit, number in zip(row, widths, limits, is_number, strict=True):
            text = _cell(value, limit)
            if limit and cell_len(text) > width:
                text = set_cell_size(text, width - 1) + "…"
            padding = " " * (width - cell_len(text))
            cells.append(padding + text if number else text + padding)
        print("  ".join(cells).rstrip())


def _cell(value: object, limit: int | None = None) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:.6f}" if abs(value) >= 1e-4 or not value else f"{value:.2e}"
        case datetime():
            return f"{value:%Y-%m-%d %H:%M:%S}Z"
    return harmless(" ".join(str(value)[: limit and 4 * limit].split()))
