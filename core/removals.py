"""The sites and pages that were taken out of a snapshot, and may not come back."""

from collections.abc import Iterable

from hubwalk.core.identity import fingerprint
from hubwalk.core.sites import SiteSet
from hubwalk.core.urls import host_of


class Removals:
    def __init__(self, names: Iterable[tuple[str, bool]] = ()) -> None:
        """Each name with whether it is a site. A page is named in all its spellings."""
        named = list(names)
        self.site_names = [name for name, is_site in named if is_site]
        self.sites = SiteSet(self.site_names)
        self._pages = {fingerprint(name) for name, is_site in named if not is_site}

    def __bool__(self) -> bool:
        return bool(self.site_names or self._pages)

    def __contains__(self, url: str) -> bool:
        is_page = bool(self._pages) and fingerprint(url) in self._pages
        return is_page or (bool(self.site_names) and host_of(url) in self.sites)
