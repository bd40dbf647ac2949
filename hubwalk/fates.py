"""What became of each page between two times."""

from collections import Counter, defaultdict
from typing import Literal, NamedTuple

from hubwalk.core.identity import fingerprint, folder_of_index
from hubwalk.core.records import (
    GONE_OUTCOMES,
    GONE_STATUSES,
    MEANINGS,
    SERVER_STATES,
    TELLING_OUTCOMES,
    Outcome,
    State,
)
from hubwalk.crawler.copies import SAME_FROM, Copies
from hubwalk.crawler.redirects import MAX_REDIRECTS
from hubwalk.parsing.changes import Difference, difference, rotating
from hubwalk.store.standings import Side, Standing

Change = Literal[
    "new", "changed", "moved", "gone", "blocked", "failed", "not_revisited", "unchanged"
]

_THERE = (Outcome.OK, Outcome.NOINDEX, Outcome.CONSENT_WALL, Outcome.SCRIPT_SHELL)
_REFUSING_STATUSES = (401, 402, 403, 429, 451)
_REFUSALS = (
    Outcome.CONSENT_WALL,
    *(it.label for it in (State.ROBOTS_DENIED, State.BLOCKED, State.PRIVATE_ADDRESS)),
)
_SERVER_FAILURES = [it.label for it in SERVER_STATES]
_COMPARED_AT_ONCE = 200


class PageChange(NamedTuple):
    url: str
    change: Change
    detail: str = ""
    moved_to: str | None = None
    similarity: float | None = None  # of its text, from 0 to 1


def is_gone(page: Standing) -> bool:
    return page.outcome in GONE_OUTCOMES or page.status in GONE_STATUSES


def _is_home(url: str) -> bool:
    folder = folder_of_index(url) or url
    return folder.count("/") == 3 and folder.endswith("/")


def _cause(outcome: str, status: int | None) -> str:
    return f"HTTP {status}" if outcome == Outcome.HTTP_ERROR else MEANINGS[outcome].split(":")[0]


def _unanswered(url: str, outcome: str, status: int | None) -> PageChange:
    is_refused = outcome in _REFUSALS or status in _REFUSING_STATUSES
    return PageChange(url, "blocked" if is_refused else "failed", _cause(outcome, status))


class Fates:
    """`changes` has each page that was there at either time, by fingerprint."""

    def __init__(self, before: Side, after: Side) -> None:
        self._before, self._after = before, after
        self.changes: dict[int, PageChange] = {}
        self._pairs: list[tuple[int, Standing, Standing]] = []  # whose texts are to be compared
        self._revisited = Counter[str]()  # pages that are still there, by host
        were_there = {key: it for key, it in before.pages.items() if it.outcome in _THERE}
        unasked = after.unasked([key for key in were_there if key not in after.pages])
        for key, old in were_there.items():
            if key in after.pages:
                self.changes[key] = self._fate(key, old, after.pages[key])
            elif unasked.get(key) != State.REMOVED.label:
                self.changes[key] = self._unasked(old.url, unasked.get(key))
        self._compare_texts()
        arrivals = {fingerprint(it.moved_to) for it in self.changes.values() if it.moved_to}
        arrivals |= were_there.keys()
        news = {
            key: it
            for key, it in after.pages.items()
            if it.outcome in _THERE and key not in arrivals
        }
        self._find_moves(news)
        waiting = before.unasked(list(news)) if before.reader.folder != after.reader.folder else {}
        for key, page in news.items():
            if earlier := before.pages.get(key):
                detail = f"before: {_cause(earlier.outcome, earlier.status)}"
            else:
                detail = "linked to before, but not fetched" * (key in waiting)
            self.changes[key] = PageChange(page.url, "new", detail)

    def destination(self, page: Standing) -> tuple[str, Standing | None]:
        """Where its redirects end, and what is there if that was asked for."""
        url, end = page.url, page
        for _ in range(MAX_REDIRECTS):
            if end.outcome != Outcome.REDIRECT or not end.redirect_to:
                break
            url = end.redirect_to
            if (following := self._after.pages.get(fingerprint(url))) is None:
                return url, None
            end = following
        return url, end

    def leads_nowhere(self, page: Standing) -> bool:
        """Sites send what they no longer have to their home page."""
        url, end = self.destination(page)
        return bool(end and is_gone(end)) or (_is_home(url) and not _is_home(page.url))

    def _unasked(self, url: str, reason: str | None) -> PageChange:
        if reason == State.NO_SUCH_HOST.label:
            return PageChange(url, "gone", MEANINGS[reason])
        if reason and reason in (*_REFUSALS, *_SERVER_FAILURES):
            return _unanswered(url, reason, None)
        return PageChange(url, "not_revisited", MEANINGS[reason] if reason else "")

    def _fate(self, key: int, old: Standing, new: Standing) -> PageChange:
        url = old.url
        if new.tried_at == old.tried_at and new.capture_id == old.capture_id:
            return PageChange(url, "not_revisited")
        tells = new.outcome in (*TELLING_OUTCOMES, old.outcome) or is_gone(new)
        if not tells or (new.seen_at, new.digest) == (old.seen_at, old.digest):
            if new.tried_at == old.tried_at:
                return PageChange(url, "not_revisited")
            return _unanswered(url, new.tried_outcome, new.tried_status)
        if is_gone(new):
            return PageChange(url, "gone", _cause(new.outcome, new.status))
        if new.outcome == Outcome.REDIRECT:
            target, end = self.destination(new)
            if end and end.outcome == Outcome.OK:
                self._pairs.append((key, old, end))
            if self.leads_nowhere(new):
                return PageChange(url, "gone", f"it redirects to {target}")
            how = f"HTTP {new.status}" if new.status != 200 else "by a refresh"
            return PageChange(url, "moved", how, target)
        if new.outcome != old.outcome:
            return PageChange(url, "changed", f"now: {_cause(new.outcome, new.status)}")
        self._revisited[old.host] += 1
        if new.digest != old.digest:
            self._pairs.append((key, old, new))
        if new.tried_at > new.seen_at:
            return _unanswered(url, new.tried_outcome, new.tried_status)
        return PageChange(url, "unchanged")

    def _compare_texts(self) -> None:
        by_host: defaultdict[str, dict[int, Difference]] = defaultdict(dict)
        for start in range(0, len(self._pairs), _COMPARED_AT_ONCE):
            keys, olds, news = zip(*self._pairs[start : start + _COMPARED_AT_ONCE], strict=True)
            for key, page, new_page, old, new in zip(
                keys,
                olds,
                news,
                self._before.versions(olds),
                self._after.versions(news),
                strict=True,
            ):
                fate = self.changes[key]
                found = difference(old, new) if old and new else None
                if fate.change in ("moved", "gone"):
                    similarity = None if old is None else found.similarity if found else 1.0
                    if fate.change == "moved" or (similarity or 0) >= SAME_FROM:
                        how = fate.detail if fate.change == "moved" else "to the home page"
                        self.changes[key] = PageChange(
                            fate.url, "moved", how, new_page.url, similarity
                        )
                elif found:
                    by_host[page.host][key] = found
                elif old is None:
                    self.changes[key] = PageChange(
                        fate.url, "changed", "its bytes; no text is kept"
                    )
        for host, differences in by_host.items():
            slots = rotating(differences.values(), self._revisited[host])
            for key, found in differences.items():
                fate = self.changes[key]
                if not (found.is_only_slots and found.slots <= slots):
                    what = "title" if found.has_new_title else ""
                    self.changes[key] = PageChange(
                        fate.url, "changed", what, None, found.similarity
                    )
                elif fate.change == "unchanged":
                    self.changes[key] = fate._replace(detail="but for a part that rotates")

    def _find_moves(self, news: dict[int, Standing]) -> None:
        """A page that is gone has moved if a new one has its text. That one is then not new."""
        gone = {
            key: self._before.pages[key] for key, it in self.changes.items() if it.change == "gone"
        }
        if not (gone and news):
            return
        copies, keys = Copies(), {it.capture_id: key for key, it in news.items()}
        copies.restore(
            [(key, None, it) for key, it in self._after.sketches(list(news.values())).items()]
        )
        sketches = self._before.sketches(list(gone.values()))
        for key, old in gone.items():
            match = old.capture_id in sketches and copies.find(-2, None, sketches[old.capture_id])
            if match and (new := news.pop(keys[match.capture_id], None)):
                how = "the same text, without a redirect"
                self.changes[key] = PageChange(old.url, "moved", how, new.url, match.similarity)
