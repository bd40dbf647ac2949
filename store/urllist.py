"""A file of start URLs: one a line, or a spreadsheet with a column of them."""

import re
from collections import Counter
from pathlib import Path

from hubwalk.core.errors import InputError, UsageError
from hubwalk.core.urls import looks_like_url, typed_url
from hubwalk.store.tables import DELIMITERS, Line, Row, header_words, read_lines, split_rows

_WANTED = "a file with one URL a line, or a CSV with a url column"
# The best-named column wins.
_COLUMN_NAMES = (
    {"url", "urls", "uri", "seed", "seeds"},
    {"link", "links", "website", "websites", "homepage", "address", "site", "domain", "host"},
)
_ONE_URL = re.compile(r"(?:\w+://)?[^\s,;|/]+/\S*[^\s,;|]")  # separators only within its path
_REMARK = re.compile(r"\s+#.*")


def read_urls(path: Path) -> list[str]:
    """Raises on a bad row, naming its line: a list that is silently short would bias a study."""
    lines = read_lines(path, _WANTED)
    rows = _rows(lines, is_table=path.suffix.lower() in (".csv", ".tsv"))
    first = next(
        (at for at, (_, cells) in enumerate(rows) if any(map(_is_meant_as_url, cells))), None
    )
    if first is None:
        raise InputError(f"{path} holds no URL. Give {_WANTED}.")
    column = _url_column(path, rows[first - 1][1] if first else [], rows[first:])
    urls, faults = [], []
    for number, cells in rows[first:]:
        cell = _REMARK.sub("", cells[column]) if column < len(cells) else ""
        try:
            if cell:
                urls.append(typed_url(cell))
        except UsageError as error:
            faults.append((number, error))
    if faults:
        others = ", ".join(str(number) for number, _ in faults[1:6]) + ", ..." * (len(faults) > 6)
        also = f" (and {'lines' if len(faults) > 2 else 'line'} {others})" if others else ""
        raise InputError(f"{path}, line {faults[0][0]}{also}: {faults[0][1]}")
    return urls


def _is_meant_as_url(cell: str) -> bool:
    """Generous, so that a typo in the first URL is reported and not taken for a title."""
    word = _REMARK.sub("", cell)
    if " " in word:
        return bool(re.match(r"\w+://|www\.", word))
    return looks_like_url(word) or bool(re.search(r"[a-z]\.[a-z]|//|^https?:", word, re.IGNORECASE))


def _rows(lines: list[Line], is_table: bool) -> list[Row]:
    """URLs may hold commas and semicolons, so lines are split only if the file is a table."""
    tables = [list(split_rows(lines, delimiter)) for delimiter in DELIMITERS]
    rows = max(tables, key=lambda rows: sum(len(cells) > 1 for _, cells in rows))
    split = {number for number, cells in rows if len(cells) > 1}
    if (is_table and len(split) == len(rows)) or any(
        number in split and not _is_one_url(line) for number, line in lines
    ):
        return rows
    return tables[DELIMITERS.index("\t")]


def _is_one_url(line: str) -> bool:
    text = _REMARK.sub("", line).strip()
    return bool(_ONE_URL.fullmatch(text)) and looks_like_url(text)


def _url_column(path: Path, header: list[str], rows: list[Row]) -> int:
    counts = Counter(
        at for _, cells in rows for at, cell in enumerate(cells) if _is_meant_as_url(cell)
    )
    for names in _COLUMN_NAMES:
        named = [
            at for at, cell in enumerate(header) if at in counts and header_words(cell) & names
        ]
        exact = [at for at in named if len(header_words(header[at])) == 1]
        if len(exact or named) == 1:
            return (exact or named)[0]
    (best, most), *others = counts.most_common()
    if others and others[0][1] * 2 > most:
        columns = sorted([best + 1, others[0][0] + 1])
        raise InputError(
            f"{path} has URLs in columns {columns[0]} and {columns[1]}. "
            "Head the one to crawl with the word url."
        )
    return best
