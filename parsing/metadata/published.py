"""The day on which a page was first published."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from hubwalk.parsing.excerpts import attribute, excerpt, text_before
from hubwalk.parsing.metadata.byline import Byline, role_of
from hubwalk.parsing.metadata.dates import date_in, declared_date, iso_date
from hubwalk.parsing.metadata.declarations import Declarations
from hubwalk.parsing.metadata.jsonld import Schema

_PUBLISHED = (
    "citation_publication_date citation_date citation_online_date prism.publicationdate "
    "article:published_time og:article:published_time og:published_time"
).split()
_ALSO_PUBLISHED = (
    "dc.issued dc.date.issued datepublished parsely-pub-date pubdate pub_date publishdate "
    "publish_date publish-date publish_time published published_at published_time published-date "
    "publication_date article:published article.published og:publish_date og:pubdate "
    "article_date_original cxenseparse:publishtime cxenseparse:recs:publishtime sailthru.date "
    "dc.created dc.date.created datecreated"
).split()
_VAGUE = ("dc.date", "date")  # some templates give the last change here
_IN_URL = re.compile(r"[/_-]((?:19|20)\d\d)([/-]?)(\d\d)\2(\d\d)(?![\da-zA-Z])")
_HOME = re.compile(r"https?://[^/]*+/?")
_CHANGED = re.compile(
    r"updat|modif|edited|reviewed|aktualis|geändert|änderung|mise? à jour|actualiza|atualiza"
    r"|aggiorna|bijgewerkt|обновл|更新|revised|revision|last change|changed(?::| on)"
    r"|überarbeitet|gewijzigd|\bstand(?= ?:| vom| \d)",
    re.IGNORECASE,
)
_PUBLISHING = re.compile(
    r"publi|posted|veröffentlicht|erstellt|erschienen|pubblicat|опубликов|发布|公開", re.IGNORECASE
)
_OTHER_DATE = re.compile(r"event|deliver|ship|expir|deadline|start|current|today|join|©|copyright")
_LONGEST_DATELINE = 120
_LONGEST_LABEL_END = 12
_MOST_WORDS = 15
_EARLIEST_SHOWN = "1990"  # an earlier date is what the page is about


def find_published(
    declared: Declarations,
    schema: Schema,
    byline: Byline,
    url: str | None,
    text: str,
    *,
    month_first: bool,
) -> str | None:
    """Declared dates, then the one shown by the headline, then the URL's. Never a last change."""
    dates = (
        declared_date(it, month_first=month_first) for it in _declared(declared, schema, byline)
    )
    address = url or declared.first("og:url") or ""
    # The dates on a home page are those of its news.
    shown = () if _HOME.fullmatch(address) else _shown(byline, text, month_first)
    return (
        next(filter(None, dates), None)
        or next((day for day in shown if day and day >= _EARLIEST_SHOWN), None)
        or _date_in_url(address)
    )


def _declared(declared: Declarations, schema: Schema, byline: Byline) -> Iterator[str]:
    yield from declared.each(*_PUBLISHED)
    yield from (values[0] for values in schema.values("datePublished"))
    yield from declared.each(*_ALSO_PUBLISHED)
    yield from (values[0] for values in schema.values("dateCreated"))
    yield from (values[0] for values in schema.values("uploadDate"))
    items = byline.items("[itemprop~=datePublished i], time[pubdate], .published, .dt-published")
    values = [_machine_date(node) or excerpt(node, _LONGEST_DATELINE) for node in items]
    if len(set(values)) <= 2:  # with more, the page lists other pages
        yield from (value for value in values if not _CHANGED.search(value))
    yield from declared.each(*_VAGUE)


def _machine_date(node: LexborNode) -> str:
    names = ("datetime", "content", "title") if node.tag == "abbr" else ("datetime", "content")
    return next(filter(None, (attribute(node, name)[:100] for name in names)), "")


def _shown(byline: Byline, text: str, month_first: bool) -> Iterator[str | None]:
    for node in byline.date_nodes():
        role, words = role_of(node), excerpt(node, _LONGEST_DATELINE)
        if _OTHER_DATE.search(role) or (_CHANGED.search(role) and "publish" not in role):
            continue
        label = excerpt(node.parent, 40) if node.parent else ""
        if _is_of_change(label) or _is_of_change(words) or _announces_change(text_before(node, 40)):
            continue
        yield declared_date(_machine_date(node), month_first=month_first)
        yield _in_dateline(words, month_first)
    for above, line in zip(["", *byline.lines], byline.lines, strict=False):
        is_sentence = line.endswith(".") and not _PUBLISHING.search(line)
        if not is_sentence and not _announces_change(above):
            yield _in_dateline(line, month_first)
    for line in text[:500].split("\n")[:3] + text[-500:].split("\n")[-3:]:
        if len(line) <= _LONGEST_DATELINE and _PUBLISHING.match(line):
            yield _in_dateline(line, month_first)


def _is_of_change(label: str) -> bool:
    change = _CHANGED.search(label)
    return change is not None and not any(map(str.isdigit, label[: change.start()]))


def _announces_change(before: str) -> bool:
    """Whether a text ends with a label, such as "Updated on", that still waits for its date."""
    *earlier, end = _CHANGED.split(before)
    is_open = len(end) <= _LONGEST_LABEL_END and not any(map(str.isdigit, end))
    return bool(earlier) and is_open and not _PUBLISHING.search(end)


def _in_dateline(line: str, month_first: bool) -> str | None:
    if change := _CHANGED.search(line):
        publishing = _PUBLISHING.search(line, change.end())
        line = line[publishing.start() :] if publishing else line[: change.start()]
    if line.count(" ") > _MOST_WORDS or _OTHER_DATE.search(line.lower()):
        return None
    return date_in(line, month_first=month_first)


def _date_in_url(url: str) -> str | None:
    found = _IN_URL.search(url.partition("?")[0])
    return iso_date(int(found[1]), int(found[3]), int(found[4])) if found else None
