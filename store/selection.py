"""Choosing among a snapshot's pages by site, relevance and date."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from hubwalk.core.records import RELEVANT_FROM
from hubwalk.core.sites import SiteSet, typed_site
from hubwalk.core.times import When, start_of
from hubwalk.store.views import LAST_SEEN, listed


@dataclass(frozen=True, kw_only=True)
class Selection:
    sites: tuple[str, ...] = ()  # each with its subdomains
    relevant: bool = False
    since: float | None = None  # last seen at this time or later
    captures: Sequence[int] | None = None

    @classmethod
    def typed(
        cls, sites: str | Iterable[str] | None, since: When | None, *, relevant: bool = False
    ) -> Self:
        names = [sites] if isinstance(sites, str) else sites or ()
        return cls(sites=tuple(map(typed_site, names)), relevant=relevant, since=start_of(since))

    def __bool__(self) -> bool:
        return self != Selection()

    def condition(self, hosts: Sequence[str]) -> str:
        """SQL on a capture named `c`. `hosts` are the snapshot's, in order of id."""
        conditions = ["1"]
        if self.sites:
            sites = SiteSet(self.sites)
            ids = listed(at for at, host in enumerate(hosts) if host in sites)
            conditions.append(f"(SELECT host_id FROM urls WHERE urls.id = c.url_id) IN {ids}")
        if self.relevant:
            relevance = "(SELECT relevance FROM scores WHERE scores.capture_id = c.id)"
            conditions.append(f"{relevance} >= {RELEVANT_FROM}")
        if self.since is not None:
            conditions.append(f"{LAST_SEEN} >= {self.since!r}")
        if self.captures is not None:
            ids = json.dumps(list(map(int, self.captures)))
            conditions.append(f"c.id IN (SELECT value FROM json_each('{ids}'))")
        return " AND ".join(conditions)


EVERYTHING = Selection()
