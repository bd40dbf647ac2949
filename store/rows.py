"""Rows of results as CSV, JSON or JSON Lines, streamed."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, TextIO

Rows = Iterable[Sequence[Any]]
_NEGATIVE = re.compile("-[0-9]+")  # as the name of a class can be
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def iso_time(time: datetime) -> str:
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


# Escaped too: Unicode's other line ends, on which some readers split, and what steers a terminal.
_UNSAFE = re.compile("[\x80-\x9f\u2028-\u202e\u2066-\u2069]")
_encode = json.JSONEncoder(ensure_ascii=False, default=iso_time).encode


def to_json(value: Any) -> str:
    text = _encode(value)
    return text if text.isascii() else _UNSAFE.sub(lambda it: f"\\u{ord(it[0]):04x}", text)


def write_jsonl(file: TextIO, fields: Sequence[str], rows: Rows) -> None:
    for row in rows:
        file.write(to_json(dict(zip(fields, row, strict=True))) + "\n")


def write_json(file: TextIO, fields: Sequence[str], rows: Rows) -> None:
    opening = "["
    for row in rows:
        file.write(f"{opening}\n{to_json(dict(zip(fields, row, strict=True)))}")
        opening = ","
    file.write("[]\n" if opening == "[" else "\n]\n")


def write_csv(file: TextIO, fields: Sequence[str], rows: Rows) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    writer = csv.writer(file)
    writer.writerow(fields)
    writer.writerows(map(_csv_cell, row) for row in rows)


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        is_formula = value.lstrip(" ").startswith(_FORMULA_STARTS)
        return f"'{value}" if is_formula and not _NEGATIVE.fullmatch(value) else value
    if isinstance(value, dict | list):
        return to_json(value)
    if isinstance(value, bool):
        return "true" if value else "false"
    return iso_time(value) if isinstance(value, datetime) else value


def unguarded(cell: str) -> str:
    """A cell of our own CSV as it was before `write_csv`."""
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(_FORMULA_STARTS) else cell


WRITERS = {"csv": write_csv, "json": write_json, "jsonl": write_jsonl}
