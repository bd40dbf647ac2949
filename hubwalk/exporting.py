"""Choosing what an export holds, and adding ranks to it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, Unpack, get_args

from hubwalk.analysis import hits, pagerank
from hubwalk.core.errors import UsageError
from hubwalk.core.paths import AnyPath, user_path
from hubwalk.core.sites import LEVELS, Level
from hubwalk.linkmap import Edge, GraphOptions, LinkMap
from hubwalk.store.exports import replacing, write_gexf
from hubwalk.store.reader import Page, PageLink, Reader
from hubwalk.store.rows import WRITERS, Rows
from hubwalk.store.tables import header_words

Content = Literal["graph", "nodes", "pages", "links"]


def export(
    source: AnyPath,
    path: AnyPath,
    *,
    what: Content | None = None,
    level: Level | None = None,
    keep_template: bool = False,
    **options: Unpack[GraphOptions],
) -> str:
    """Write a snapshot's graph, pages or links, or an edge list's graph, and say what was written.

    The format follows the extension. What is not given follows the file's name
    (pages.csv, links.csv, pages.gexf, domains.gexf), and is else the host graph.
    """
    source, path = user_path(source), user_path(path)
    if path.exists() and source.exists() and path.samefile(source):
        raise UsageError(f"{path} is the source itself. Name another file.")
    format = path.suffix.lower().removeprefix(".")
    if format not in ("gexf", *WRITERS):
        raise UsageError(
            f"Cannot tell a format from {path.name}. End it in .gexf, .csv, .json or .jsonl."
        )
    words = {word.removesuffix("s") for word in header_words(path.stem)}
    named_level = next((name for name in reversed(LEVELS) if name in words), None)
    what = what or ("graph" if format == "gexf" else _content_named(words, named_level))
    if what not in get_args(Content):
        raise UsageError(f"Cannot export {what!r}. Choose from {', '.join(get_args(Content))}.")
    if format == "gexf" and what != "graph":
        raise UsageError(
            f"GEXF holds a graph, not the {what}. End the file's name in .csv or .jsonl."
        )
    if what in ("pages", "links") and level not in (None, "page"):
        raise UsageError(f"The {what} have no level. For the {level} graph, add --what graph.")
    if keep_template and what != "pages":
        raise UsageError("--keep-template is for the text of pages. Leave it out.")
    if what in ("pages", "links") and source.is_file():
        raise UsageError(f"An edge list has no {what}. Add --what graph.")
    usable = {"pages": set(), "links": {"content_links"}}.get(what, options.keys())
    for name, value in options.items():
        if value and value != "links" and name not in usable:
            raise UsageError(
                f"--{name.replace('_', '-')} does not choose the {what}. Leave it out, or "
                "list a graph's links with `hubwalk edges --links`."
            )
    if what == "pages":
        pages = Reader(source).pages(None, None, False, keep_template)
        return f"{_write(path, format, Page._fields, pages):,} pages"
    if what == "links":
        links = Reader(source).links(content_only=options.get("content_links", False))
        return f"{_write(path, format, PageLink._fields, links):,} links"

    level = level or named_level or "host"
    graph = LinkMap(source, level, **options).graph
    if what == "graph" and format != "gexf":
        _write(path, format, Edge._fields, graph.edges(counts=True))
        return f"the {graph.edge_count:,} edges of the {level} graph"
    authority = hits(graph)
    attributes = {
        **graph.attributes,
        "pagerank": pagerank(graph).scores,
        "hub": authority.hubs.scores,
        "authority": authority.authorities.scores,
    }
    if what == "nodes":
        columns = [values.tolist() for values in attributes.values()]
        _write(path, format, ("node", *attributes), zip(graph.names, *columns, strict=True))
        return f"the {graph.node_count:,} nodes of the {level} graph"
    with replacing(path) as file:
        write_gexf(file, graph, attributes)
    return f"the {level} graph of {graph.node_count:,} nodes and {graph.edge_count:,} edges"


def _content_named(words: set[str], named_level: Level | None) -> Content:
    if words & {"node", "rank", "pagerank"}:
        return "nodes"
    if words & {"graph", "edge"} or named_level not in (None, "page"):
        return "graph"
    return "links" if "link" in words else "pages" if "page" in words else "graph"


def _write(path: Path, format: str, fields: Sequence[str], rows: Rows) -> int:
    count = 0

    def counted() -> Iterator[Sequence[Any]]:
        nonlocal count
        for row in rows:
            count += 1
            yield row

    with replacing(path) as file:
        WRITERS[format](file, fields, counted())
    return count
