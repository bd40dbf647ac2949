"""A sitting of labels: what was passed over, what can be undone, and when to score again."""

import logging
import threading
from collections.abc import Callable
from typing import NamedTuple

from hubwalk.core.errors import HubwalkError
from hubwalk.labelling import Labelling, Question
from hubwalk.snapshot import Snapshot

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
        self._kept: tuple[int, Labelling] | None = None
        self._passed: set[str] = set()
        self._steps: list[_Step] = []
        self._timer: threading.Timer | None = None
        self.owes_scores = False

    @property
    def labelling(self) -> Labelling:
        """A new run may bring another topic."""
        with self._lock:
            run = len(self._snapshot.runs)
            if not self._kept or self._kept[0] != run:
                self._kept = run, self._snapshot.labelling()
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
        self.settle()
        with self._lock:
            self._passed.clear()
            self.labelling.sample(SAMPLE_SIZE)

    def _label(self, url: str, verdict: bool | None) -> None:
        if self.labelling.add({url: verdict}):
            if self._timer:
                self._timer.cancel()
            progress = self._snapshot.runs[-1].progress
            pause_s = _PAUSE_S + _PAUSE_PER_PAGE_S * (progress.pages if progress else 0)
            self.owes_scores, self._timer = True, threading.Timer(pause_s, self.settle)
            self._timer.daemon = True
            self._timer.start()

    def settle(self) -> None:
        """Score the stored pages under the labels, unless a running crawl does."""
        with self._scoring:
            if self.owes_scores and (timer := self._timer):
                timer.cancel()
                try:
                    self._snapshot.labelling().rescore()
                except HubwalkError as error:
                    log.warning("The labels are saved, but the scores are not. %s", error)
                self.owes_scores = timer is not self._timer
