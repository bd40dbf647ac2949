"""The text, records and metadata of saved documents, and of those in a snapshot."""

import dataclasses
import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from selectolax.lexbor import SelectolaxError

from hubwalk.core.errors import InputError, MayParseSlowly, PagePastLimit, UsageError
from hubwalk.core.paths import AnyPath, user_path
from hubwalk.core.times import When, end_of
from hubwalk.core.urls import typed_url
from hubwalk.parsing.formats import (
    START_BYTES,
    format_of_file,
    is_named_a_document,
    is_plainly_a_document,
)
from hubwalk.parsing.templates import template_of
from hubwalk.parsing.views import Original, View, Wanted, view_of
from hubwalk.store.documents import files_in, past_a_limit, read_original
from hubwalk.store.schema import CATALOGUE
from hubwalk.store.tables import read_file

# Workers take about as long to start as these many documents take to read.
_INLINE_DOCUMENTS = 150
_Job = Original | InputError


class Extracted(NamedTuple):
    path: str
    title: str
    text: str


def extract(path: AnyPath | bytes, *, markdown: bool = False) -> Extracted:
    """The title and main text of an HTML page, a PDF or a text: a saved file, or its bytes."""
    [view] = views_of([_original(path)], Wanted(markdown=markdown))
    if isinstance(view, InputError):
        raise view
    return Extracted(*view[:3])


def extract_all(
    sources: AnyPath | bytes | Iterable[AnyPath | bytes],
    *,
    markdown: bool = False,
    structure: bool = False,
    metadata: bool = False,
    url: str | None = None,
    one_site: bool = False,
    as_of: When | None = None,
    on_error: Callable[[InputError], None] | None = None,
) -> Iterator[View]:
    """One view for each document in these files, folders and snapshots, in order.

    `url` is the address that the files' relative links start from. With `one_site`, what the files
    repeat is left out, as it is for each host of a snapshot. A document that cannot be read goes
    to `on_error`, and without that raises.
    """
    is_one = isinstance(sources, str | bytes | os.PathLike)
    named: list[AnyPath | bytes] = [sources] if is_one else list(sources)  # type: ignore[list-item,arg-type]
    address = typed_url(url) if url else None
    if (one_site or url) and any(map(_is_snapshot, named)):
        raise UsageError("A snapshot knows its pages' sites. Leave out --one-site and --url.")
    if (until := end_of(as_of)) is not None and not all(map(_is_snapshot, named)):
        raise UsageError("--as-of is for a snapshot. Leave it out.")
    pipes: dict[AnyPath | bytes, list[_Job]] = {}  # they can be read only once

    def jobs() -> Iterator[_Job]:
        for source in named:
            if (
                one_site
                and source not in pipes
                and not isinstance(source, bytes)
                and user_path(source).is_fifo()
            ):
                pipes[source] = list(_jobs(source, address, until))
            yield from pipes.get(source) or _jobs(source, address, until)

    def views() -> Iterator[View]:
        documents = jobs()
        if one_site:
            pages = (it for it in views_of(jobs(), Wanted(lines=True)) if isinstance(it, View))
            template = template_of((page.title, page.lines or []) for page in pages)
            documents = (
                it._replace(template=template) if isinstance(it, Original) else it
                for it in documents
            )
        for view in views_of(documents, Wanted(markdown, structure, metadata)):
            if isinstance(view, View):
                yield view
            elif on_error:
                on_error(view)
            else:
                raise view

    return views()


def _is_snapshot(source: AnyPath | bytes) -> bool:
    return not isinstance(source, bytes) and os.path.isfile(user_path(source) / CATALOGUE)  # noqa: PTH113


def _jobs(source: AnyPath | bytes, url: str | None, as_of: float | None = None) -> Iterator[_Job]:
    if not isinstance(source, bytes) and _is_snapshot(source):
        from hubwalk.store.reader import Reader
        from hubwalk.stored import StoredDocuments

        yield from StoredDocuments(Reader(user_path(source), as_of).checked()).originals()
        return
    files: list[AnyPath | bytes] = [source]
    if not isinstance(source, bytes) and os.path.isdir(folder := user_path(source)):  # noqa: PTH112
        files = [it for it in files_in(folder) if _is_document(it)]
        if not files:
            yield InputError(f"{source} holds no HTML page, PDF or text. Name another folder.")
    for file in files:
        job = _original(file)
        yield job._replace(url=url or job.url) if isinstance(job, Original) else job


def _is_document(path: Path) -> bool:
    """Of a folder's files, not its scripts, styles, tables and pictures."""
    if is_named_a_document(path.name):
        return True
    try:
        return is_plainly_a_document(read_file(path, "a document", START_BYTES))
    except InputError:
        return True  # to be reported


def _original(source: AnyPath | bytes) -> _Job:
    if isinstance(source, bytes):
        format = format_of_file(source[:START_BYTES], "")
        return (
            Original("", format, source)
            if format
            else InputError("The bytes are neither HTML, PDF nor text.")
        )
    try:
        return read_original(user_path(source))._replace(name=os.fspath(source))
    except InputError as error:
        return error


def views_of(jobs: Iterable[_Job], wanted: Wanted) -> Iterator[View | InputError]:
    """The first few in this process, as long as they look harmless, and the rest in workers."""
    jobs = iter(jobs)
    for count, job in enumerate(jobs):
        try:
            if count == _INLINE_DOCUMENTS:
                raise MayParseSlowly
            view = _view(job, wanted, wary=True)
        except MayParseSlowly:
            yield from _in_workers(chain([job], jobs), wanted)
        else:
            yield view


def _in_workers(jobs: Iterable[_Job], wanted: Wanted) -> Iterator[View | InputError]:
    from hubwalk.crawler.workers import WorkerLost
    from hubwalk.parallel import in_workers

    # The further views take time of their own, which they are given as if by size.
    factor = 1 + sum(dataclasses.astuple(wanted))

    def size_of(job: _Job) -> int:
        return factor * len(job.body) if isinstance(job, Original) else 0

    for job, view in in_workers(partial(_views, wanted=wanted), jobs, size_of):
        is_lost = isinstance(view, WorkerLost)
        yield past_a_limit(getattr(job, "name", ""), view) if is_lost else view  # type: ignore[misc,arg-type]


def _views(jobs: list[_Job], wanted: Wanted) -> list[View | InputError]:
    return [_view(job, wanted) for job in jobs]


def _view(job: _Job, wanted: Wanted, *, wary: bool = False) -> View | InputError:
    try:
        return view_of(job, wanted, wary=wary) if isinstance(job, Original) else job
    except PagePastLimit as error:
        return past_a_limit(getattr(job, "name", ""), error)
    except SelectolaxError:  # lexbor lacks only memory
        return past_a_limit(getattr(job, "name", ""), MemoryError("parsing ran out of memory"))
