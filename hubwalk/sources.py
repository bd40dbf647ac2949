"""What can be read without a crawl: saved pages, and graphs from snapshots or edge lists."""

import os
from typing import TYPE_CHECKING, NamedTuple

from hubwalk.core.paths import AnyPath, user_path
from hubwalk.core.sites import Level
from hubwalk.parsing.page import parse_page
from hubwalk.store.tables import read_page_file

if TYPE_CHECKING:
    from hubwalk.core.graph import Graph


class Extracted(NamedTuple):
    path: str
    title: str
    text: str


def extract(path: AnyPath) -> Extracted:
    """The title and main text of a saved HTML page."""
    page = parse_page(read_page_file(user_path(path), "a saved HTML page"))
    return Extracted(os.fspath(path), page.title, page.text)


def load_graph(source: AnyPath, level: Level = "page", *, self_loops: bool = False) -> "Graph":
    """The graph of a snapshot or an edge list."""
    from hubwalk.snapshot import Snapshot  # numpy and scipy, which `extract` does without
    from hubwalk.store.edgelist import edge_list_graph

    path = user_path(source)
    if path.is_dir():
        return Snapshot(path).graph(level, self_loops=self_loops)
    return edge_list_graph(path, level, self_loops=self_loops)
