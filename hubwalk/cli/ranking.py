"""Commands on the link graph."""

from collections.abc import Callable
from typing import Any

import click

import hubwalk
from hubwalk.cli.output import (
    content_links_option,
    format_option,
    keep_template_option,
    print_rows,
    say,
)
from hubwalk.core.sites import LEVELS, Level

_LEVEL = click.Choice(LEVELS, case_sensitive=False)
_self_loops_option = click.option(
    "--self-loops", is_flag=True, help="Keep links from a node to itself, such as within a host."
)


def _ranking_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        format_option,
        content_links_option,
        _self_loops_option,
        click.option(
            "--top",
            type=click.IntRange(0),
            default=20,
            show_default=True,
            metavar="N",
            help="0 is all.",
        ),
        click.option(
            "--level", type=_LEVEL, default="page", show_default=True, help="What a node is."
        ),
        click.argument("source"),
    ):
        command = option(command)
    return command


@click.command()
@_ranking_options
@click.option("--method", type=click.Choice(["pagerank"], case_sensitive=False), default="pagerank")
@click.option("--damping", default=0.85, show_default=True, help="The chance of following a link.")
@click.option("--tolerance", default=1e-10, show_default=True, help="A bound on the L1 error.")
def rank(
    source: str,
    level: Level,
    top: int,
    self_loops: bool,
    content_links: bool,
    format: str,
    method: str,
    damping: float,
    tolerance: float,
) -> None:
    """Rank the nodes of a snapshot or an edge list by PageRank."""
    from hubwalk.analysis import Score, pagerank

    graph = hubwalk.load_graph(source, level, self_loops=self_loops, content_links=content_links)
    print_rows(
        Score._fields, pagerank(graph, damping=damping, tolerance=tolerance).top(top), format
    )


@click.command()
@_ranking_options
@click.option(
    "--by", type=click.Choice(["authority", "hub"]), default="authority", help="The order of rows."
)
def hits(
    source: str, level: Level, top: int, self_loops: bool, content_links: bool, format: str, by: str
) -> None:
    """Find the hubs and authorities of a snapshot or an edge list."""
    from hubwalk.analysis.authority import HitsScore, hits

    graph = hubwalk.load_graph(source, level, self_loops=self_loops, content_links=content_links)
    print_rows(HitsScore._fields, hits(graph).top(top, by), format)


@click.command()
@click.argument("folder", metavar="DIR")
@click.argument("file")
@click.option(
    "--what",
    type=click.Choice(["graph", "nodes", "pages", "links"], case_sensitive=False),
    help="Default: by the file's name, else graph.",
)
@click.option("--level", type=_LEVEL, help="Default: by the file's name, else host.")
@_self_loops_option
@content_links_option
@keep_template_option
def export(folder: str, file: str, **options: Any) -> None:
    """Write a graph, pages or links as GEXF, CSV or JSON.

    \b
    hosts.gexf   the host graph, with ranks    pages.gexf   the page graph
    hosts.csv    its edges and their weights   pages.csv    the pages, with text
    nodes.csv    its nodes and their ranks     links.csv    the links, with anchors
    """
    written = hubwalk.open(folder).export(file, **options)
    say(f"Wrote {written} to {file}.")
