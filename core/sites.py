"""Hosts grouped into sites, registered domains and top-level domains."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Literal, get_args
from unicodedata import normalize

from hubwalk.core.errors import UsageError
from hubwalk.core.identity import with_normal_escapes
from hubwalk.core.urls import host_of, looks_like_url, normalised, typed_url

if TYPE_CHECKING:
    from tldextract import TLDExtract

Level = Literal["page", "host", "domain", "tld"]
LEVELS: tuple[Level, ...] = get_args(Level)
# Only after a scheme can a login follow: ann@example.org is a label.
_AUTHORITY = re.compile(r"([a-zA-Z][\w+.-]*://(?:[^/?#@\s]*@)?)?((?(1)[^/?#\s]|[^/?#])*)")


def is_address(host: str) -> bool:
    # The URL standard reads any host that ends in a number as an IPv4 address.
    return host.startswith("[") or host.rpartition(".")[2].isdigit()


def site_of(host: str) -> str:
    """A site is a host with or without its `www.`."""
    return host[4:] if host.startswith("www.") and "." in host[4:] else host


@cache
def _suffix_list() -> "TLDExtract":
    from tldextract import TLDExtract

    # The bundled list only, with private suffixes, or all of github.io would be one domain.
    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)


def suffix_list_version() -> str:
    """The date of the Public Suffix List that domains go by."""
    from importlib.resources import files

    text = files("tldextract").joinpath(".tld_set_snapshot").read_text("utf-8")
    found = re.search(r"VERSION: (\d{4}-\d\d-\d\d)", text)
    return found[1] if found else "undated"


@lru_cache(maxsize=20_000)
def domain_of(host: str) -> str:
    """The registered domain. An IP address is its own; an unlisted suffix is one label long."""
    if is_address(host):
        return host
    parts = _suffix_list()(host)
    if not parts.suffix:
        return ".".join(host.split(".")[-2:])
    return parts.top_domain_under_public_suffix or host


def tld_of(host: str) -> str:
    return host if is_address(host) else host.rpartition(".")[2]


def host_grouping(level: Level) -> Callable[[str], str]:
    """The function that names a host's node at a level above `page`."""
    groupings: dict[str, Callable[[str], str]] = {"host": str, "domain": domain_of, "tld": tld_of}
    if level not in groupings:
        raise UsageError(f"{level!r} is not a level. Choose from {', '.join(LEVELS)}.")
    return groupings[level]


def host_in(name: str) -> str | None:
    """The host in a node's name, if that is a URL or a host name."""
    found = _AUTHORITY.match(name) if "." in name or "://" in name else None
    return found and _host_of_authority(found[2], bool(found[1]))


def place_of(name: str) -> tuple[str, str] | None:
    """A URL's site and what follows it, alike with and without scheme, `www.` and final slash."""
    if not (host := host_in(name)):
        return None
    rest = name[_AUTHORITY.match(name).end() :]  # type: ignore[union-attr]
    path = (normalised(f"http://h/{rest.removeprefix('/')}") or "").removeprefix("http://h")
    return site_of(host), with_normal_escapes(path).rstrip("/")


@lru_cache(maxsize=100_000)
def _host_of_authority(authority: str, has_scheme: bool) -> str | None:
    authority = normalize("NFC", authority)
    if not (has_scheme or looks_like_url(authority)):
        return None
    try:
        return host_of(typed_url(f"http://{authority}" if has_scheme else authority))
    except UsageError:
        return None


def typed_site(text: str) -> str:
    """The site for what a user typed: example.org, *.example.org, .edu or a home page's URL."""
    typed = text.strip().removeprefix("*").removeprefix(".")
    try:
        url = typed_url(typed if "://" in typed else f"http://{typed}")
    except UsageError:
        raise UsageError(f"{text!r} is not a site. Write it like example.org.") from None
    if url.index("/", 8) != len(url) - 1:
        raise UsageError(
            f"{text!r} has a path, but a site is a whole host. "
            f"Give {host_of(url)}, or use --include or --exclude for a part of it."
        )
    return site_of(host_of(url))


class SiteSet:
    """Sites, each with its subdomains."""

    def __init__(self, sites: Iterable[str]) -> None:
        self._sites = frozenset(sites)

    def __bool__(self) -> bool:
        return bool(self._sites)

    def __contains__(self, host: str) -> bool:
        while host and host not in self._sites:
            host = host.partition(".")[2]
        return bool(host)
