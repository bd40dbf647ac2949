"""Whether the topic has dried up."""

from collections import deque
from collections.abc import Container

from hubwalk.core.records import DRY_FINDS, DRY_PAGES

_FRESH_FINDS, _FRESH_PAGES = 3, 100  # it has just reached a new cluster


class Drought:
    """Counts this run's pages only, so that a resumed crawl gets another chance."""

    def __init__(self) -> None:
        self._latest: deque[int] = deque(maxlen=DRY_PAGES)

    def count(self, capture_id: int) -> None:
        self._latest.append(capture_id)

    def holds(self, relevant: Container[int]) -> bool:
        finds = [page in relevant for page in self._latest]
        is_scarce = len(finds) == DRY_PAGES and sum(finds) <= DRY_FINDS
        return is_scarce and sum(finds[-_FRESH_PAGES:]) < _FRESH_FINDS
