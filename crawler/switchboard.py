"""The driver's view of its shards: their parcels, their shares of the budget, and the end.

No I/O. Each shard is sent an order, answers with a report, and is then sent the next.
"""

import dataclasses
import math
import time
from collections.abc import Sequence

from hubwalk.config.settings import Settings
from hubwalk.core.records import Progress, StopReason
from hubwalk.crawler.letters import Order, Parcel, Report
from hubwalk.crawler.permits import Permits

_MOST_SPARE = 200  # pages that a shard may take beyond those that it has asked for
_BYTES_AT_ONCE = 8_000_000
_SUMMED = "pages ok errors queued pages_per_s in_flight hosts_ready hosts_pausing".split()


@dataclasses.dataclass
class _Line:
    allowance: int
    report: Report | None = None  # None until it has answered, and after it has died
    progress: Progress | None = None
    bytes: int = 0
    unsent: dict[int, Parcel] = dataclasses.field(default_factory=dict)
    unconfirmed: dict[int, Parcel] = dataclasses.field(default_factory=dict)
    receipts: list[int] = dataclasses.field(default_factory=list)


class Switchboard:
    def __init__(
        self, settings: Settings, before: Progress, taken: Sequence[int], downloaded: int
    ) -> None:
        """`before` is the snapshot's without the shards, and `taken` each one's pages in that."""
        self._settings, self._before, self._downloaded = settings, before, downloaded
        self._lines = [_Line(count) for count in taken]
        self._permits = Permits(settings.per_address, len(taken))
        self._started = time.monotonic() - before.elapsed_s
        self.blocked: Sequence[str] = ()
        self.stop: StopReason | None = None

    def order_for(self, shard: int) -> Order:
        line, parcels, size = self._lines[shard], list[Parcel](), 0
        for parcel in line.unsent.values():
            if size > _BYTES_AT_ONCE:
                break
            parcels.append(parcel)
            size += len(parcel.letters)
        line.unconfirmed |= {it.id: line.unsent.pop(it.id) for it in parcels}
        receipts, line.receipts = line.receipts, []
        others = (it.report for it in self._lines if it.report and it is not line)
        allowance = self._allowance(line)
        line.allowance = max(line.allowance, allowance)  # until it has confirmed a lower one
        return Order(
            allowance=allowance,
            is_final=self._taken() >= self._settings.max_pages,
            pages=self._taken(),
            bar=max((it.bar for it in others), default=-math.inf),
            parcels=parcels,
            receipts=receipts,
            places=self._permits.places_for(shard),
            blocked=self.blocked,
            stop=self.stop,
        )

    def _taken(self) -> int:
        return sum(it.report.taken for it in self._lines if it.report)

    def _allowance(self, line: _Line) -> int:
        if (report := line.report) is None:
            return 0
        budget, shards = self._settings.max_pages, len(self._lines)
        left = budget - self._taken()
        # A shard that has not begun would leave the first pages, which teach the most, to others.
        if left <= 0 or not all(it.progress for it in self._lines):
            return report.taken
        spare = min(_MOST_SPARE, left // (10 * shards))
        more = min(report.wants + spare, report.window, -(-left // shards))
        unclaimed = budget - sum(it.allowance for it in self._lines)
        return min(report.taken + more, line.allowance + max(0, unclaimed))

    def note(self, shard: int, report: Report) -> None:
        line = self._lines[shard]
        line.report, line.allowance = report, report.allowance
        line.progress, line.bytes = report.progress, report.bytes
        self._permits.note(shard, report.needs)
        for parcel in report.parcels:
            self._lines[parcel.receiver].unsent[parcel.id] = parcel
        for key in report.receipts:
            if key in line.unconfirmed:
                self._lines[line.unconfirmed.pop(key).sender].receipts.append(key)
        self.look_for_end()

    def look_for_end(self) -> None:
        self.stop = self.stop or self._end()

    def lose(self, shard: int) -> None:
        """What it has not committed is sent again to the one that takes its place."""
        line = self._lines[shard]
        line.report, line.unsent, line.unconfirmed = None, line.unconfirmed | line.unsent, {}

    def replace(self, shard: int) -> None:
        """Call it once the pauses after its last requests are over."""
        self._permits.forget(shard)

    def _end(self) -> StopReason | None:
        settings, reports = self._settings, [it.report for it in self._lines if it.report]
        if settings.max_time is not None and time.monotonic() - self._started >= settings.max_time:
            return StopReason.MAX_TIME
        downloaded = self._downloaded + sum(it.bytes for it in self._lines)
        if settings.max_bytes is not None and downloaded >= settings.max_bytes:
            return StopReason.MAX_BYTES
        if any(it.idle is StopReason.NO_NETWORK for it in reports):
            return StopReason.NO_NETWORK
        if settings.when_dry == "stop" and self._is_dry():
            return StopReason.TOPIC_DRY
        if len(reports) < len(self._lines) or not all(it.idle for it in reports):
            return None
        if self._taken() >= settings.max_pages:  # links under way stay in the outboxes
            return StopReason.MAX_PAGES
        is_done = all(it.idle is StopReason.EXHAUSTED and not it.unconfirmed for it in reports)
        return StopReason.EXHAUSTED if is_done else None

    def _is_dry(self) -> bool:
        working = [it.progress for it in self._lines if it.progress and it.progress.queued]
        return bool(working) and all(it.is_dry for it in working)

    def progress(self, doing: str | None = None) -> Progress:
        before, each = self._before, [it.progress for it in self._lines if it.progress]
        sums = {name: sum(getattr(it, name) for it in each) for name in _SUMMED}
        for name in "pages", "ok", "errors":
            sums[name] += getattr(before, name)
        sums["queued"] += before.queued * (len(each) < len(self._lines))
        found = sum(it.relevant or 0 for it in each)
        silent = [str(at) for at, it in enumerate(self._lines) if it.report is None]
        if not doing and silent:
            doing = f"shard{'s' * (len(silent) > 1)} {', '.join(silent[:5])} to start"
        return dataclasses.replace(
            before,
            **sums,
            relevant=None if before.relevant is None else before.relevant + found,
            waiting_for=doing or max(each, key=lambda it: (it.in_flight, it.queued)).waiting_for,
            elapsed_s=time.monotonic() - self._started,
            is_dry=self._is_dry(),
        )
