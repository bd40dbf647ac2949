"""The parts of a crawl, put together from what its snapshot holds. A new snapshot holds nothing."""

import math
import time
from dataclasses import dataclass

import numpy as np

from hubwalk.config.settings import Settings
from hubwalk.core.records import Outcome, State
from hubwalk.crawler import robots
from hubwalk.crawler.budget import Budget
from hubwalk.crawler.desk import Desk
from hubwalk.crawler.frontier import Frontier
from hubwalk.crawler.ledger import KnownUrls, Ledger
from hubwalk.crawler.politeness import Politeness
from hubwalk.crawler.recorder import Recorder, Tally
from hubwalk.crawler.scope import SCOPE_STATES, Scope, scope_of
from hubwalk.crawler.steering import Steering
from hubwalk.store.history import History, PastRun
from hubwalk.store.writer import Writer


@dataclass(frozen=True)
class Parts:
    settings: Settings
    writer: Writer
    history: History
    desk: Desk
    steering: Steering
    frontier: Frontier
    budget: Budget
    ledger: Ledger
    politeness: Politeness
    tally: Tally
    recorder: Recorder


async def assemble(
    settings: Settings, writer: Writer, desk: Desk, steering: Steering, frontier: Frontier
) -> Parts:
    history = History(writer)
    budget = Budget(settings, time.monotonic())
    last_run = await history.last_run()
    # All that is queued starts on the shelf. So does what deserves a second look; the ledger
    # judges each URL again as it comes back.
    changed_scope = last_run and scope_of(last_run.settings) != scope_of(settings)
    await history.shelve(
        [State.QUEUED, State.UNREACHABLE, *(SCOPE_STATES if changed_scope else ())]
    )
    if last_run and _topic_of(last_run.settings) != _topic_of(settings):
        await history.forget_scores()

    known = await _known_urls(history)
    ledger = Ledger(known, Scope(settings), budget, frontier)
    ledger.reopened = await history.reopened()
    for host_id, pages in await history.requests_by_host():
        budget.count(known.hosts[host_id], pages)

    politeness = Politeness(settings, frontier, _quiet_since(last_run))
    for file in await history.robots_since(time.time() - robots.FRESH_S, robots.MAX_FILES):
        politeness.remember(file)
    for host, until in await history.pauses_after(time.time()):
        politeness.stay_away(host, until - time.time())

    next_capture, budget.bytes = await history.capture_totals()
    outcomes = {Outcome(name): count for name, count in await history.outcome_counts()}
    tally = Tally(
        next_capture,
        pages=sum(outcomes.values()),
        ok=outcomes.get(Outcome.OK, 0),
        without_error=sum(count for outcome, count in outcomes.items() if not outcome.is_error),
        relevant=await history.relevant_captures(),
    )
    recorder = Recorder(writer, ledger, frontier, steering, tally)
    return Parts(
        settings=settings,
        writer=writer,
        history=history,
        desk=desk,
        steering=steering,
        frontier=frontier,
        budget=budget,
        ledger=ledger,
        politeness=politeness,
        tally=tally,
        recorder=recorder,
    )


async def _known_urls(history: History) -> KnownUrls:
    packed = await history.url_column("(depth << 16) | (zones << 8) | state")
    states, zones = packed.astype(np.uint8), (packed >> 8).astype(np.uint8)
    depths = (packed >> 16).astype(np.uint16)
    del packed
    fingerprints = await history.url_column("fingerprint")
    return KnownUrls(fingerprints, states, depths, zones, await history.host_names())


def _topic_of(settings: Settings) -> tuple[object, ...]:
    return settings.examples, settings.counter_examples, settings.model


def _quiet_since(last_run: PastRun | None) -> float:
    if last_run is None:
        return -math.inf
    ago_s = 0.0 if last_run.ended_at is None else max(0.0, time.time() - last_run.ended_at)
    return time.monotonic() - ago_s
