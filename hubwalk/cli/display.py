"""Progress on stderr: a live panel on a terminal, and else a plain line now and then."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from hubwalk.cli.output import harmless, say
from hubwalk.wording import clock, counted, share_on_topic

if TYPE_CHECKING:
    from hubwalk.core.progress import OnWork
    from hubwalk.core.records import Progress

Show = Callable[["Progress"], None]
_FIRST_LINE_AFTER_S = 1
_LONGEST_SILENCE_S = 30
_BAR_WIDTH, _CLEAR_LINE = 36, "\x1b[K"


def _figures(progress: "Progress") -> list[str]:
    share = share_on_topic(progress)
    return [
        f"{progress.pages_per_s:.1f} pages/s",
        *([f"{share} on topic"] if share else []),
        counted(progress.errors, "error"),
        f"{progress.queued:,} queued",
    ]


def _hosts(progress: "Progress") -> str:
    return (
        f"{counted(progress.hosts_ready, 'host')} ready, {progress.hosts_pausing:,} pausing, "
        f"waiting for {progress.waiting_for}"
    )


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


@contextmanager
def warnings_shown() -> Iterator[None]:
    logger, handler = logging.getLogger("hubwalk"), _Warnings()
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


@contextmanager
def progress_display(*, quiet: bool = False) -> Iterator[Show | None]:
    if quiet:
        yield None
    elif sys.stderr.isatty():
        with _live_panel() as show:
            yield show
    else:
        yield _plain_lines()


def _plain_lines() -> Show:
    """Often at first, then rarely, so that the log of a long crawl stays readable."""
    due_s = float(_FIRST_LINE_AFTER_S)

    def show(progress: "Progress") -> None:
        nonlocal due_s
        # A crawl that is about to fail on its examples should leave one line, the error.
        if progress.elapsed_s >= due_s and (progress.ok or progress.elapsed_s >= 10):
            due_s = progress.elapsed_s + min(progress.elapsed_s, _LONGEST_SILENCE_S)
            pages = f"{progress.pages:,}/{progress.max_pages:,} pages"
            facts = ", ".join([pages, *_figures(progress), _hosts(progress)])
            say(f"{clock(progress.elapsed_s)} {facts}")

    return show


@contextmanager
def _live_panel() -> Iterator[Show]:
    from rich.console import Console, Group
    from rich.live import Live
    from rich.progress_bar import ProgressBar
    from rich.table import Table
    from rich.text import Text

    console = Console(stderr=True)
    with Live(Text("Starting…"), console=console, auto_refresh=False, transient=True) as live:

        def show(progress: "Progress") -> None:
            headline = Table.grid(padding=(0, 2))
            headline.add_row(
                ProgressBar(progress.max_pages, progress.pages, width=36),
                Text(f"{progress.pages:,} of {progress.max_pages:,} pages", style="bold"),
                Text(clock(progress.elapsed_s)),
            )
            figures = Text(" · ".join(_figures(progress)))
            live.update(
                Group(headline, figures, Text(harmless(_hosts(progress)), "dim")), refresh=True
            )

        live.refresh()
        yield show


@contextmanager
def work_display(label: str) -> Iterator["OnWork"]:
    """For a job of known size. A quick one shows nothing."""
    started, is_terminal = time.monotonic(), sys.stderr.isatty()
    due_s, has_drawn = 0.3 if is_terminal else float(_FIRST_LINE_AFTER_S), False

    def show(done: int, total: int) -> None:
        nonlocal due_s, has_drawn
        if (elapsed_s := time.monotonic() - started) < due_s:
            return
        figures = f"{done / total:4.0%} {clock(elapsed_s)}"
        if is_terminal:
            due_s, has_drawn = elapsed_s + 0.1, True
            bar = ("━" * (_BAR_WIDTH * done // total)).ljust(_BAR_WIDTH, "·")
            print(f"{_CLEAR_LINE}{label} {bar} {figures}\r", end="", file=sys.stderr, flush=True)
        else:
            due_s = elapsed_s + min(elapsed_s, _LONGEST_SILENCE_S)
            say(f"{label}: {figures}")

    try:
        yield show
    finally:
        print(_CLEAR_LINE * has_drawn, end="", file=sys.stderr, flush=True)
