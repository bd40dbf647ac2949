"""One crawl at a time in a snapshot. The operating system frees the lock if the crawl dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from hubwalk.core.errors import SnapshotInUse
from hubwalk.store.schema import LOCK


@contextmanager
def locked(folder: Path, wait_s: float = 0.3) -> Iterator[None]:
    """The short wait lets a reader's `is_locked` pass."""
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
        with (folder / LOCK).open("rb"), locked(folder, wait_s=0):
            return False
    except SnapshotInUse:
        return True
    except OSError:  # no lock file, or a read-only copy
        return False
