"""Commands that score a graph's nodes."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

import hubwalk
from hubwalk.cli.display import work_display
from hubwalk.cli.graphing import (
    choice,
    on_graph,
    random_seed_option,
    refuse_given,
    seed_options,
    size_of,
    top_option,
)
from hubwalk.cli.output import print_facts, print_record, print_rows, print_table, say
from hubwalk.wording import counted

if TYPE_CHECKING:
    from hubwalk.analysis import Graph, Ranking
    from hubwalk.linkmap import LinkMap

Names = tuple[str, ...]

# Each method, and the options that it uses.
_METHODS = {
    "pagerank": {"seed", "seeds", "damping", "tolerance", "cluster"},
    "topic": {"damping", "tolerance", "cluster"},
    "trustrank": {"seed", "seeds", "damping", "tolerance", "cluster"},
    "in-degree": set(),
    "linking-sites": set(),
    "walk": {"seed", "seeds", "damping", "steps", "random_seed"},
}
_damping_option = click.option(
    "--damping", type=float, help="The chance of following a link. Default: 0.85."
)
_query_option = click.option(
    "--query", metavar="WORDS", help="The start set of HITS is the best 200 pages of this search."
)
_max_back_option = click.option(
    "--max-back",
    type=click.IntRange(0),
    default=50,
    show_default=True,
    metavar="N",
    help="How many of the nodes that link to one start node join.",
)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _trusted(links: "LinkMap", seed: Names, seeds: Names) -> dict[str, float]:
    if not (seed or seeds):
        raise click.UsageError("Name the trusted nodes with --seed or --seeds.")
    return links.seeds(seed, seeds)


@click.command()
@on_graph(out_of_core=True)
@top_option()
@click.option("--method", type=choice(*_METHODS), default="pagerank", show_default=True)
@seed_options("Jump to this node only. Repeats.")
@_damping_option
@click.option("--tolerance", type=float, help="A bound on the L1 error. Default: 1e-10.")
@click.option("--steps", type=int, metavar="N", help="The length of the walk.")
@click.option("--cluster", metavar="ADDRESS", help="Run PageRank on Ray: HOST:PORT, or local.")
@random_seed_option
def rank(links: "LinkMap", format: str, top: int, method: str, **options: Any) -> None:
    """Rank the nodes of a snapshot, an edge list or a graph folder.

    \b
    pagerank       where a random surfer spends its time; personalised with --seed
    topic          PageRank that jumps to pages by their relevance
    trustrank      PageRank that jumps to trusted seeds
    in-degree      the nodes on other sites that link to a node
    linking-sites  the other sites that do
    walk           the share of one long random walk's visits
    """
    from hubwalk import analysis

    refuse_given(f"with --method {method}", *sorted(options.keys() - _METHODS[method]))
    seed, seeds, graph = options.pop("seed"), options.pop("seeds"), links.graph
    chosen = _given(**{name: it for name, it in options.items() if name in _METHODS[method]})
    if seed or seeds or method == "trustrank":
        chosen["jump"] = _trusted(links, seed, seeds)
    if "tolerance" not in _METHODS[method]:
        links.warn_of_memory(f"--method {method}")
    ranking: Ranking
    if method == "walk":
        ranking = visits = analysis.visit_shares(graph, **chosen)
        ending = (
            f"{counted(visits.rounds, 'step')} at damping {visits.damping:g}, "
            f"L1 error about {visits.residual:.1g}"
        )
    elif method in ("in-degree", "linking-sites"):
        ranking = (analysis.in_degree if method == "in-degree" else analysis.linking_sites)(graph)
        ending = "counted exactly"
    else:
        ranking = hubwalk.rank(graph, topic=method == "topic", **chosen)
        ending = f"{counted(ranking.rounds, 'round')}, L1 error at most {ranking.residual:.2g}"
    _print_scores(graph, analysis.Score._fields, ranking.numbered(top), format)
    say(f"{size_of(graph)}; {ending}.")


def _print_scores(
    graph: "Graph", fields: Names, rows: Iterable[tuple[int, Any]], format: str
) -> None:
    """Each row comes with its node's number."""
    if isinstance(graph.names, range):  # or a table would write node 1000 as 1,000
        rows = ((at, (str(at), *row[1:])) for at, row in rows)
    if (crawled := graph.crawled) is None:
        print_rows(fields, (row for _, row in rows), format)
    else:
        print_rows((*fields, "crawled"), ((*row, bool(crawled[at])) for at, row in rows), format)


def _base_set(
    links: "LinkMap", seed: Names, seeds: Names, max_back: int, chance: int, query: str | None
) -> "Graph":
    from hubwalk.analysis import neighbourhood

    if not (seed or seeds) and query is None:
        refuse_given("without a start set", "max_back")
        return links.graph
    start = list(links.seeds(seed, seeds))
    if query is not None:
        with work_display("Indexing") as show:
            start += links.matching(query, on_progress=show)
    return neighbourhood(links.graph, start, max_back=max_back, random_seed=chance)


@click.command()
@on_graph()
@top_option()
@click.option("--by", type=choice("authority", "hub"), default="authority", help="The rows' order.")
@seed_options("Use only the neighbourhood of this start node. Repeats.", "--start")
@_query_option
@_max_back_option
@click.option("--tolerance", type=float, help="A smaller L1 error to aim for than 1e-9.")
@random_seed_option
def hits(
    links: "LinkMap",
    format: str,
    top: int,
    by: str,
    query: str | None,
    seed: Names,
    seeds: Names,
    max_back: int,
    tolerance: float | None,
    random_seed: int,
) -> None:
    """Find hubs and authorities, in a whole graph or around a start set."""
    from hubwalk.analysis.authority import HitsScore, hits

    if not (has_start := bool(seed or seeds) or query is not None):
        refuse_given("without a start set", "random_seed")
    graph = _base_set(links, seed, seeds, max_back, random_seed, query)
    found = hits(graph, **_given(tolerance=tolerance))
    rows = zip(found.by(by).order(top), found.top(top, by), strict=True)
    _print_scores(graph, HitsScore._fields, rows, format)
    ending = f"{counted(found.hubs.rounds, 'round')}, residual {found.hubs.residual:.2g}"
    if not graph.edge_count:
        ending = "all scores are 0" + ", as no link leaves its host" * has_start
    say(f"{size_of(graph)}; {ending}.")


@click.command()
@on_graph()
@top_option()
@click.option(
    "--method",
    type=choice("pagerank", "topic", "in-degree", "linking-sites", "authority", "hub", "hits"),
    default="pagerank",
    show_default=True,
    help="hits is authority.",
)
@seed_options("The seeds of PageRank, or the start set of HITS. Repeats.")
@_query_option
@_damping_option
@_max_back_option
@click.option("--changes", type=int, metavar="N", help="Edges to redirect. Default: 1%, to 1,000.")
@click.option("--trials", default=10, show_default=True, metavar="N")
@random_seed_option
def stability(
    links: "LinkMap",
    format: str,
    method: str,
    query: str | None,
    seed: Names,
    seeds: Names,
    damping: float | None,
    max_back: int,
    **options: Any,
) -> None:
    """Measure how far the top ranks move when a few links change."""
    from hubwalk import analysis
    from hubwalk.analysis.perturbing import Movement

    is_hits, graph = method in ("authority", "hub", "hits"), links.graph
    used = {"seed", "seeds", "max_back", "query"} if is_hits else _METHODS[method]
    refuse_given(
        f"with --method {method}", *sorted({"seed", "seeds", "damping", "max_back", "query"} - used)
    )
    chosen = _given(damping=damping)
    if is_hits:
        graph = _base_set(links, seed, seeds, max_back, options["random_seed"], query)
    elif seed or seeds:
        chosen["jump"] = links.seeds(seed, seeds)
    rankers: dict[str, Any] = {
        "pagerank": analysis.pagerank,
        "topic": analysis.topic_pagerank,
        "in-degree": analysis.in_degree,
        "linking-sites": analysis.linking_sites,
        "hub": lambda it: analysis.hits(it).hubs,
    }
    ranker = rankers.get(method, lambda it: analysis.hits(it).authorities)
    found = analysis.stability(graph, lambda it: ranker(it, **chosen), **options)
    gap = analysis.eigengap(graph) if is_hits else None
    if format != "table":
        top = [row._asdict() for row in found.top]
        print_record({"method": method, "eigengap": gap, **asdict(found), "top": top}, format)
        return
    print_facts(
        [
            ("changed", f"{found.changes:,} of {graph.edge_count:,} edges, {found.trials:,} times"),
            ("overlap", f"{found.overlap:.0%} of the top {len(found.top):,} stay in it"),
            ("moves", f"{found.mean_move:.1f} places on average, {found.largest_move:,} at most"),
            ("eigengap", None if gap is None else f"{gap:.3g}"),
        ]
    )
    print()
    print_table(Movement._fields, [(*row[:4], f"{row.stays:.0%}") for row in found.top])


@click.command()
@on_graph()
@top_option()
@seed_options("A trusted node. Repeats.", "--trusted")
@_damping_option
def spam(
    links: "LinkMap", format: str, top: int, seed: Names, seeds: Names, damping: float | None
) -> None:
    """List the nodes whose PageRank trusted seeds do not account for."""
    from hubwalk.analysis.spam import SpamScore, link_farms, spam_mass

    trusted = _trusted(links, seed, seeds)
    found = spam_mass(links.graph, trusted, **_given(damping=damping))
    farms = link_farms(links.graph, trusted=trusted)
    farm_of = {node: number for number, farm in enumerate(farms) for node in farm.members}
    rows = ((*row, farm_of.get(row.node)) for row in found.top(top))
    print_rows((*SpamScore._fields, "farm"), rows, format)
    error = max(found.pagerank.residual, found.trustrank.residual)
    suspects = counted(len(farms), "suspected link farm")
    say(f"{size_of(links.graph)}; L1 errors at most {error:.2g}; {suspects}.")


@click.command()
@on_graph("host")
@click.argument("node")
@top_option()
def similar(links: "LinkMap", format: str, node: str, top: int) -> None:
    """Find sites like this one: those that are linked to together with it."""
    from hubwalk.analysis.citations import Similar, similar

    name = links.find(node)
    print_rows(Similar._fields, found := similar(links.graph, name, top), format)
    if not found:
        say(f"Nothing links both to {name} and to another node.")
