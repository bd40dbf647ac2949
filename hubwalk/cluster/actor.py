"""One shard on a node: the ordinary engine, and its files."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from hubwalk.cluster.depot import Depot
from hubwalk.config.settings import Settings
from hubwalk.core.addresses import Access
from hubwalk.core.errors import CrawlError
from hubwalk.core.records import StopReason
from hubwalk.core.threads import tune_for_crawl
from hubwalk.crawler.engine import run_crawl
from hubwalk.crawler.letters import Lesson, Order, Report
from hubwalk.crawler.member import Member
from hubwalk.crawler.parts import Share
from hubwalk.crawler.steering import Steering


class Brief(NamedTuple):
    """The same for all shards."""

    settings: Settings
    access: Access
    steering: Steering  # which has seen nothing yet
    lessons: Sequence[Lesson]


class ShardActor(Depot):
    def __init__(self, root: Path | None, name: str) -> None:
        super().__init__(root, name)
        self._running: tuple[Member, asyncio.Task[StopReason]] | None = None

    async def start(self, brief: bytes, share: Share) -> None:
        """Returns when it takes orders."""
        from ray.cloudpickle import loads

        settings, access, steering, lessons = Brief._make(loads(brief))
        tune_for_crawl()
        threadpool_limits(1, "blas")
        self.settle()
        member = Member(share, lessons)
        crawl = asyncio.create_task(
            run_crawl(self.folder, settings, access, {}, steering, member=member)
        )
        self._running = member, crawl
        await self._unless_it_fails(asyncio.create_task(member.is_ready.wait()))

    async def exchange(self, order: Order) -> Report:
        """After an order to stop, the shard is whole on disk."""
        assert self._running
        member, crawl = self._running
        await self._unless_it_fails(reporting := asyncio.create_task(member.exchange(order)))
        if order.stop:
            await crawl
            return member.report()
        return reporting.result()

    async def _unless_it_fails(self, work: asyncio.Task[object]) -> None:
        assert self._running
        crawl = self._running[1]
        await asyncio.wait([work, crawl], return_when=asyncio.FIRST_COMPLETED)
        if not work.done():
            work.cancel()
            if not self._running[0].stop:
                raise CrawlError(f"The shard in {self.folder} has stopped: {crawl.result()}.")
