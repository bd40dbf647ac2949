"""Which URLs a crawl may follow."""

import re
from collections.abc import Iterable
from functools import lru_cache

from hubwalk.config.settings import Settings
from hubwalk.config.values import is_url
from hubwalk.core.records import State
from hubwalk.core.removals import Removals
from hubwalk.core.sites import SiteSet, site_of
from hubwalk.core.urls import MAX_URL_LENGTH, host_of

# What a change of scope can undo.
SCOPE_STATES = (
    State.OUT_OF_SCOPE,
    State.BLOCKED,
    State.EXCLUDED,
    State.TOO_DEEP,
    State.SITE_BUDGET,
    State.NOT_A_PAGE,
    State.TRAP,
)
_NOT_PAGES = frozenset(
    "7z aac apk avi avif bmp bz2 deb dmg eot exe flac flv gif gz heic ico iso jar jpeg jpg m4a "
    "m4v mkv mov mp3 mp4 mpeg mpg msi ogg ogv otf png psd rar rpm svg swf tar tgz tif tiff ttf "
    "wav webm webp wma wmv woff woff2 xz zip".split()
)


def scope_of(settings: Settings) -> tuple[object, ...]:
    """Equal for settings that allow the same URLs."""
    return (
        settings.chosen_scope,
        frozenset(_allowed_sites(settings)),
        settings.block_sites,
        settings.include,
        settings.exclude,
        settings.max_depth,
        settings.max_pages_per_site,
        settings.traps,
    )


def start_urls(settings: Settings) -> tuple[str, ...]:
    return settings.seeds or tuple(filter(is_url, settings.examples))


def _allowed_sites(settings: Settings) -> list[str]:
    starts = start_urls(settings) if settings.chosen_scope == "site" else ()
    return [*settings.allow_sites, *(site_of(host_of(url)) for url in starts)]


class Scope:
    def __init__(self, settings: Settings, removals: Removals | None = None) -> None:
        self._removals = removals or None
        self._always_blocked = (*settings.block_sites, *(removals.site_names if removals else ()))
        self.blocked = SiteSet(self._always_blocked)
        self._allowed = SiteSet(_allowed_sites(settings))
        self._include = [re.compile(pattern) for pattern in settings.include]
        self._exclude = [re.compile(pattern) for pattern in settings.exclude]
        self.max_depth = settings.max_depth
        self._host_verdict = lru_cache(maxsize=10_000)(self._judge_host)

    def also_block(self, sites: Iterable[str]) -> None:
        """They take the place of those given before."""
        self.blocked = SiteSet((*self._always_blocked, *sites))
        self._host_verdict.cache_clear()

    def _judge_host(self, host: str) -> State | None:
        if host in self.blocked:
            return State.BLOCKED
        return State.OUT_OF_SCOPE if self._allowed and host not in self._allowed else None

    def verdict(self, url: str, host: str, depth: int, named: bool) -> State | None:
        """Why not to request a URL, or None. The scope does not stop one that the user `named`."""
        if len(url) > MAX_URL_LENGTH:
            return State.URL_TOO_LONG
        if self._removals is not None and url in self._removals:
            return State.REMOVED
        verdict = self._host_verdict(host)
        if verdict is not None:
            return None if named and verdict is State.OUT_OF_SCOPE else verdict
        if named:
            return None
        if self._exclude and any(pattern.search(url) for pattern in self._exclude):
            return State.EXCLUDED
        if depth == 0:  # where a start URL redirects to, or a sitemap
            return None
        if self._include and not any(pattern.search(url) for pattern in self._include):
            return State.EXCLUDED
        if url.rpartition(".")[2].lower() in _NOT_PAGES and "?" not in url:
            return State.NOT_A_PAGE
        if self.max_depth is not None and depth > self.max_depth:
            return State.TOO_DEEP
        return None
