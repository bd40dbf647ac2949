"""A graph into a file, with its ranks and communities."""

import re
from pathlib import Path

import numpy as np

from hubwalk.analysis import hits, leiden, pagerank
from hubwalk.core.errors import UsageError
from hubwalk.core.progress import OnWork
from hubwalk.core.sites import Level
from hubwalk.core.threads import hand_back_memory
from hubwalk.linkmap import Edge, GraphOptions, LinkMap
from hubwalk.store.diskarrays import scratch_in
from hubwalk.store.exports import replacing, write_table
from hubwalk.store.graphfiles import (
    Attributes,
    node_rows,
    write_gexf,
    write_graphml,
    write_vertices_and_edges,
)

_WRITERS = {"gexf": write_gexf, "graphml": write_graphml}
GRAPH_FORMATS = (*_WRITERS, "txt", "graph")


def node_attributes(links: LinkMap) -> Attributes:
    graph = links.graph
    communities = leiden(graph).membership  # first, as it needs the most memory
    hand_back_memory()
    authority = hits(graph)
    hand_back_memory()
    attributes = {
        **graph.attributes,
        "pagerank": pagerank(graph).scores,
        "hub": authority.hubs.scores,
        "authority": authority.authorities.scores,
        "community": communities,
    }
    hand_back_memory()
    if (titles := links.titles()) is not None:
        attributes["title"] = np.array(titles, object)
    return attributes


def export_graph(
    links: LinkMap,
    path: Path,
    format: str,
    *,
    as_nodes: bool = False,
    attributes: Attributes | None = None,
) -> str:
    """Says what was written."""
    graph, level = links.graph, links.level
    whole = _in_words(links)
    if as_nodes or format in GRAPH_FORMATS:
        links.warn_of_memory("This export")
    if format == "txt":
        if level == "page":
            raise UsageError("Common Crawl's format holds hosts or domains. Give one as --level.")
        vertices, edges = _pair_of(path)
        if any(it.exists() and it.samefile(links.source) for it in (vertices, edges)):
            raise UsageError(f"This would write over {links.source} itself. Name another file.")
        with replacing(vertices) as first, replacing(edges) as second:
            hosts = links.host_counts() if level == "domain" else None
            write_vertices_and_edges(first, second, graph, hosts)
        return f"{whole} to {vertices} and {edges}"
    if not (as_nodes or format in _WRITERS):
        write_table(path, format, Edge._fields, graph.edges(counts=True))
        return f"the {graph.edge_count:,} edges of the {level} graph"
    attributes = attributes or node_attributes(links)
    if as_nodes:
        names = graph.names
        del links, graph  # the edges make room for Arrow
        hand_back_memory()
        write_table(path, format, ("node", *attributes), node_rows(names, attributes))
        return f"the {len(names):,} nodes of the {level} graph"
    with replacing(path) as file:
        _WRITERS[format](file, graph, attributes)
    return whole


def export_folder(
    source: Path,
    folder: Path,
    level: Level | None,
    on_progress: OnWork | None,
    options: GraphOptions,
) -> str:
    from hubwalk.store.graphfolder import check_vacant  # numba is slow to import

    check_vacant(folder)  # before the long part
    with scratch_in(folder.parent):
        links = LinkMap(source, level, on_progress=on_progress, mapped=True, **options)
        links.save(folder)
    return _in_words(links)


def _in_words(links: LinkMap) -> str:
    graph = links.graph
    return f"the {links.level} graph of {graph.node_count:,} nodes and {graph.edge_count:,} edges"


def _pair_of(path: Path) -> tuple[Path, Path]:
    """Either's name gives both: hosts-edges.txt, or just hosts.txt."""
    found = re.fullmatch(r"(.*?)(vertices|edges)?(\.txt(?:\.gz)?)", path.name, re.I | re.DOTALL)
    assert found
    start = found[1] if found[2] else f"{found[1]}-"
    parts = (found[2] if it == (found[2] or "").lower() else it for it in ("vertices", "edges"))
    vertices, edges = (path.with_name(f"{start}{part}{found[3]}") for part in parts)
    return vertices, edges
