"""The command that tells what changed."""

from typing import TYPE_CHECKING, Any

import click

import hubwalk
from hubwalk.cli.graphing import choice, graph_options, refuse_given
from hubwalk.cli.output import format_option, print_facts, print_record, print_rows, print_table
from hubwalk.core.sites import LEVELS
from hubwalk.wording import days_in_words, half_life_in_words

if TYPE_CHECKING:
    from hubwalk.comparing import Diff

_IN_SUMMARY, _BAR_WIDTH = 10, 40
_PARTS = ("pages", "edges", "ranks", "lifetimes", "curves")
_CHANGES = "new changed moved gone blocked failed not_revisited unchanged".split()


@click.command()
@click.argument("before", metavar="DIR")
@click.argument("after", metavar="[LATER_DIR]", required=False)
@click.option("--from", "start", metavar="DATE", help="Default: just before the last recrawl.")
@click.option("--to", "--as-of", "end", metavar="DATE", help="Default: now.")
@click.option(
    "--what", type=choice(*_PARTS), help="One part, in full. Default: all; in CSV, pages."
)
@click.option(
    "--change", "changes", type=choice(*_CHANGES), multiple=True, help="Only such pages. Repeats."
)
@click.option(
    "--level", type=choice(*LEVELS), default="host", help="Of edges and ranks. Default: host."
)
@graph_options("groups", "group_column", "content_links", "no_nofollow", "no_internal", "sites")
@format_option
def diff(
    before: str,
    after: str | None,
    what: str | None,
    changes: tuple[str, ...],
    format: str,
    **options: Any,
) -> None:
    """Compare two dates of a snapshot, or two snapshots.

    It lists the pages that are new, changed, moved and gone, apart from those of which nothing is
    known; the edges gained and lost; the ranks that moved; and how long pages last.
    """
    if what not in (None, "pages"):
        refuse_given(f"with --what {what}", "changes")
    found = hubwalk.diff(before, after, **options)
    if what or changes or format in ("csv", "jsonl"):
        print_rows(*_part(found, what or "pages", changes), format)
    elif format == "json":
        parts = {name: _part(found, name, ()) for name in _PARTS[:-2]}
        lists = {
            name: [dict(zip(fields, row, strict=True)) for row in rows]
            for name, (fields, rows) in parts.items()
        }
        dates = {"from": found.dates[0], "to": found.dates[1]}
        lifetimes = [it._asdict() for it in found.lifetimes]
        print_record({**dates, "counts": found.counts, **lists, "lifetimes": lifetimes}, format)
    else:
        _print_summary(found)


def _part(found: "Diff", what: str, changes: tuple[str, ...]) -> tuple[tuple[str, ...], list[Any]]:
    from hubwalk.comparing import EdgeChange, Lifetime, Mover
    from hubwalk.fates import PageChange

    match what:
        case "pages":
            return PageChange._fields, found.pages(*changes)
        case "edges":
            return EdgeChange._fields, found.edges
        case "ranks":
            return Mover._fields, found.movers
        case "lifetimes":
            return Lifetime._fields[:-1], [it[:-1] for it in found.lifetimes]
    points = [(it.tld, *point) for it in found.lifetimes for point in it.curve]
    return ("tld", "age_days", "surviving"), points


def _print_summary(found: "Diff") -> None:
    from hubwalk.fates import ROTATES

    counts = [(name.replace("_", " "), count) for name, count in found.counts.items()]
    rotating = sum(bool(it.detail) for it in found.pages("unchanged"))
    but = f"{rotating:,} {ROTATES}" if rotating else None
    print_facts([("from", found.dates[0]), ("to", found.dates[1]), *counts, ("of those", but)])
    pages = [it for name in _CHANGES[:-2] for it in found.pages(name)[:_IN_SUMMARY]]
    rows = [
        (
            it.change,
            it.url,
            None if it.similarity is None else f"{it.similarity:.0%}",
            it.moved_to or it.detail,
        )
        for it in pages
    ]
    total = sum(found.counts[name] for name in _CHANGES[:-2])
    _print_section(("change", "url", "alike", "detail"), rows, total, "pages")
    edges = [
        (it.change, *it[:2], it.links)
        for change in ("gained", "lost")
        for it in [edge for edge in found.edges if edge.change == change][:_IN_SUMMARY]
    ]
    _print_section(("edge", "source", "target", "links"), edges, len(found.edges), "edges")
    fields = ("node", "rank before", "after", "score before", "after")
    _print_section(fields, found.movers[:_IN_SUMMARY], len(found.movers), "ranks")
    lives = [(*it[:3], *half_life_in_words(it)) for it in found.lifetimes[:_IN_SUMMARY]]
    fields = ("tld", "pages", "gone", "half-life", "95% interval")
    _print_section(fields, lives, len(found.lifetimes), "lifetimes")
    if found.lifetimes and (whole := found.lifetimes[0]).gone:
        bars = [
            (days_in_words(age), f"{it:6.1%}", "█" * round(_BAR_WIDTH * it))
            for age, it in whole.curve
        ]
        _print_section(("age", "left", ""), bars, 0, "curves")


def _print_section(fields: tuple[str, ...], rows: list[Any], total: int, what: str) -> None:
    if rows:
        print()
        print_table(fields, rows)
    if total > len(rows):
        print(f"and {total - len(rows):,} more; --what {what} lists all")
