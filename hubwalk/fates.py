"""What became of each page between two times."""

import re
from collections import Counter, defaultdict
from functools import partial
from typing import Literal, NamedTuple

from hubwalk.core.errors import InputError
from hubwalk.core.identity import fingerprint, is_home_page
from hubwalk.core.records import (
    GONE_OUTCOMES,
    GONE_STATUSES,
    MEANINGS,
    SERVER_STATES,
    TELLING_OUTCOMES,
    Outcome,
    State,
)
from hubwalk.core.sites import site_of
from hubwalk.core.urls import host_of
from hubwalk.crawler.copies import SAME_FROM, Copies
from hubwalk.crawler.redirects import MAX_REDIRECTS
from hubwalk.crawler.responses import media_type
from hubwalk.parsing.adverts import Markup
from hubwalk.parsing.changes import Difference, difference, rotating
from hubwalk.parsing.encoding import decode
from hubwalk.store.standings import Side, Standing
from hubwalk.stored import StoredDocuments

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
_AWAY = ("moved", "gone")
_LOGIN = re.compile(r"\b(?:log-?in|sign-?in|sso|auth|consent|captcha)\b", re.IGNORECASE).search
_COMPARED_AT_ONCE = 200
ROTATES = "but for an advert, a clock or a counter"


class PageChange(NamedTuple):
    url: str
    change: Change
    detail: str = ""
    moved_to: str | None = None
    similarity: float | None = None  # of its text, from 0 to 1


def is_gone(page: Standing) -> bool:
    return page.outcome in GONE_OUTCOMES or page.status in GONE_STATUSES


def _none() -> None:
    """For a page whose markup would not change the verdict."""


def _cause(outcome: str, status: int | None) -> str:
    return f"HTTP {status}" if outcome == Outcome.HTTP_ERROR else MEANINGS[outcome].split(":")[0]


def _unanswered(url: str, outcome: str, status: int | None) -> PageChange:
    is_refused = outcome in _REFUSALS or status in _REFUSING_STATUSES
    return PageChange(url, "blocked" if is_refused else "failed", _cause(outcome, status))


class Fates:
    """`changes` has each page that was there at either time, by fingerprint."""

    def __init__(self, before: Side, after: Side) -> None:
        self._before, self._after = before, after
        self._documents = [StoredDocuments(it.reader) for it in (before, after)]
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
        # A second crawl does not ask for what is no longer linked to.
        self._find_moves(news, were_there.keys() - after.pages.keys() - unasked.keys())
        waiting = before.unasked(list(news)) if before.reader.folder != after.reader.folder else {}
        for key, page in news.items():
            if earlier := before.pages.get(key):
                back = "it is back; " * (earlier.last_alive is not None)
                detail = f"{back}before: {_cause(earlier.outcome, earlier.status)}"
            else:
                detail = "linked to before, but not fetched" * (key in waiting)
            self.changes[key] = PageChange(page.url, "new", detail)

    def _way(self, page: Standing) -> tuple[list[str], Standing | None]:
        """The URLs that its redirects lead through, and what is at the last if that is known."""
        urls, end = list[str](), page
        while end.outcome == Outcome.REDIRECT and end.redirect_to and len(urls) < MAX_REDIRECTS:
            urls.append(end.redirect_to)
            if (following := self._after.pages.get(fingerprint(urls[-1]))) is None:
                return urls, None
            end = following
        return urls, end

    def leads_nowhere(self, page: Standing) -> bool:
        """Sites send what they no longer have to their own home page."""
        (urls, end), site = self._way(page), site_of(page.host)
        is_sent_home = any(is_home_page(it) and site_of(host_of(it)) == site for it in urls)
        return bool(end and is_gone(end)) or (is_sent_home and not is_home_page(page.url))

    def _redirected(self, key: int, old: Standing, new: Standing) -> PageChange:
        urls, end = self._way(new)
        url, target = old.url, urls[-1] if urls else new.url
        if _LOGIN(target) and not _LOGIN(url) and new.status not in (301, 308):
            return PageChange(url, "blocked", f"it redirects to {target}")
        if (
            end
            and not is_gone(end)
            and end.outcome not in (*_THERE[:2], Outcome.NOT_HTML, old.outcome)
        ):
            outcome = Outcome.BAD_REDIRECT if end.outcome == Outcome.REDIRECT else end.outcome
            failure = _unanswered(url, outcome, end.status)
            return failure._replace(detail=f"{failure.detail}, at {target}")
        if end and end.outcome == Outcome.OK:
            self._pairs.append((key, old, end))
        if self.leads_nowhere(new):
            return PageChange(url, "gone", f"it redirects to {target}")
        how = f"HTTP {new.status}" if new.status != 200 else "by a refresh"
        return PageChange(url, "moved", how + "; that was not fetched" * (end is None), target)

    def _markups(self, old: Standing, new: Standing) -> tuple[Markup, Markup] | None:
        found = []
        for side, documents, page in zip(
            (self._before, self._after), self._documents, (old, new), strict=True
        ):
            try:
                exchange, body = documents.load(page.url, *side.place(page))
            except InputError:
                return None
            name, content_type = media_type(exchange)
            if name and "html" not in name:
                return None
            found.append(Markup(decode(body, content_type)[1]))
        return found[0], found[1]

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
            return self._redirected(key, old, new)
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
                markups = (
                    partial(self._markups, page, new_page) if fate.change not in _AWAY else _none
                )
                found = difference(old, new, markups) if old and new else None
                if fate.change in _AWAY:
                    similarity = None if not (old and new) else found.similarity if found else 1.0
                    if fate.change == "moved" or (similarity or 0) >= SAME_FROM:
                        how = fate.detail if fate.change == "moved" else "to the home page"
                        self.changes[key] = PageChange(
                            fate.url, "moved", how, new_page.url, similarity
                        )
                elif found:
                    by_host[page.host][key] = found
                elif not (old and new):
                    self.changes[key] = PageChange(
                        fate.url, "changed", "its bytes; no text is kept"
                    )
        for host, differences in by_host.items():
            slots = rotating(differences.values(), self._revisited[host])
            for key, found in differences.items():
                fate = self.changes[key]
                if not (found.is_only_slots and slots.issuperset(found.slots)):
                    what = "title" if found.has_new_title else ""
                    self.changes[key] = PageChange(
                        fate.url, "changed", what, None, found.similarity
                    )
                elif fate.change == "unchanged":
                    self.changes[key] = fate._replace(detail=ROTATES)

    def _find_moves(self, news: dict[int, Standing], unlinked: set[int]) -> None:
        """A page that is gone has moved if a new one has its text. That one is then not new."""
        gone = {
            key: self._before.pages[key]
            for key, it in self.changes.items()
            if it.change == "gone" or key in unlinked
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
                how = "the same text; " + (
                    "no longer linked to" if key in unlinked else "no redirect"
                )
                self.changes[key] = PageChange(old.url, "moved", how, new.url, match.similarity)
