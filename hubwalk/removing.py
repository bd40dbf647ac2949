"""Taking sites and pages out of a snapshot for good."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

from hubwalk.core.errors import InputError, UsageError
from hubwalk.core.identity import fingerprint
from hubwalk.core.paths import AnyPath, user_path
from hubwalk.core.sites import SiteSet, typed_site
from hubwalk.core.urls import spellings_of
from hubwalk.planning import carried_over
from hubwalk.scoring import score_pages
from hubwalk.store.columns import find_urls
from hubwalk.store.editor import editing
from hubwalk.store.reader import Reader
from hubwalk.store.removal import take_out, wipe
from hubwalk.store.texts import UNSCORED

_BARE_SITE = re.compile(r"[^/?#]+")
_AMONG = "IN (SELECT value FROM json_each(?1))"
_MOST_LEFT = 20
# Pages that stay although they show the same: where one redirected to, and copies of its text.
_LEFT = f"""
WITH going AS (SELECT id, redirect_to FROM captures WHERE url_id {_AMONG}),
texts AS (SELECT coalesce(original_id, id) AS id FROM going LEFT JOIN duplicates ON capture_id = id)
SELECT url FROM urls WHERE id NOT {_AMONG} AND id IN (
    SELECT url_id FROM captures WHERE id IN texts
        OR id IN (SELECT capture_id FROM duplicates WHERE original_id IN texts)
    UNION SELECT url_id FROM latest_captures WHERE url_id IN (SELECT redirect_to FROM going)
) LIMIT {_MOST_LEFT}
"""


class Removed(NamedTuple):
    urls: int  # that were requested
    captures: int
    hosts: list[str]  # that those are on
    left: list[str]  # some URLs that stay, and have the same text or are redirected to


class _Doomed(NamedTuple):
    url_ids: list[int]
    sites: list[str]
    pages: list[str]


def remove(
    folder: AnyPath,
    names: str | Iterable[str] = (),
    *,
    sites: str | Iterable[str] = (),
    dry_run: bool = False,
) -> Removed:
    """Delete every capture of these pages and sites, from the catalogue and the WARC files.

    A URL is one page, and a bare host name a site with its subdomains. Only the URLs are kept,
    so that no crawl or import brings them back.
    """
    path = user_path(folder)
    named, whole = ([it] if isinstance(it, str) else list(it) for it in (names, sites))
    whole += [name for name in named if _BARE_SITE.fullmatch(name.strip())]
    pages = [name for name in named if name not in whole]
    if not (pages or whole):
        raise UsageError("Name a page by its URL, or a site like example.org.")
    if dry_run:
        return _described(reader := Reader(path), _find(reader, pages, whole).url_ids)
    with editing(path) as editor:
        doomed = _find(editor, pages, whole)
        result = _described(editor, doomed.url_ids)
        editor.begin_run("remove", *carried_over(editor), {})
        take_out(editor, *doomed)
        editor.end_run()
        wipe(editor)
        score_pages(editor, UNSCORED)  # a copy takes the place of its original
        editor.commit()
    return result


def _find(reader: Reader, pages: list[str], whole: list[str]) -> _Doomed:
    doomed, hosts = _Doomed([], [], []), reader.host_names()
    for typed in whole:
        site = SiteSet([name := typed_site(typed)])
        if "." not in name and name not in hosts:
            raise UsageError(f"{typed} is a top-level domain. Name a site, like example.org.")
        if not (host_ids := [at for at, host in enumerate(hosts) if host in site]):
            raise InputError(f"{reader.folder} has no URL on {name}, so nothing was removed.")
        rows = reader.rows(f"SELECT id FROM urls WHERE host_id {_AMONG}", json.dumps(host_ids))
        doomed.url_ids.extend(url_id for (url_id,) in rows)
        doomed.sites.append(name)
    spellings = {typed: spellings_of(typed) for typed in pages}
    with reader.transaction() as connection:
        found = find_urls(
            connection, [fingerprint(it) for urls in spellings.values() for it in urls]
        )
    for typed, urls in spellings.items():
        if not (known := [url for url in urls if fingerprint(url) in found]):
            raise InputError(f"{typed} is not in {reader.folder}, so nothing was removed.")
        doomed.url_ids.extend(found[fingerprint(url)] for url in known)
        doomed.pages.extend(urls)
    return doomed


def _described(reader: Reader, url_ids: list[int]) -> Removed:
    ids = json.dumps(url_ids)
    rows = reader.rows(
        "SELECT name, count(DISTINCT url_id), count(*) FROM captures JOIN urls ON urls.id = url_id "
        f"JOIN hosts ON hosts.id = host_id WHERE url_id {_AMONG} GROUP BY name",
        ids,
    )
    left = [url for (url,) in reader.rows(_LEFT, ids)]
    return Removed(
        sum(it[1] for it in rows), sum(it[2] for it in rows), [it[0] for it in rows], left
    )
