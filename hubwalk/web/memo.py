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

    basis: object  # once this has changed, nothing older may be shown
    is_running: bool
    files: Hashable


class NotYet(Exception):
    """`share` is how much of the work is done, if that is known."""

    def __init__(self, doing: str, share: float | None) -> None:
        self.doing, self.share = doing, share


def in_thread(work: Callable[[], Value], *, daemon: bool = False) -> Future[Value]:
    """Python aborts if it ends while a daemon is in native code, so that is only for the server."""
    future = _under_way()
    threading.Thread(target=_settle, args=(future, work), daemon=daemon).start()
    return future


def _under_way() -> Future[Any]:
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()
    return future


def _settle(future: Future[Value], work: Callable[[], Value]) -> None:
    try:
        future.set_result(work())
    except BaseException as error:
        future.set_exception(error)


class _Job:
    def __init__(self, edition: Edition, older: "_Job | None") -> None:
        self.edition, self.older, self.future = edition, older, _under_way()
        self.share: float | None = None
        self.renew_at = math.inf

    def run(self, make: Callable[[OnWork], Any]) -> None:
        started = time.monotonic()
        _settle(self.future, lambda: make(lambda done, total: setattr(self, "share", done / total)))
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

        Beside a crawl the result may lag a little. `as_last_seen` is for the parts of a view that
        is already on screen.
        """
        (job, is_new), patience_s = self._job(doing, key, as_last_seen), PATIENCE_S.get()
        if is_new:
            job.run(make) if patience_s is None else in_thread(lambda: job.run(make))
        older = job.older if patience_s is not None else None
        shown = older if older and not wait([job.future], _WAIT_FOR_NEWER_S).done else job
        if not wait([shown.future], patience_s and min(patience_s, threading.TIMEOUT_MAX)).done:
            raise NotYet(doing, shown.share)
        if shown.future.exception():  # the next call tries again
            with self._lock:
                if (jobs := self._kinds.get(doing, {})).get(key) is shown:
                    del jobs[key]
        value: Value = shown.future.result()
        return value

    def clear(self) -> None:
        with self._lock:
            self._kinds.clear()

    def _job(self, doing: str, key: Hashable, stays: bool) -> tuple[_Job, bool]:
        """And whether it is new."""
        edition = self._edition()
        with self._lock:
            jobs = self._kinds.setdefault(doing, {})
            job = found = jobs.pop(key, None)
            if job is None or job.edition[:2] != edition[:2]:
                job = _Job(edition, None)
            elif job.edition == edition or stays:
                pass
            elif not edition.is_running:
                job = _Job(edition, None)
            elif time.monotonic() >= job.renew_at:
                job = _Job(edition, None if job.future.exception() else job)
            jobs[key] = job
            for unused in list(jobs)[:-_KEPT_OF_A_KIND]:
                del jobs[unused]
            return job, job is not found
