"""Where a node keeps its shards, and their files on their way to and from the driver."""

import os
import re
import shutil
from pathlib import Path

from hubwalk.core.errors import SnapshotError
from hubwalk.store import schema
from hubwalk.store.editor import editing
from hubwalk.store.lock import locked

FOLDER_VARIABLE = "HUBWALK_SHARDS"
CHUNK_BYTES = 16_000_000
_NAME = re.compile(r"[0-9a-f]{32}-\d+")
_PATIENCE_S = 20  # for an engine whose driver has just died


def usual_folder() -> Path:
    data = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share"
    return Path(os.environ.get(FOLDER_VARIABLE) or Path(data, "hubwalk", "shards"))


def shards_in(root: Path | None) -> list[str]:
    found = (root or usual_folder()).glob(f"*/{schema.CATALOGUE}")
    return [it.parent.name for it in found if not (it.is_symlink() or it.parent.is_symlink())]


class Depot:
    """One shard's files. Without a `root`, they lie where this node keeps them."""

    def __init__(self, root: Path | None, name: str) -> None:
        if not _NAME.fullmatch(name):
            raise SnapshotError(f"{name!r} is no name of a shard.")
        self.folder = (root or usual_folder()) / name

    def write_catalogue(self, offset: int, data: bytes) -> None:
        """The empty chunk after the last one makes it the shard's."""
        self.folder.mkdir(parents=True, exist_ok=True)
        draft = self.folder / f".{schema.CATALOGUE}"
        with draft.open("ab" if offset else "wb") as file:
            file.write(data)
            if not data:
                os.fsync(file.fileno())
        if not data:
            draft.replace(self.folder / schema.CATALOGUE)

    def settle(self) -> None:
        """After a kill: the journal into the catalogue, and the WARC cut to what that names."""
        with locked(self.folder, _PATIENCE_S):
            pass
        with editing(self.folder) as editor:
            editor.warc.close()

    def read(self, warc_id: int | None, offset: int) -> bytes:
        """A chunk of a WARC file, or of the catalogue."""
        path = self.folder / schema.CATALOGUE
        if warc_id is not None:
            path = schema.warc_path(self.folder, warc_id)
        with path.open("rb") as file:
            file.seek(offset)
            return file.read(CHUNK_BYTES)

    def delete(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
