"""A table of labels: a column of URLs, and one that says yes or no."""

from pathlib import Path
from typing import NamedTuple

from hubwalk.core.errors import InputError, UsageError
from hubwalk.core.urls import looks_like_url, typed_url
from hubwalk.store.tables import (
    DELIMITERS,
    Row,
    column_named,
    header_words,
    read_lines,
    split_rows,
    try_split,
)

_WANTED = "a CSV with a url column, and a label column of yes and no"
_URL_NAMES = ({"url", "uri"}, {"link", "page", "address", "website"})
# The words that a column of labels may be headed with. Any other might turn yes into no.
_LABEL_WORDS = {"label", "labels", "labelled", "labeled"}
_RELEVANT_WORDS = {"relevant", "relevance", "topic", "verdict", "keep", "class", "相关"}
_FILLERS = {"is", "on", "my", "manual", "human", "yes", "no", "y", "n", "page"}
_YES = "yes,y,true,t,1,1.0,relevant,on topic,positive,+,ja,j,wahr,oui,vrai,sí,si,verdadero,是,相关"
_NO = (
    "no,n,false,f,0,0.0,-1,not relevant,irrelevant,non relevant,nonrelevant,not,off topic,negative,"
    "nein,falsch,non,faux,falso,否,不相关"
)
_VERDICTS = dict.fromkeys(_YES.split(","), True) | dict.fromkeys(_NO.split(","), False)
_UNDECIDED = ("", "?", "skip", "unsure", "na", "n/a", "nan")


class LabelRow(NamedTuple):
    line: int
    url: str
    relevant: bool


def verdict_of(cell: str) -> bool | None:
    word = cell.strip().casefold()
    return _VERDICTS.get(word, _VERDICTS.get(word.replace("_", " ").replace("-", " ")))


def read_labels(path: Path) -> list[LabelRow]:
    """Rows without a verdict are skipped. Any other fault stops it, by line."""
    lines = list(read_lines(path, _WANTED, comments=False))
    delimiter = max((*DELIMITERS, None), key=lambda it: _fit(try_split(path, lines[:500], it)))
    rows = [row for row in split_rows(path, lines, delimiter) if not _is_comment(row[1])]
    first = next((at for at, (_, cells) in enumerate(rows) if any(map(_is_url, cells))), None)
    if first is None:
        raise InputError(f"{path} holds no URL. Give {_WANTED}.")
    header, rows = rows[first - 1][1] if first else [], rows[first:]
    url_at, label_at = _columns(path, header, rows)
    labels = []
    for number, cells in rows:
        url, verdict = (cells[at] if at < len(cells) else "" for at in (url_at, label_at))
        if verdict.casefold() in _UNDECIDED or cells == header:
            continue
        try:
            if (relevant := verdict_of(verdict)) is None:
                raise UsageError(f"{verdict[:40]!r} is no label. Write yes or no, or nothing.")
            labels.append(LabelRow(number, typed_url(url), relevant))
        except UsageError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    if not labels:
        raise InputError(f"{path} has no yes or no in column {label_at + 1}. Fill some in.")
    return labels


def _is_url(cell: str) -> bool:
    return " " not in cell and looks_like_url(cell)


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and not any(map(_is_url, cells[1:]))


def _fit(rows: list[Row]) -> tuple[int, int]:
    tables = [cells for _, cells in rows if cells[1:] and any(map(_is_url, cells))]
    return sum(any(verdict_of(it) is not None for it in cells) for cells in tables), len(tables)


def _columns(path: Path, header: list[str], rows: list[Row]) -> tuple[int, int]:
    """By their names if they have any, else by what they hold."""
    columns = [
        [cells[at] for _, cells in rows if at < len(cells) and cells[at]]
        for at in range(max(len(cells) for _, cells in rows))
    ]
    with_urls = [at for at, it in enumerate(columns) if 2 * sum(map(_is_url, it)) > len(it)]
    with_verdicts = [
        at
        for at, cells in enumerate(columns)
        if 2 * sum(verdict_of(cell) is not None for cell in cells) > len(cells)
    ]
    header = header if header[1:] else []  # or it is a title
    if (url_at := column_named(header, _URL_NAMES)) is None:
        url_at = _only(path, with_urls, "url")
    if not header:
        return url_at, _only(path, with_verdicts, "label")
    names = [(header_words(cell) or {cell}) - _FILLERS for cell in header]
    if labels := [at for at, words in enumerate(names) if words and words <= _LABEL_WORDS]:
        return url_at, _only(path, labels, "label")
    # `hubwalk pages` writes its own guesses as `relevant`, which must not pass for the user's.
    named = [at for at, words in enumerate(names) if words and words <= _RELEVANT_WORDS]
    chosen = [at for at in with_verdicts if header[at : at + 1] != ["relevance"]] or named
    if len(chosen) != 1 or chosen[0] not in named:
        raise InputError(f"{path} does not show which column holds the labels. Head it with label.")
    return url_at, chosen[0]


def _only(path: Path, columns: list[int], what: str) -> int:
    if len(columns) != 1:
        how_many = "several columns" if columns else "no column"
        raise InputError(f"{path} has {how_many} that could be the {what}. Give {_WANTED}.")
    return columns[0]
