"""Ids for the URLs that turn up outside a crawl, which has its ledger for that."""

from hubwalk.core.identity import fingerprint
from hubwalk.core.records import UNREACHED, State
from hubwalk.core.urls import host_of
from hubwalk.crawler.pagework import Reading
from hubwalk.crawler.seen import Seen
from hubwalk.store.batch import Batch
from hubwalk.store.editor import Editor


class Register:
    def __init__(self, editor: Editor) -> None:
        self._seen = Seen(editor.fingerprints())
        self._hosts = {name: at for at, name in enumerate(editor.host_names())}
        self.removals = editor.removals()

    @property
    def count(self) -> int:
        return self._seen.count

    def find(self, url: str) -> int:
        """The id, or -1."""
        return self._seen.find(fingerprint(url))

    def identify(
        self,
        batch: Batch,
        urls: list[str],
        found_on: int | None,
        state: State = State.NOT_FOLLOWED,
        keys: list[int] | None = None,
    ) -> list[int]:
        """New URLs go into the batch. `keys` are their fingerprints, where those are at hand."""
        keys = list(map(fingerprint, urls)) if keys is None else keys
        known, ids = self._seen.count, self._seen.identify(keys)
        for url, key, url_id in zip(urls, keys, ids, strict=True):
            if url_id >= known and url_id not in batch.urls:
                if (host := host_of(url)) not in self._hosts:
                    self._hosts[host] = len(self._hosts)
                    batch.hosts.append((self._hosts[host], host))
                its_state = int(State.REMOVED if url in self.removals else state)
                row = url_id, url, self._hosts[host], found_on, UNREACHED, 0, its_state, 0.0
                batch.urls[url_id] = row
                batch.fingerprints.append(key)
        return ids

    def links_of(
        self, batch: Batch, url_id: int, url: str, reading: Reading
    ) -> tuple[int | None, list[int]]:
        """The ids of a page's canonical URL, if that is another, and of its links' targets."""
        canonical = None
        if (named := reading.hints.canonical) and fingerprint(named) != fingerprint(url):
            [canonical] = self.identify(batch, [named], url_id, State.FOLDED)
        return canonical, self.identify(batch, reading.urls, url_id, keys=reading.fingerprints)
