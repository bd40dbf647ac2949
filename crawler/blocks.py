"""Sites that another process blocks, or lets in again, into a crawl's scope."""

from collections.abc import Iterable
from pathlib import Path

from hubwalk.core.records import State
from hubwalk.crawler.frontier import Visit
from hubwalk.crawler.ledger import Ledger
from hubwalk.store.labels import Labels


class Blocks:
    def __init__(self, folder: Path) -> None:
        self._inbox = Labels(folder)
        decided = self._inbox.blocks()
        self.sites = {site for site, is_blocked in decided.items() if is_blocked}
        self.has_lifted_any = len(self.sites) < len(decided)
        self.retries: list[Visit] = []  # that met a block

    def hand_to(self, ledger: Ledger) -> None:
        self.take(self._inbox.blocked(), ledger)

    def take(self, blocked: Iterable[str], ledger: Ledger) -> None:
        """Queued URLs meet the scope when their turn comes. Blocked ones must be called back."""
        if (sites := set(blocked)) != self.sites:
            ledger.scope.also_block(sites)
            if self.sites - sites:
                ledger.returning.extend(ledger.having(State.BLOCKED))
                for visit in [it for it in self.retries if it.host not in ledger.scope.blocked]:
                    self.retries.remove(visit)
                    ledger.retry(visit)
            self.sites = sites
