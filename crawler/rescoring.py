"""Labels from other processes into steering, and stored pages scored again from their text."""

from hubwalk.core.records import ParsedPage
from hubwalk.crawler.parts import Parts
from hubwalk.store.labels import Labels

_PAGES_AT_ONCE = 200  # about a twentieth of a second


class Rescoring:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts
        self._labels = Labels(parts.writer.folder)
        self._read = 0  # the last label that steering has
        self._learned = self._labels.learned()
        self._after: int | None = None  # the capture that a pass over the pages has come to
        self._unscored_only = True

    @property
    def is_under_way(self) -> bool:
        return self._after is not None

    async def take_labels(self) -> bool:
        """Returns whether there were any that stored relevances do not take account of."""
        parts = self._parts
        if (featurise := parts.steering.featurise) is None:
            return False
        labels, self._read = self._labels.since(self._read)
        async for capture_id, url_id, title, text in parts.history.texts_of(list(labels)):
            features = featurise(ParsedPage(title, text, "", []))
            parts.follower.label(capture_id, features, labels[url_id])
        return bool(labels) and self._read > self._learned

    def begin(self, *, unscored_only: bool = False) -> None:
        self._after, self._unscored_only = 0, unscored_only

    async def step(self) -> None:
        """Some more pages. At the end, those that steering was fitted on get left-out scores."""
        parts, featurise = self._parts, self._parts.steering.featurise
        assert self._after is not None and featurise
        pages = await parts.history.to_score(self._after, _PAGES_AT_ONCE, self._unscored_only)
        for capture_id, title, text in pages:
            features = featurise(ParsedPage(title, text, "", []))
            parts.follower.score(capture_id, parts.steering.assess(features))
        self._after = pages[-1][0] if len(pages) == _PAGES_AT_ONCE else None
        if not self.is_under_way:
            parts.follower.revise(force=True)

    def note_commit(self) -> None:
        """Call it when all scores so far are committed."""
        if not self.is_under_way and self._read > self._learned:
            self._labels.mark_learned(self._read)
            self._learned = self._read
