"""What can be read without a crawl: saved pages, WARC files, and graphs."""

import os
from typing import TYPE_CHECKING, NamedTuple

from hubwalk.core.paths import AnyPath, user_path
from hubwalk.core.sites import Level
from hubwalk.store.documents import parse_saved_page
from hubwalk.store.tables import read_page_file

if TYPE_CHECKING:
    from hubwalk.core.graph import Graph
    from hubwalk.store.verify import Verdict


class Extracted(NamedTuple):
    path: str
    title: str
    text: str


def extract(path: AnyPath) -> Extracted:
    """The title and main text of a saved HTML page."""
    file = user_path(path)
    page = parse_saved_page(file, read_page_file(file, "a saved HTML page"))
    return Extracted(os.fspath(path), page.title, page.text)


def load_graph(source: AnyPath, level: Level = "page", *, self_loops: bool = False) -> "Graph":
    """The graph of a snapshot or an edge list."""
    from hubwalk.snapshot import Snapshot  # numpy and scipy, which `extract` does without
    from hubwalk.store.edgelist import edge_list_graph

    path = user_path(source)
    if path.is_dir():
        return Snapshot(path).graph(level, self_loops=self_loops)
    return edge_list_graph(path, level, self_loops=self_loops)


def verify(source: AnyPath) -> "Verdict":
    """Check a snapshot, or a WARC file from any tool."""
    from hubwalk.snapshot import Snapshot
    from hubwalk.store.verify import verify_file

    path = user_path(source)
    return verify_file(path) if path.is_file() else Snapshot(path).verify()
