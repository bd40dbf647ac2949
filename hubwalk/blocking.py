"""Running a coroutine from ordinary code, whether or not an event loop is running there."""

import asyncio
import sys
import threading
from collections.abc import Coroutine
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any, TypeVar

Result = TypeVar("Result")


def run_to_end(work: Coroutine[Any, Any, Result]) -> Result:
    """The loop gets a thread of its own, so a notebook's loop is not in the way, and a
    KeyboardInterrupt lands here and not in the middle of the work. It cancels the work, waits
    for it to tidy up, and is raised again.
    """
    loop = _new_loop()
    task = loop.create_task(work)
    result: Future[Result] = Future()

    async def finish() -> Result:
        return await task

    def run() -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: loop) as runner:
                value = runner.run(finish())
        except BaseException as error:
            result.set_exception(error)
        else:
            result.set_result(value)

    threading.Thread(target=run, name="hubwalk", daemon=True).start()
    try:
        while not wait([result], timeout=0.2).done:  # Windows cannot interrupt an endless wait
            pass
    except KeyboardInterrupt:
        with suppress(RuntimeError):  # the loop has just closed
            loop.call_soon_threadsafe(task.cancel)
        if isinstance(failure := result.exception(), Exception):  # it could not tidy up
            raise failure from None
        raise
    return result.result()


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop

    return uvloop.new_event_loop()
