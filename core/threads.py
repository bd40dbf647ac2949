"""Array work on several cores. numpy, scipy and SQLite let go of the interpreter for it."""

import ctypes
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_MOST_THREADS = 4  # more only wait for memory


def core_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def in_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """In the order of the items."""
    if len(items) < 2:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(min(core_count(), _MOST_THREADS)) as pool:
        yield from pool.map(work, items)


def hand_back_memory() -> None:
    """glibc keeps what threads have freed, which after a large job is hundreds of megabytes."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
