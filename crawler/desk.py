"""Gathers the responses that arrive together, and has their page work done as one batch."""

import asyncio
from functools import partial

from hubwalk.core.records import Exchange, Outcome
from hubwalk.crawler.compression import GZIP_MAGIC
from hubwalk.crawler.pagework import Featurise, Reading, archive, work_on
from hubwalk.crawler.workers import BATCH_BYTES, BATCH_ITEMS, WorkerLost, Workers

_Job = tuple[Exchange, asyncio.Future[Reading]]


class Desk:
    def __init__(self, workers: int, max_bytes: int, featurise: Featurise | None) -> None:
        self._max_bytes = max_bytes
        self._featurise = featurise
        self._is_inline = not workers
        self._workers = Workers()
        self._spare_worker = asyncio.Lock()
        self._jobs: asyncio.Queue[_Job] = asyncio.Queue()
        self._clerk_count = max(1, workers)
        self._clerks = [asyncio.create_task(self._serve()) for _ in range(self._clerk_count)]

    async def read(self, exchange: Exchange) -> Reading:
        result: asyncio.Future[Reading] = asyncio.get_running_loop().create_future()
        self._jobs.put_nowait((exchange, result))
        reading = await result
        if self._is_inline and reading.outcome is Outcome.PARSE_ERROR:
            # Only a process can be stopped in the middle of a parse.
            async with self._spare_worker:
                [reading] = await self._work_apart([exchange])
        return reading

    async def close(self) -> None:
        for clerk in self._clerks:
            clerk.cancel()
        await asyncio.gather(*self._clerks, return_exceptions=True)
        await self._workers.close()

    async def _serve(self) -> None:
        while True:
            jobs = [await self._jobs.get()]
            share, size = min(self._jobs.qsize() // self._clerk_count + 1, BATCH_ITEMS), 0
            while len(jobs) < share and (size := size + len(jobs[-1][0].body)) < BATCH_BYTES:
                jobs.append(self._jobs.get_nowait())
            try:
                readings = await self._work([exchange for exchange, _ in jobs])
            except Exception as error:  # a bug of ours, for the engine to raise
                for _, result in jobs:
                    if not result.done():
                        result.set_exception(error)
            else:
                for (_, result), reading in zip(jobs, readings, strict=True):
                    if not result.done():
                        result.set_result(reading)
            await asyncio.sleep(0)

    async def _work(self, exchanges: list[Exchange]) -> list[Reading]:
        if self._is_inline:
            return work_on(exchanges, self._max_bytes, self._featurise, wary=True)
        return await self._work_apart(exchanges)

    async def _work_apart(self, exchanges: list[Exchange]) -> list[Reading]:
        work = partial(work_on, max_bytes=self._max_bytes, featurise=self._featurise)
        size_of = partial(plain_size, max_bytes=self._max_bytes)
        return [
            Reading(Outcome.PARSE_ERROR, str(it), records=archive(exchange))
            if isinstance(it, WorkerLost)
            else it
            for exchange, it in zip(
                exchanges, await self._workers.each(work, exchanges, size_of), strict=True
            )
        ]


def plain_size(exchange: Exchange, max_bytes: int) -> int:
    """A generous guess; a compressed body is not opened for this."""
    is_compressed = exchange.values(b"content-encoding") or exchange.body.startswith(GZIP_MAGIC)
    size = len(exchange.body)
    return max(size, min(50 * size, max_bytes)) if is_compressed else size
