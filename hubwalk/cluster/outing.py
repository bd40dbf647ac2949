"""Shards that are out: the note of them in their snapshot, and taking them back in."""

import json
import re
import secrets
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from hubwalk.core.errors import SnapshotError
from hubwalk.crawler.letters import shard_of
from hubwalk.crawler.register import Register
from hubwalk.merging import absorb
from hubwalk.scoring import score_pages
from hubwalk.store.absorb import Source
from hubwalk.store.batch import Batch
from hubwalk.store.editor import Editor
from hubwalk.store.exports import replacing
from hubwalk.store.schema import SHARDS_OUT
from hubwalk.store.shards import Homecoming, queue_late
from hubwalk.store.texts import UNSCORED


class Outing(NamedTuple):
    id: str
    shards: int
    is_local: bool
    run_id: int
    away: list[int]  # those that may hold pages

    @classmethod
    def new(cls, shards: int, is_local: bool, run_id: int) -> "Outing":
        return cls(secrets.token_hex(16), shards, is_local, run_id, [])

    @classmethod
    def of(cls, folder: Path) -> "Outing | None":
        if not (path := folder / SHARDS_OUT).is_file():
            return None
        try:
            outing = cls(**json.loads(path.read_text()))
            if re.fullmatch("[0-9a-f]{32}", outing.id) and set(outing.away) <= set(outing.all):
                return outing
        except (ValueError, TypeError):
            pass
        raise SnapshotError(f"{path} is damaged. Delete it to go on without the last run's shards.")

    @property
    def all(self) -> range:
        return range(self.shards)

    def save(self, folder: Path) -> None:
        with replacing(folder / SHARDS_OUT) as file:
            json.dump(self._asdict(), file)

    def name_of(self, shard: int) -> str:
        return f"{self.id}-{shard}"

    def owns(self, shard: int, host: str) -> bool:
        return shard_of(host, self.shards) == shard


def take_back(editor: Editor, outing: Outing, sources: Mapping[int, Source]) -> None:
    """In one transaction. Doing it twice adds nothing."""
    late = []
    for shard, source in sources.items():
        part = Homecoming(editor, source, partial(outing.owns, shard), outing.run_id)
        late += absorb(editor, part).undelivered()
    register = Register(editor) if late else None
    for links in late:
        assert register
        batch = Batch()
        [source_id] = register.identify(batch, [links.source], None)
        ids = register.identify(batch, links.urls, source_id)
        batch.listings = {} if links.nesting is None else dict.fromkeys(ids, links.nesting)
        editor.add(batch)
        queue_late(editor, links, source_id, ids)
    score_pages(editor, UNSCORED)
    editor.commit()
    if away := [it for it in outing.away if it not in sources]:
        outing._replace(away=away).save(editor.folder)
    else:
        (editor.folder / SHARDS_OUT).unlink()
