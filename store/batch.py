"""What a crawl has learned since its last commit. One batch is one transaction."""

from dataclasses import dataclass, field
from typing import NamedTuple

# id, url, fingerprint, host_id, found_on, depth, zones, state, priority. A plain tuple, as a
# crawl makes dozens for each page.
UrlRow = tuple[int, str, int, int, int | None, int, int, int, float]


class CaptureRow(NamedTuple):
    id: int
    url_id: int
    run_id: int
    fetched_at: float
    outcome: str
    detail: str
    status: int | None
    content_type: str
    bytes: int
    redirect_to: int | None
    digest: str | None
    warc_id: int | None
    warc_offset: int | None
    warc_length: int | None


class RobotsRow(NamedTuple):
    origin: str
    fetched_at: float
    rules: str | None
    detail: str


@dataclass
class Batch:
    hosts: list[tuple[int, str]] = field(default_factory=list)
    urls: dict[int, UrlRow] = field(default_factory=dict)  # new and changed alike
    shortcuts: dict[int, tuple[int, int | None]] = field(default_factory=dict)  # depth, found_on
    priorities: list[tuple[int, float]] = field(default_factory=list)
    promotions: dict[int, float] = field(default_factory=dict)  # priorities that may only rise
    reopened: dict[int, bool] = field(default_factory=dict)  # False once it is done
    pauses: dict[str, float] = field(default_factory=dict)
    captures: list[CaptureRow] = field(default_factory=list)
    contents: list[tuple[int, str, str]] = field(default_factory=list)
    links: list[tuple[int, bytes, str, int]] = field(default_factory=list)
    scores: dict[int, float] = field(default_factory=dict)
    robots: list[RobotsRow] = field(default_factory=list)
