"""What can be read without a crawl: graphs, and WARC files."""

from typing import TYPE_CHECKING, Unpack

from hubwalk.core.paths import AnyPath, user_path
from hubwalk.core.sites import Level

if TYPE_CHECKING:
    from hubwalk.core.graph import Graph
    from hubwalk.linkmap import GraphOptions, LinkMap
    from hubwalk.store.verify import Verdict


def load_graph(
    source: AnyPath, level: Level | None = None, **options: Unpack["GraphOptions"]
) -> "Graph":
    """The graph of a snapshot or an edge list."""
    return load_map(source, level, **options).graph


def load_map(
    source: AnyPath, level: Level | None = None, **options: Unpack["GraphOptions"]
) -> "LinkMap":
    """The same as `.graph`, with the links behind its edges and the text behind its nodes."""
    from hubwalk.linkmap import LinkMap  # scipy is slow to import

    return LinkMap(source, level, **options)


def verify(source: AnyPath) -> "Verdict":
    """Check a snapshot, or a WARC file from any tool."""
    from hubwalk.store.reader import Reader
    from hubwalk.store.verify import verify_file, verify_snapshot

    path = user_path(source)
    return verify_file(path) if path.is_file() else verify_snapshot(Reader(path))
