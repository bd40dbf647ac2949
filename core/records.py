"""The frozen records that pass between packages, and the names of a URL's fates."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import NamedTuple

# A page is relevant from this relevance up.
RELEVANT_FROM = 0.5
# The depth of a URL that no followed link has led to: an example, and what only it links to.
UNREACHED = 0xFFFF
# The place of a link in a <nav> or <footer>, which has no text around it worth the name.
IN_MENU = -1


class Outcome(StrEnum):
    """How a request for a page ended."""

    OK = "ok"
    REDIRECT = "redirect"
    BAD_REDIRECT = "bad_redirect"
    HTTP_ERROR = "http_error"
    NOT_HTML = "not_html"
    TOO_LARGE = "too_large"
    DECODE_ERROR = "decode_error"
    PARSE_ERROR = "parse_error"
    TIMEOUT = "timeout"
    DNS_ERROR = "dns_error"
    TLS_ERROR = "tls_error"
    CONNECTION_ERROR = "connection_error"
    PROTOCOL_ERROR = "protocol_error"

    @property
    def is_error(self) -> bool:
        return self not in (Outcome.OK, Outcome.REDIRECT, Outcome.NOT_HTML)


class State(IntEnum):
    """Where a known URL stands. Snapshots store these numbers: never reassign one."""

    QUEUED = 0  # in the frontier's working set
    SHELVED = 1  # queued, but only in the catalogue
    REQUESTED = 2
    NOT_FOLLOWED = 3
    OUT_OF_SCOPE = 4
    BLOCKED = 5
    EXCLUDED = 6
    TOO_DEEP = 7
    SITE_BUDGET = 8
    NOT_A_PAGE = 9
    ROBOTS_DENIED = 10
    UNREACHABLE = 11
    PRIVATE_ADDRESS = 12
    RETRY = 13  # requested, and to be tried again

    @property
    def label(self) -> str:
        """The outcome that a URL shows until it is requested."""
        return "queued" if self is State.SHELVED else self.name.lower()


MEANINGS = {
    "ok": "fetched, parsed and stored",
    "redirect": "the server pointed to another URL",
    "bad_redirect": "a redirect that loops, runs too long or leads to no web URL",
    "http_error": "the server answered with an error status",
    "not_html": "not an HTML page",
    "too_large": "larger than max_page_bytes",
    "decode_error": "its compression is broken or unknown",
    "parse_error": "parsing it ran past the time limit or ended its worker",
    "timeout": "no complete answer within the timeout",
    "dns_error": "the host name did not resolve",
    "tls_error": "the certificate or the TLS handshake failed",
    "connection_error": "the connection was refused or lost",
    "protocol_error": "the answer was not valid HTTP",
    "queued": "waiting for its turn",
    "not_followed": "linked only from examples that the crawl did not start from or reach",
    "out_of_scope": "outside the crawl's sites (see --scope and --allow-site)",
    "blocked": "on a blocked site (see --block-site)",
    "excluded": "left out by --include or --exclude",
    "too_deep": "beyond --max-depth",
    "site_budget": "its site had reached --max-pages-per-site",
    "not_a_page": "its file extension names an image, a recording or an archive",
    "robots_denied": "forbidden by robots.txt",
    "unreachable": "its robots.txt could not be fetched; a resumed crawl tries again",
    "private_address": "a local or private address, linked from outside that network",
}


class Link(NamedTuple):
    url: str
    anchor: str
    start: int  # where the anchor stands in its page's `full_text`
    end: int


@dataclass(frozen=True, slots=True)
class ParsedPage:
    title: str
    text: str  # the main text, one block a line
    full_text: str  # everything visible but menus
    links: list[Link]  # one for each distinct target, with its longest anchor
    bad_links: int = 0

    def surroundings(self, link: Link, reach: int = 56) -> tuple[str, str]:
        """So many characters just before a link, and just after it."""
        _, _, start, end = link
        if start == IN_MENU:
            return "", ""
        text = self.full_text
        return text[start - reach if start > reach else 0 : start], text[end : end + reach]


@dataclass(frozen=True, slots=True, kw_only=True)
class Exchange:
    """One request and what came of it."""

    url: str
    started_at: float  # Unix time
    failure: Outcome | None = None  # set when no complete response arrived
    detail: str = ""
    status: int | None = None
    status_line: bytes = b""
    headers: tuple[tuple[bytes, bytes], ...] = ()
    body: bytes = b""  # as sent: de-chunked, but still compressed
    truncated: str | None = None  # why the body is incomplete, as WARC-Truncated says it
    request: bytes = b""
    address: str | None = None

    def header(self, name: bytes) -> str:
        """All values of a header, named in lower case, joined by commas."""
        values = (value for key, value in self.headers if key.lower() == name)
        return b", ".join(values).decode("latin-1")


class Judgement(NamedTuple):
    """What steering makes of one page."""

    relevance: float | None  # 0 to 1; None in a crawl without a topic
    priorities: list[float]  # one for each link; higher is sooner


class Revision(NamedTuple):
    """Second thoughts, after steering has learned more."""

    relevance: dict[int, float]  # by capture id
    priorities: dict[int, float]  # by URL id


class StopReason(StrEnum):
    MAX_PAGES = "max_pages"
    MAX_BYTES = "max_bytes"
    MAX_TIME = "max_time"
    EXHAUSTED = "exhausted"
    INTERRUPTED = "interrupted"


@dataclass(frozen=True, kw_only=True)
class Progress:
    """A running crawl at one moment. Counts cover the whole snapshot, not only this run."""

    pages: int  # requested
    max_pages: int
    ok: int
    relevant: int | None  # None without a topic
    errors: int
    queued: int
    pages_per_s: float  # over the last few seconds
    in_flight: int
    hosts_ready: int
    hosts_pausing: int
    waiting_for: str
    elapsed_s: float
