"""Joining snapshots into one."""

import dataclasses
import logging
import os
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import reduce
from operator import or_
from pathlib import Path
from typing import NamedTuple, TypeVar

from hubwalk.config.settings import Settings
from hubwalk.core.addresses import Access
from hubwalk.core.errors import SnapshotError, SnapshotInUse, UsageError
from hubwalk.core.paths import AnyPath, user_path
from hubwalk.core.removals import Removals
from hubwalk.crawler.copies import Copies
from hubwalk.crawler.seen import Seen
from hubwalk.scoring import score_pages
from hubwalk.store.absorb import Absorption, Source, Terms
from hubwalk.store.editor import Editor, editing
from hubwalk.store.labels import Labels
from hubwalk.store.lock import is_locked, require_no_shards
from hubwalk.store.reader import Reader
from hubwalk.store.texts import UNSCORED
from hubwalk.store.verify import catalogue_faults
from hubwalk.trust import inherited

Part = TypeVar("Part", bound=Absorption)
log = logging.getLogger("hubwalk")


class Merged(NamedTuple):
    captures: int  # that were added
    known: int  # that were there already
    revisits: int  # among the added


def merge(folder: AnyPath, sources: AnyPath | Iterable[AnyPath]) -> Merged:
    """Add snapshots to the one in `folder`, which is made if there is none. They stay as they are.

    Each URL keeps all its captures. The first topic among them holds for all pages.
    """
    path = user_path(folder)
    paths = list(map(user_path, [sources] if isinstance(sources, str | os.PathLike) else sources))
    if not paths:
        raise UsageError("Name at least one snapshot to merge, after the folder that takes it.")
    for source in paths:
        if source.is_file():
            raise UsageError(f"{source} is a file. Add an archive with `hubwalk import`.")
        if source.resolve() == path.resolve():
            raise UsageError(f"{source} is the folder that takes the others. Name it only once.")
        if is_locked(source):
            raise SnapshotInUse(f"A crawl is running in {source}. Wait for it, or stop it.")
        require_no_shards(source)
    return join(path, [Source.in_folder(Reader(it)) for it in paths])


def join(folder: Path, sources: Sequence[Source], *, restores: bool = False) -> Merged:
    """In one transaction. With `restores`, a new snapshot is its one source and no more."""
    for source in sources:
        if fault := next(catalogue_faults(source.reader), None):
            raise SnapshotError(f"{source.name} is damaged: {fault}. Restore a copy.")
    with editing(folder, create=True) as editor:
        readers = [*[editor] * bool(editor.runs()), *(it.reader for it in sources)]
        settings, access = _settings_of(readers)
        _take_removals(editor, sources)
        is_copy = restores and len(readers) == 1
        parts = [
            absorb(editor, Absorption(editor, it, Terms(shares_topic=_shares_topic(it, settings))))
            for it in sources
        ]
        if barred := sum(part.barred for part in parts):
            log.warning(
                "Left out: %s captures of what was removed from one of them.", f"{barred:,}"
            )
        if is_copy:
            editor.commit()
        else:
            editor.begin_run("merge", settings, access, {})
            editor.end_run()
        for part in parts:
            part.copy_labels()
        if not is_copy:
            labels = Labels(folder)
            news, last = labels.since(labels.learned())
            score_pages(editor, "1" if news else UNSCORED)
            editor.commit()
            if news:
                labels.mark_learned(last)
    return Merged._make(
        map(sum, zip(*((it.added, it.known, it.revisits) for it in parts), strict=True))
    )


def _take_removals(editor: Editor, sources: Sequence[Source]) -> None:
    """What any of them has removed comes in from none. What is here already is only told of."""
    rows = [row for it in sources for row in it.reader.rows("SELECT * FROM removals")]
    removals = Removals(row[:2] for row in rows)
    query = "SELECT url FROM urls WHERE id IN (SELECT url_id FROM captures)"
    kept = [url for (url,) in (editor.rows(query) if rows else ()) if url in removals]
    if kept:
        log.warning(
            "%s has %s URLs that a source removed, such as %s. `hubwalk remove` takes them out.",
            *(editor.folder, f"{len(kept):,}", kept[0]),
        )
    editor.database.executemany("INSERT OR IGNORE INTO removals VALUES (?, ?, ?)", rows)


def absorb(editor: Editor, part: Part) -> Part:
    copies = Copies.of(editor)

    def find_original(
        url_id: int, canonical: int | None, sketch: bytes
    ) -> tuple[int, float] | None:
        match = copies.find(url_id, canonical, sketch)
        return match and (match.capture_id, match.similarity)

    part.run(Seen(editor.fingerprints()).identify, find_original)
    return part


def _shares_topic(source: Source, settings: Settings) -> bool:
    own = source.reader.settings()
    if own.has_topic and own.topic_settings != settings.topic_settings:
        log.warning(
            "%s has another topic. Its pages are scored by the first one, without its labels.",
            source.name,
        )
        return False
    return True


def _settings_of(readers: Sequence[Reader]) -> tuple[Settings, Access]:
    """Those of the first with a topic, and what a crawl needs of the others to go on in all."""
    accesses = [reader.own_access() for reader in readers]
    each = [
        inherited(reader.settings(), is_own=access is not None)
        for reader, access in zip(readers, accesses, strict=True)
    ]
    joined = {
        name: tuple(dict.fromkeys(value for it in each for value in getattr(it, name)))
        for name in ("seeds", "block_sites", "resolve")
    }
    budgets, known = [], set[datetime]()
    for reader, own_settings in zip(readers, each, strict=True):
        starts = {run.started_at for run in reader.runs()}
        if starts.isdisjoint(known):  # else it has been counted, as a whole or in part
            budgets.append(own_settings.max_pages)
        known |= starts
    first = next((it for it in each if it.has_topic), each[0])
    settings = dataclasses.replace(
        first,
        **joined,  # type: ignore[arg-type]
        max_pages=max(sum(budgets), *(it.max_pages for it in each)),
        max_page_bytes=max(it.max_page_bytes for it in each),
        proxy=next(filter(None, (it.proxy for it in (first, *each))), None),
    )
    own = [access for access in accesses if access is not None]
    if len(own) < len(accesses):  # another's word on its URLs' addresses opens nothing
        return inherited(settings, is_own=False), Access(ceiling=0)
    opened, ceiling = (
        reduce(or_, (getattr(it, key) for it in own)) for key in ("opened", "ceiling")
    )
    return settings, Access(opened=opened, ceiling=ceiling)
