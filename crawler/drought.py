"""Whether the topic has dried up."""

from collections import deque
from collections.abc import Container

from hubwalk.core.records import DRY_FINDS, DRY_PAGES

# A crawl that starts off the topic is given longer to reach it.
_PAGES_BEFORE_ANY_FIND = 1_000


class Drought:
    """Counts this run's pages only, so that a resumed crawl gets another chance."""

    def __init__(self) -> None:
        self._latest: deque[int] = deque(maxlen=DRY_PAGES)
        self._count = 0

    def count(self, capture_id: int) -> None:
        self._latest.append(capture_id)
        self._count += 1

    def holds(self, relevant: Container[int], *, has_found_any: bool) -> bool:
        if self._count < (DRY_PAGES if has_found_any else _PAGES_BEFORE_ANY_FIND):
            return False
        return sum(page in relevant for page in self._latest) <= DRY_FINDS
