"""Results that take a while, kept until their source changes."""

import math
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

from hubwalk.core.progress import OnWork

Value = TypeVar("Value")

# How long a view waits. Work that other work asks for has none set, and waits for the newest.
PATIENCE_S: ContextVar[float | None] = ContextVar("patience_s", default=None)
_KEPT_OF_A_KIND = 4
# Beside a crawl a result is renewed no sooner than this, so the crawl keeps most of the machine.
_LEAST_AGE_S, _AGE_BY_COST = 1.5, 10
_WAIT_FOR_NEWER_S = 0.6


class Edition(NamedTuple):
    """Of the source."""

    run: int
    is_running: bool
    files: Hashable


class NotYet(Exception):
    """`share` is how much of the work is done, if that is known."""

    def __init__(self, doing: str, share: float | None) -> None:
        self.doing, self.share = doing, share


def in_thread(work: Callable[[], Value]) -> Future[Value]:
    """Unlike a pool's, this thread does not keep the process from ending."""
    future: Future[Value] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


class _Job:
    def __init__(self, make: Callable[[OnWork], Any], edition: Edition, older: "_Job | None"):
        self.edition, self.older = edition, older
        self.share: float | None = None
        self.renew_at = math.inf
        self.future = in_thread(lambda: self._run(make))

    def _run(self, make: Callable[[OnWork], Any]) -> Any:
        started = time.monotonic()
        try:
            return make(lambda done, total: setattr(self, "share", done / total))
        finally:
            now, self.older = time.monotonic(), None
            self.renew_at = now + max(_LEAST_AGE_S, _AGE_BY_COST * (now - started))


class Memo:
    def __init__(self, edition: Callable[[], Edition]) -> None:
        self._edition = edition
        self._kinds: dict[str, dict[Hashable, _Job]] = {}
        self._lock = threading.Lock()

    def get(
        self, doing: str, key: Hashable, make: Callable[[OnWork], Value], as_last_seen: bool = False
    ) -> Value:
        """`doing` says what kind of work it is.

        Beside a crawl the result may lag a little, and `as_last_seen` is not renewed at all.
        """
        job, patience_s = self._job(doing, key, make, as_last_seen), PATIENCE_S.get()
        if patience_s is not None:
            if (older := job.older) and not wait([job.future], _WAIT_FOR_NEWER_S).done:
                job = older
            if not wait([job.future], min(patience_s, threading.TIMEOUT_MAX)).done:
                raise NotYet(doing, job.share)
        if job.future.exception():  # the next call tries again
            with self._lock:
                if self._kinds[doing].get(key) is job:
                    del self._kinds[doing][key]
        value: Value = job.future.result()
        return value

    def _job(self, doing: str, key: Hashable, make: Callable[[OnWork], Any], stays: bool) -> _Job:
        edition = self._edition()
        with self._lock:
            jobs = self._kinds.setdefault(doing, {})
            job = jobs.pop(key, None)
            if job is None or job.edition != edition:
                is_same_crawl = job and edition.is_running and job.edition[:2] == edition[:2]
                if not (job and is_same_crawl):
                    job = _Job(make, edition, None)
                elif time.monotonic() >= job.renew_at and not stays:
                    job = _Job(make, edition, None if job.future.exception() else job)
            jobs[key] = job
            for unused in list(jobs)[:-_KEPT_OF_A_KIND]:
                del jobs[unused]
            return job
