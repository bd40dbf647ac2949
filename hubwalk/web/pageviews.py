"""The views that find a page and show it."""

from functools import partial
from itertools import groupby
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from hubwalk.core.errors import InputError, UsageError
from hubwalk.core.records import Outcome
from hubwalk.core.times import span_of
from hubwalk.crawler.redirects import MAX_REDIRECTS
from hubwalk.web.asking import Archived, Asked, Download, Reply
from hubwalk.web.memo import in_thread
from hubwalk.web.rendering import MOST_LISTED, instant, link

_HITS, _MOST_HITS, _PER_SITE = 20, 500, 3
_LINKS = 15


def search(asked: Asked) -> Reply:
    words, top = asked.query.get("q", "").strip(), asked.number("top", _HITS, _MOST_HITS) or _HITS
    is_grouped, relevant_only = not asked.query.get("flat"), bool(asked.query.get("relevant_only"))
    found = {"words": words, "top": top, "most": _MOST_HITS, "hits": None, "problem": None}
    if asked.space.snapshot and words:
        try:
            hits, trend = asked.space.search(words, top, _PER_SITE * is_grouped, relevant_only)
        except UsageError as error:
            found["problem"] = str(error)
        else:
            by_site = groupby(hits, lambda hit: hit.site if is_grouped else None)
            found |= {"hits": hits, "trend": trend, "groups": [(k, list(it)) for k, it in by_site]}
    return asked.show("search.html", **found)


def page(asked: Asked) -> Reply:
    space, url, when = asked.space, asked.text("url"), _date(asked)
    telling = in_thread(partial(space.why, url))  # both read every link, and may do so at once
    shown, way = space.shown(url, when), list[str]()
    while asked.query.get("follow") and shown and shown.redirect_to and len(way) < MAX_REDIRECTS:
        way.append(shown.url)
        url = shown.redirect_to
        shown = space.shown(url, when)
    story, quiz = space.why(url) if way else telling.result(), space.quiz
    can_label = quiz and story.outcome == Outcome.OK and asked.space.has_topic
    return asked.show(
        "page.html",
        story=story,
        shown=shown,
        way=way,
        when=when,
        question=quiz.labelling.question(story.url) if quiz and can_label else None,
        is_archived=asked.query.get("view") == "archived",
        listed=asked.number("links", _LINKS, MOST_LISTED),
        blocked=space.snapshot.blocked,
    )


def archived(asked: Asked) -> Reply:
    try:
        if not (shown := asked.space.shown(url := asked.text("url"), _date(asked))):
            raise InputError(f"{url} is not in the archive.")
        onward = {"at": instant(shown.fetched_at), "view": "archived", "follow": 1}
        html = asked.space.snapshot.replay(shown, lambda to: link("/page", url=to, **onward))
        notice = "This is neither HTML nor plain text. Download the original to open it."
    except InputError as error:
        html, notice = None, str(error)
    return Archived(html or asked.show("notice.html", notice=notice))


def original(asked: Asked) -> Reply:
    url = asked.text("url")
    body = asked.space.snapshot.body(url, _date(asked))
    # Whatever else a page is named, a double click on the file must not run it.
    suffix = ".pdf" if body.startswith(b"%PDF-") else ".txt"
    stem = "".join(
        it for it in PurePosixPath(urlsplit(url).path).stem if it.isalnum() or it in "-_"
    )
    return Download(f"{stem[:60] or 'page'}{suffix}", lambda path: path.write_bytes(body))


def _date(asked: Asked) -> str | None:
    if when := asked.query.get("at", "").strip():
        span_of(when)
    return when or None
