"""One crawl at a time in a snapshot. The operating system frees the lock if the crawl dies."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from hubwalk.core.errors import SnapshotInUse
from hubwalk.store.schema import LOCK, SHARDS_OUT

_PROBING = threading.Lock()  # or one thread would take another's probe for a crawl


@contextmanager
def locked(folder: Path, wait_s: float = 2.0) -> Iterator[None]:
    """The wait lets a reader's `is_locked` pass, and new scores be written."""
    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(wait_s)
    except Timeout:
        raise SnapshotInUse(
            f"Another crawl is running in {folder}. Wait for it, stop it, or name another folder."
        ) from None
    try:
        yield
    finally:
        lock.release()


def is_locked(folder: Path) -> bool:
    try:
        with _PROBING, (folder / LOCK).open("rb"), locked(folder, wait_s=0):
            return False
    except SnapshotInUse:
        return True
    except OSError:  # no lock file, or a read-only copy
        return False


def require_no_shards(folder: Path) -> None:
    """While they are out, a change would miss their pages, and so would a copy."""
    if (folder / SHARDS_OUT).exists():
        raise SnapshotInUse(
            f"Pages of {folder} are still in the shards of a cluster. Let its crawl end, or run "
            "that again, which merges them."
        )
