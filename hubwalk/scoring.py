"""Giving relevance to captures that no crawl has judged."""

import logging

from hubwalk.core.errors import InputError
from hubwalk.store.editor import Editor
from hubwalk.store.texts import SCORED

log = logging.getLogger("hubwalk")


def score_pages(editor: Editor, condition: str = "1") -> None:
    """Those that meet this SQL, if the snapshot has a topic."""
    scores = []
    is_needed = editor.rows(f"{SCORED} AND {condition} LIMIT 1")
    if is_needed and editor.settings().has_topic:
        from hubwalk.topics import SnapshotTopic  # scipy is slow to import

        try:
            scores = list(SnapshotTopic(editor).scores(condition))
        except InputError as error:
            log.warning("The pages keep their relevance. %s", error)
    editor.set_scores(scores)
