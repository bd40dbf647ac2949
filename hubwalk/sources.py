"""What can be read without a crawl: graphs, and WARC files."""

from typing import TYPE_CHECKING

from hubwalk.core.errors import UsageError
from hubwalk.core.paths import AnyPath, user_path
from hubwalk.core.sites import Level

if TYPE_CHECKING:
    from hubwalk.core.graph import Graph
    from hubwalk.store.verify import Verdict


def load_graph(
    source: AnyPath, level: Level = "page", *, self_loops: bool = False, content_links: bool = False
) -> "Graph":
    """The graph of a snapshot or an edge list."""
    from hubwalk.snapshot import Snapshot
    from hubwalk.store.edgelist import edge_list_graph

    path = user_path(source)
    if path.is_dir():
        return Snapshot(path).graph(level, self_loops=self_loops, content_links=content_links)
    if content_links:
        raise UsageError("The links of an edge list have no region. Leave out --content-links.")
    return edge_list_graph(path, level, self_loops=self_loops)


def verify(source: AnyPath) -> "Verdict":
    """Check a snapshot, or a WARC file from any tool."""
    from hubwalk.store.reader import Reader
    from hubwalk.store.verify import verify_file, verify_snapshot

    path = user_path(source)
    return verify_file(path) if path.is_file() else verify_snapshot(Reader(path, to_upgrade=True))
