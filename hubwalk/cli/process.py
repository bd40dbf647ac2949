"""What a crawl needs of a process that it has to itself. A library call leaves all this alone."""

import os
import signal
import sys
import threading

from hubwalk.core.threads import tune_for_crawl

INTERRUPTED = 130
# Stopping in good order takes under a second. Past this, the process just ends; the snapshot
# then loses only what a kill would lose.
_DEADLINE_S = 1.7


def prepare_for_crawl(*, has_deadline: bool = True) -> None:
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: _interrupt(has_deadline))
    tune_for_crawl()


def _interrupt(has_deadline: bool) -> None:
    signal.signal(signal.SIGINT, lambda *_: _end_now())
    if has_deadline:
        deadline = threading.Timer(_DEADLINE_S, _end_now)
        deadline.daemon = True
        deadline.start()
    raise KeyboardInterrupt


def _end_now() -> None:
    if sys.stderr.isatty():
        os.write(2, b"\x1b[?25h\n")  # the live panel hides the cursor
    os._exit(INTERRUPTED)
