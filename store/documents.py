"""Texts to train on or to classify: saved pages, folders of them, and tables."""

import logging
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from hubwalk.core.errors import InputError, MayParseSlowly, PagePastLimit
from hubwalk.core.records import TEXT_FOR_TOPIC, Document, Outcome
from hubwalk.core.urls import Base
from hubwalk.parsing.encoding import decode, decode_text
from hubwalk.parsing.formats import START_BYTES, Format, format_of_file, suffix_of
from hubwalk.parsing.links import NOWHERE
from hubwalk.parsing.views import Original, Wanted, view_of
from hubwalk.store.rows import unguarded
from hubwalk.store.schema import CATALOGUE
from hubwalk.store.tables import (
    DELIMITERS,
    Line,
    Row,
    column_named,
    read_file,
    read_lines,
    split_rows,
    try_split,
)

_WANTED = "a CSV with a header, a label column, and a text, path or url column"
_COLUMNS = {
    "label": ({"label", "labels"}, {"class", "category"}, {"topic", "subject", "tag", "target"}),
    "text": (
        {"text"},
        {"content", "body", "document", "abstract", "description", "message"},
        {"review", "sentence", "article", "comment", "summary", "tweet", "post"},
    ),
    "title": ({"title", "headline"},),
    "path": ({"path", "file", "filename", "filepath"},),
    "url": ({"url", "uri"}, {"link"}),
}
_CLUTTER = ("thumbs.db", "desktop.ini", "__macosx")
_PARTS = re.compile(r"(.+)[-_.](?:files?|Dateien|fichiers|archivos|arquivos|bestanden|pliki|filer)")
_LINES_ABOVE_A_HEADER = 30
log = logging.getLogger("hubwalk")


def read_original(path: Path, wanted: str = "a saved HTML page, a PDF or a text file") -> Original:
    body = read_file(path, wanted)
    if suffix_of(path.name) in (".mht", ".mhtml"):
        return _unpacked(path, body)
    if (format := format_of_file(body[:START_BYTES], path.name)) is None:
        raise InputError(f"{path} is neither HTML, PDF nor text. Give {wanted}.")
    return Original(os.fspath(path), format, body)


def _unpacked(path: Path, body: bytes) -> Original:
    """What a browser saves as a "single file": a mail whose first part is the page."""
    from email import message_from_bytes

    for part in message_from_bytes(body).walk():
        if part.get_content_type() == Format.HTML.value:
            html = cast(bytes, part.get_payload(decode=True))
            _, text = decode(html, str(part["Content-Type"]))
            url = Base(NOWHERE).page(str(part["Content-Location"]))
            return Original(os.fspath(path), Format.HTML, text.encode("utf-8-sig", "replace"), url)
    raise InputError(f"{path} holds no HTML page. Save the page again, as HTML.")


def past_a_limit(name: str, cause: Exception) -> InputError:
    if isinstance(cause, PagePastLimit) and cause.outcome is Outcome.PARSE_ERROR:
        return InputError(f"{name or 'The document'} cannot be read: {cause}. Save another copy.")
    return InputError(f"{name or 'The document'} is past a limit: {cause}. Split it, or mend it.")


def read_documents(path: Path, label: str | None = None) -> list[Document]:
    """The one in a file; or none, if it has a label to teach and only stands in for a page."""
    original = read_original(path)
    if original.format is Format.TEXT:
        text = decode_text(original.body).strip()
        return [Document(original.name, "", text[:TEXT_FOR_TOPIC], label)]
    try:
        try:
            view = view_of(original, Wanted(flag=True), wary=True)
        except MayParseSlowly:  # within the limits, and the user is there to wait for it
            view = view_of(original, Wanted(flag=True))
    except PagePastLimit as error:
        raise past_a_limit(original.name, error) from None
    if view.flag and label is not None:
        log.warning("Left out: %s is no page, but a %s.", path, view.flag)
        return []
    return [Document(original.name, view.title, view.text[:TEXT_FOR_TOPIC], label)]


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _CLUTTER


def _holds_parts_of(pages: set[str], folder: str) -> bool:
    """A browser saves a page's scripts and frames beside it, in page_files."""
    found = _PARTS.fullmatch(folder)
    return found is not None and found[1] in pages


def files_in(folder: Path) -> Iterator[Path]:
    """At any depth, in order of name."""

    def report(error: OSError) -> None:
        log.warning("Left out: cannot read %s: %s.", error.filename, error.strerror)

    for parent, folders, files in os.walk(folder, onerror=report):
        if CATALOGUE in files:
            log.warning("Left out: %s is a snapshot. Name it by itself.", parent)
            folders.clear()
            continue
        pages = {Path(name).stem for name in files if "htm" in suffix_of(name)}
        folders[:] = sorted(
            it for it in folders if not _is_clutter(it) and not _holds_parts_of(pages, it)
        )
        paths = (Path(parent, name) for name in sorted(files) if not _is_clutter(name))
        yield from filter(Path.is_file, paths)


def documents_in(folder: Path, label: str | None = None) -> Iterator[Document]:
    """A file that is no text is reported and left out."""
    for path in files_in(folder):
        try:
            if is_table(path):
                log.warning("Left out: %s is a table. Name it by itself.", path)
            else:
                yield from read_documents(path, label)
        except InputError as error:
            log.warning("Left out: %s", error)


def class_folders(folder: Path) -> Iterator[Document]:
    classes = [it for it in sorted(folder.iterdir()) if it.is_dir() and not _is_clutter(it.name)]
    if len(classes) < 2:
        raise InputError(f"{folder} needs a folder for each class, and at least two of them.")
    for path in classes:
        if not (documents := list(documents_in(path, path.name))):
            log.warning("Left out: the folder %s holds no text.", path)
        yield from documents


def is_table(path: Path) -> bool:
    return bool({".csv", ".tsv"} & {suffix.lower() for suffix in path.suffixes[-2:]})


def table_documents(path: Path, *, labelled: bool) -> Iterator[Document]:
    """A row with only a URL gives that as its name, and no text. Paths start at the table."""
    header, columns, rows = _table(path, labelled)
    if not labelled and columns.keys() <= {"url", "label"}:
        raise InputError(f"{path} has URLs and no texts. Crawl them, and give that snapshot.")
    for number, cells in rows:
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, line {number}: it has more cells than the header. "
                "Put a text that holds the separator in quotes."
            )
        row = {name: unguarded(cells[at]) for name, at in columns.items() if at < len(cells)}
        if cells == header or (cells[0].startswith("#") and not any(cells[1:]) and header[1:]):
            continue
        if labelled and not row.get("label"):
            log.warning("Left out: %s, line %d has no label.", path, number)
        elif row.get("path") and not row.get("text"):
            yield from read_documents(
                path.parent / row["path"].replace("\\", "/"), row.get("label")
            )
        else:
            name = row.get("url") or row.get("path") or f"{path}:{number}"
            text = row.get("text", "")[:TEXT_FOR_TOPIC]
            yield Document(name, row.get("title", "")[:TEXT_FOR_TOPIC], text, row.get("label"))


def _table(path: Path, labelled: bool) -> tuple[list[str], dict[str, int], Iterator[Row]]:
    wanted = _WANTED if labelled else "a CSV with a header, and a text or path column"
    lines = list(read_lines(path, wanted, comments=False))
    headers = []
    for at, line in enumerate(lines[:_LINES_ABOVE_A_HEADER]):
        for delimiter in DELIMITERS:
            for _, cells in try_split(path, [line], delimiter):
                places = {name: column_named(cells, names) for name, names in _COLUMNS.items()}
                columns = {name: place for name, place in places.items() if place is not None}
                is_apart = len(set(columns.values())) == len(columns)
                if is_apart and columns.keys() - {"label"} and ("label" in columns or not labelled):
                    headers.append(((len(columns), -at, len(cells)), at, delimiter, cells, columns))
    if not headers:
        raise InputError(f"{path} has no header that names its columns. Give {wanted}.")
    _, at, delimiter, header, columns = max(headers, key=lambda it: it[0])
    if "text" not in columns and "title" in columns and len(header) > len(columns):
        log.warning("%s has no column headed text, so only its titles are read.", path)
    lines = lines[at + 1 :]
    if delimiter == "\t" and all(
        it.count("\t") == len(header) - 1 for _, it in lines if it.strip()
    ):
        return header, columns, _tab_rows(path, lines)
    return header, columns, split_rows(path, lines, delimiter)


def _tab_rows(path: Path, lines: list[Line]) -> Iterator[Row]:
    """One row a line. A quote is then text, unless it is around a whole cell."""
    for number, line in lines:
        cells = [cell.strip() for cell in line.split("\t")]
        quoted = try_split(path, [(number, line)], "\t")
        if any(cells):
            yield quoted[0] if quoted and len(quoted[0][1]) == len(cells) else (number, cells)
