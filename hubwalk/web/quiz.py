"""A sitting of labels: what was passed over, what can be undone, and when to score again."""

import logging
import math
import threading
from collections.abc import Callable
from typing import NamedTuple

from hubwalk.core.errors import HubwalkError
from hubwalk.labelling import Labelling, Question
from hubwalk.snapshot import Snapshot
from hubwalk.web.memo import in_thread

SAMPLE_SIZE = 50
# Scoring reads every page, so it waits for a pause in the labels: a longer one if there are many.
_PAUSE_S, _PAUSE_PER_PAGE_S = 1.5, 0.0002
log = logging.getLogger("hubwalk")


class _Step(NamedTuple):
    said: str
    url: str | None  # of the page that was asked about
    undo: Callable[[], object]


class Quiz:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._lock, self._scoring = threading.RLock(), threading.Lock()
        self._kept: tuple[object, Labelling] | None = None
        self._passed: set[str] = set()
        self._steps: list[_Step] = []
        self._timer: threading.Timer | None = None

    @property
    def labelling(self) -> Labelling:
        """Made anew for another run, and when a crawl has ended or has a fifth more pages."""
        with self._lock:
            snapshot = self._snapshot
            run = snapshot.runs[-1]
            growth = int(math.log(1 + (run.progress.pages if run.progress else 0), 1.2))
            if not self._kept or self._kept[0] != (run.started_at, run.stop_reason, growth):
                self._kept = (run.started_at, run.stop_reason, growth), snapshot.labelling()
            return self._kept[1]

    @property
    def last_step(self) -> str | None:
        return self._steps[-1].said if self._steps else None

    def question(self, *, of_sample: bool) -> Question | None:
        with self._lock:
            if not of_sample:
                return self.labelling.next_question(self._passed)
            waiting = (it for it in self.labelling.drawn() if it.label is None)
            return next((it for it in waiting if it.url not in self._passed), None)

    def answer(self, url: str, verdict: bool | None) -> None:
        """None takes a label back."""
        with self._lock:
            before = self.labelling.question(url)
            self._label(url, verdict)
            said = {True: "On topic", False: "Off topic", None: "No label"}[verdict]
            earlier, name = (before.label, before.title or url) if before else (None, url)
            self._steps.append(_Step(f"{said}: {name}", url, lambda: self._label(url, earlier)))

    def skip(self, url: str) -> None:
        with self._lock:
            self._passed.add(url)
            self._steps.append(_Step(f"Skipped: {url}", url, lambda: self._passed.discard(url)))

    def block(self, typed: str, url: str | None) -> None:
        def undo() -> None:
            self._snapshot.unblock(*({site} & {*self._snapshot.blocked} - before))

        with self._lock:
            before = set(self._snapshot.blocked)
            [site] = self._snapshot.block(typed)
            self._steps.append(_Step(f"Blocked: {site}", url, undo))

    def undo(self) -> str | None:
        """Returns the URL that is to be asked about again."""
        with self._lock:
            if not self._steps:
                return None
            step = self._steps.pop()
            step.undo()
            return step.url

    def draw_sample(self) -> None:
        self._settle()
        with self._lock:
            self._passed.clear()
            self.labelling.sample(SAMPLE_SIZE)

    def _label(self, url: str, verdict: bool | None) -> None:
        if self.labelling.add({url: verdict}):
            self._score_later()

    def _score_later(self) -> None:
        progress = self._snapshot.runs[-1].progress
        pause_s = _PAUSE_S + _PAUSE_PER_PAGE_S * (progress.pages if progress else 0)
        with self._lock:
            self._drop_timer()
            self._timer = threading.Timer(pause_s, in_thread, [self._after_a_pause])
            self._timer.daemon = True
            self._timer.start()

    def _after_a_pause(self) -> None:
        if not self._settle():  # the crawl that should learn them may be killed first
            self._score_later()

    @property
    def owes_scores(self) -> bool:
        return self._timer is not None

    def _settle(self) -> bool:
        """Score the stored pages under the labels. False if that is left to a running crawl."""
        with self._scoring:
            if timer := self._timer:
                try:
                    if not self._snapshot.labelling().rescore():
                        return False
                except HubwalkError as error:
                    log.warning("The labels are saved, but the scores are not. %s", error)
                with self._lock:
                    self._kept = None
                    if timer is self._timer:  # else a label came meanwhile
                        self._drop_timer()
            return True

    def close(self) -> None:
        self._settle()
        self._drop_timer()

    def _drop_timer(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            self._timer = None
