"""Asking again for a snapshot's pages."""

import logging
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hubwalk.analysis.change import urgencies
from hubwalk.blocking import run_to_end
from hubwalk.config.settings import SETTINGS_OF_RECRAWL, Settings
from hubwalk.core.errors import InputError, UsageError
from hubwalk.core.paths import AnyPath, user_path
from hubwalk.core.records import Progress
from hubwalk.crawler.engine import run_crawl
from hubwalk.crawler.rounds import Round
from hubwalk.crawler.steering import BreadthFirst
from hubwalk.planning import carried_over
from hubwalk.scoring import score_pages
from hubwalk.snapshot import Snapshot
from hubwalk.store import schedule
from hubwalk.store.editor import editing
from hubwalk.store.reader import Reader
from hubwalk.store.selection import Selection
from hubwalk.store.texts import UNSCORED
from hubwalk.trust import access_of, check_proxy

_BUDGETS = ("max_pages", "max_bytes", "max_time")
log = logging.getLogger("hubwalk")


def recrawl(
    folder: AnyPath,
    *,
    sites: str | Iterable[str] = (),
    relevant_only: bool = False,
    on_progress: Callable[[Progress], None] | None = None,
    **settings: Any,
) -> Snapshot:
    """Ask again for the pages that were requested, and store what is new beside what was there.

    The budgets are this recrawl's own, and go to the pages most likely to have changed. Other
    settings are the last run's unless given. After a KeyboardInterrupt, the same call goes on.
    """
    return run_to_end(
        arecrawl(
            folder, sites=sites, relevant_only=relevant_only, on_progress=on_progress, **settings
        )
    )


async def arecrawl(
    folder: AnyPath,
    *,
    sites: str | Iterable[str] = (),
    relevant_only: bool = False,
    on_progress: Callable[[Progress], None] | None = None,
    **settings: Any,
) -> Snapshot:
    """`recrawl` on the caller's event loop."""
    path = user_path(folder)
    if unknown := settings.keys() - set(SETTINGS_OF_RECRAWL):
        known = ", ".join(SETTINGS_OF_RECRAWL)
        raise UsageError(f"{min(unknown)!r} is not a setting of a recrawl. Choose from {known}.")
    reader = Reader(path, None, Selection.typed(sites, None, relevant=relevant_only))
    typed = Settings().updated(settings)
    earlier, _ = carried_over(reader)
    chosen = earlier.updated({name: it for name, it in settings.items() if name not in _BUDGETS})
    check_proxy(chosen)
    access = access_of(chosen, typed, [], reader.own_access())
    max_pages = typed.max_pages if settings.get("max_pages") is not None else None
    plan = _round(reader, typed, max_pages, access.opened)
    await run_crawl(path, chosen, access, {}, BreadthFirst(), on_progress, plan=plan)
    _score(path)
    return Snapshot(path)


def _round(reader: Reader, typed: Settings, max_pages: int | None, zones: int) -> Round:
    has_budget, now = bool(max_pages or typed.max_bytes or typed.max_time), time.time()
    found = schedule.candidates(reader, with_sizes=has_budget)
    if not len(found.url_ids):
        which = "that is so chosen" if reader.selection else "yet"
        raise UsageError(f"{reader.folder} has no page {which}, so there is nothing to ask again.")
    urgency = np.zeros(len(found.url_ids))
    if has_budget:
        idle_s = (now - found.last_asked).clip(1e-3)
        seen = schedule.observed(reader, found.url_ids)
        urgency = urgencies(*seen, idle_s, found.hosts, found.link_share) * ~found.is_listing
    order = np.argsort(-urgency, kind="stable")
    if (last := schedule.last_round(reader, now)) and last.is_unfinished:
        is_done = np.isin(found.url_ids[order], schedule.asked_since(reader, last.first_run))
        done = int(np.count_nonzero(is_done & ~found.is_listing[order]))
        order = order[~is_done][: max_pages and max(0, max_pages - done)]
        max_pages = max_pages and max(1, max_pages - done)
        log.warning("The last recrawl was cut off, and goes on. Pages done: %s.", f"{done:,}")
    order = order[:max_pages]
    order = order[np.argsort(_turns(found.hosts[order]), kind="stable")]
    pages = int(np.count_nonzero(~found.is_listing[order]))
    budgets = max_pages, typed.max_bytes, typed.max_time
    return Round(found.url_ids[order], urgency[order], pages, *budgets, zones)


def _turns(hosts: NDArray[np.int64]) -> NDArray[np.intp]:
    """Each one's place among those of its host. In that order, all hosts have work at once."""
    order = np.argsort(hosts, kind="stable")
    turns = np.empty_like(order)
    turns[order] = np.arange(len(hosts)) - hosts[order].searchsorted(hosts[order])
    return turns


def _score(path: Path) -> None:
    with editing(path) as editor:
        last = schedule.last_round(editor, time.time())
        assert last
        score_pages(editor, f"(run_id >= {last.first_run} OR {UNSCORED})")
        editor.commit()
    if (snapshot := Snapshot(path)).settings.has_topic:  # for labels that came meanwhile
        with suppress(InputError):  # which `score_pages` has reported
            snapshot.labelling().rescore()
