"""A focused crawl beside a breadth-first one, on the generated web."""

import itertools
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from hubwalk.api import acrawl
from hubwalk.blocking import run_to_end
from hubwalk.core.errors import SnapshotError
from hubwalk.core.paths import AnyPath, user_path
from hubwalk.core.records import Progress
from hubwalk.demo.server import RESOLVE, serve
from hubwalk.demo.web import GeneratedWeb
from hubwalk.snapshot import Snapshot
from hubwalk.web.reporting import report

_TOPIC = "birds"
_PAGES = 200
_DELAY_S = 0.01  # the server is our own


class TopHost(NamedTuple):
    host: str
    score: float
    about: str


@dataclass(frozen=True)
class Demo:
    snapshot: Snapshot  # of the focused crawl
    topic: str
    pages: int
    harvests: dict[str, float]  # judged from the server's log
    top_hosts: list[TopHost]
    report: Path


def run_demo(
    folder: AnyPath | None = None,
    *,
    on_progress: Callable[[Progress], None] | None = None,
    on_step: Callable[[str], None] = lambda message: None,
) -> Demo:
    """Needs no network. Without a folder, it takes the first free one named hubwalk-demo."""
    path = user_path(folder) if folder else _free_folder()
    if path.exists() and (path.is_file() or any(path.iterdir())):
        raise SnapshotError(f"{path} already exists. Give the demo a new or empty folder.")
    web = GeneratedWeb()

    async def crawl_both(scratch: Path) -> dict[str, float]:
        harvests = {}
        async with serve(web) as served:
            on_step(
                f"Serving {len(web.pages):,} generated pages on {len(web.host_topics)} hosts at "
                f"127.0.0.1:{served.port}; {len(web.about(_TOPIC))} are about {_TOPIC}."
            )
            for name, strategy, into in (
                ("focused", "focused", path),
                ("breadth-first", "bfs", scratch),
            ):
                on_step(f"Crawling {_PAGES} pages from five examples, {name}.")
                served.log.clear()
                await acrawl(
                    into,
                    examples=served.examples(_TOPIC),
                    strategy=strategy,
                    max_pages=_PAGES,
                    delay=_DELAY_S,
                    resolve=RESOLVE,
                    on_progress=on_progress,
                )
                harvests[name] = served.harvest(_TOPIC)
        return harvests

    with tempfile.TemporaryDirectory() as scratch:
        harvests = run_to_end(crawl_both(Path(scratch)))
    snapshot = Snapshot(path)
    top_hosts = [
        TopHost(str(host), score, web.host_topics[str(host)] or "everything")
        for host, score in snapshot.rank("host").top(8)
    ]
    written = report(path, path / "report.html", title="Birds on the demo web")
    return Demo(snapshot, _TOPIC, _PAGES, harvests, top_hosts, written)


def _free_folder() -> Path:
    names = itertools.chain(["hubwalk-demo"], (f"hubwalk-demo-{n}" for n in itertools.count(2)))
    return next(path for path in map(Path, names) if not path.exists())
