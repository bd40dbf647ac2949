"""Work on many documents from ordinary code, in worker processes that a document cannot stall."""

import asyncio
import sys
import threading
from collections import deque
from collections.abc import Callable, Coroutine, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from typing import Any, TypeVar

from hubwalk.core.threads import core_count
from hubwalk.crawler.workers import BATCH_BYTES, BATCH_ITEMS, WorkerLost, Workers

Item = TypeVar("Item")
Result = TypeVar("Result")
_MOST_WORKERS = 8
_Submit = Callable[[Coroutine[Any, Any, Any]], Future[Any]]


def in_workers(
    work: Callable[[list[Item]], list[Result]],
    items: Iterable[Item],
    size_of: Callable[[Item], int],
) -> Iterator[tuple[Item, Result | WorkerLost]]:
    """In the order of the items, a few batches ahead of the caller."""
    count = min(core_count(), _MOST_WORKERS)
    workers, turns = Workers(), asyncio.Semaphore(count)

    async def do(batch: list[Item]) -> list[tuple[Item, Result | WorkerLost]]:
        async with turns:
            return list(zip(batch, await workers.each(work, batch, size_of), strict=True))

    with _background_loop(workers) as submit:
        under_way: deque[Future[Any]] = deque()
        for batch in _batches(items, size_of):
            under_way.append(submit(do(batch)))
            if len(under_way) > 2 * count:
                yield from under_way.popleft().result()
        while under_way:
            yield from under_way.popleft().result()


def _batches(items: Iterable[Item], size_of: Callable[[Item], int]) -> Iterator[list[Item]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        if (size := size + size_of(item)) >= BATCH_BYTES or len(batch) == BATCH_ITEMS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@contextmanager
def _background_loop(workers: Workers) -> Iterator[_Submit]:
    loop = asyncio.new_event_loop()

    def run() -> None:
        with closing(loop):
            loop.run_forever()

    thread = threading.Thread(target=run, name="hubwalk", daemon=True)
    thread.start()

    async def finish() -> None:
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        try:
            await asyncio.gather(*tasks, return_exceptions=True)
            await workers.close()
        finally:
            loop.stop()

    try:
        yield lambda work: asyncio.run_coroutine_threadsafe(work, loop)
    finally:
        # When Python ends with an iterator unfinished, the thread runs no more. The workers then
        # end with their pipes.
        if not sys.is_finalizing():
            asyncio.run_coroutine_threadsafe(finish(), loop)
            if threading.current_thread() is not thread:  # garbage is collected on any thread
                thread.join()
