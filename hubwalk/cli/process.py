"""What a crawl needs of a process that it has to itself. A library call leaves all this alone."""

import gc
import os
import signal
import sys
import threading
from contextlib import suppress
from types import FrameType

INTERRUPTED = 130
# Stopping in good order takes under a second. Past this, the process just ends; the snapshot
# then loses only what a kill would lose.
_DEADLINE_S = 1.7
_OPEN_FILES = 10_240  # the most that macOS grants; it starts processes with 256


def prepare_for_crawl() -> None:
    signal.signal(signal.SIGINT, _interrupt)
    signal.signal(signal.SIGTERM, _interrupt)
    # A crawl keeps many small objects and makes few cycles, so collecting often is wasted work.
    gc.set_threshold(200_000, 20, 100)
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else hard
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def _interrupt(number: int, frame: FrameType | None) -> None:
    signal.signal(signal.SIGINT, lambda *_: _end_now())
    deadline = threading.Timer(_DEADLINE_S, _end_now)
    deadline.daemon = True
    deadline.start()
    raise KeyboardInterrupt


def _end_now() -> None:
    if sys.stderr.isatty():
        os.write(2, b"\x1b[?25h\n")  # the live panel hides the cursor
    os._exit(INTERRUPTED)
