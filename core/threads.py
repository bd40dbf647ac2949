"""What is asked of the machine: cores, memory and open files."""

import ctypes
import gc
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_OPEN_FILES = 10_240  # the most that macOS grants; it starts processes with 256
_MOST_THREADS = 4  # more only wait for memory


def core_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def in_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """In the order of the items. numpy, scipy and SQLite let go of the interpreter for it."""
    if len(items) < 2:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(min(core_count(), _MOST_THREADS)) as pool:
        yield from pool.map(work, items)


def hand_back_memory() -> None:
    """glibc keeps what threads have freed, which after a large job is hundreds of megabytes."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def tune_for_crawl() -> None:
    """Only for a process that the crawl has to itself."""
    # A crawl keeps many small objects and makes few cycles, so collecting often is wasted work.
    gc.set_threshold(200_000, 20, 100)
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else hard
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
