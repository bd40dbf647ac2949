"""Commands that find pages, and show one."""

import re
import sys
from typing import TYPE_CHECKING

import click

import hubwalk
from hubwalk.cli.display import work_display
from hubwalk.cli.graphing import choice, refuse_given, relevant_option, top_option
from hubwalk.cli.output import (
    as_of_option,
    format_option,
    harmless,
    print_facts,
    print_record,
    print_rows,
    print_table,
    say,
)
from hubwalk.cli.reading import folder_argument, print_some
from hubwalk.wording import counted

if TYPE_CHECKING:
    from hubwalk.searching import Hit, Period, Point

_WIDTH, _BAR_WIDTH = 96, 40


class _TakesAnyWords(click.Command):
    """A word with one dash belongs to the query, as in `search birds owl -barn`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        is_word = [it[:1] == "-" and it[:2] != "--" and it != "-h" for it in args[:end]]
        words = [f" {it}" if is_it else it for it, is_it in zip(args, is_word, strict=False)]
        return super().parse_args(ctx, words + args[end:])


@click.command(cls=_TakesAnyWords)
@folder_argument
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@top_option(10)
@click.option(
    "--per-site",
    type=click.IntRange(0),
    default=3,
    show_default=True,
    metavar="N",
    help="Pages of one site, while others have matches. 0 gives a plain ranking.",
)
@relevant_option
@click.option("--trend", is_flag=True, help="Chart the share of pages that match, over time.")
@click.option("--period", type=choice("run", "day", "month", "year"), help="A step of that chart.")
@as_of_option
@format_option
def search(
    folder: str,
    words: tuple[str, ...],
    top: int,
    per_site: int,
    relevant_only: bool,
    trend: bool,
    period: "Period | None",
    as_of: str | None,
    format: str,
) -> None:
    """Search the titles, texts and incoming anchors of a snapshot's pages.

    \b
    barn owl              both words, in any form    "barn owl"      this phrase
    owl OR hawk           either                     owl -barn       but not barn; also NOT
    site:example.org      on this site               migrat*         words that begin so
    after:2026-01         seen then or later         before:2026-07  seen earlier

    The first search builds an index.
    """
    from hubwalk.searching import Hit

    snapshot, query = hubwalk.open(folder, as_of), " ".join(words)
    for word in (it.strip() for it in words if re.fullmatch(" -[a-zA-Z]", it)):
        say(f"{word} is no option, and leaves out the pages with that word.")
    if trend or period:
        refuse_given("with --trend", "top", "per_site")
        with work_display("Indexing") as show:
            points = snapshot.trend(query, period, relevant_only=relevant_only, on_progress=show)
        _print_trend(points, format)
        if not points:
            say("No page was seen in that time.")
        return
    with work_display("Indexing") as show:
        hits = snapshot.search(
            query, top=top, per_site=per_site, relevant_only=relevant_only, on_progress=show
        )
    if format == "table":
        _print_hits(hits, is_grouped=per_site > 0)
    else:
        print_rows(Hit._fields[:-1], (hit[:-1] for hit in hits), format)
    say(f"{counted(hits.total, 'page')} found." if hits else "No page matches.")


def _print_hits(hits: list["Hit"], *, is_grouped: bool) -> None:
    site = None
    for hit in hits:
        if is_grouped and hit.site != site:
            click.secho(site := hit.site, fg="green")
        copies = f", and {counted(hit.duplicates, 'near-duplicate')}" * bool(hit.duplicates)
        title = harmless(hit.title[:_WIDTH] + "…" * bool(hit.title[_WIDTH:])) or "(no title)"
        click.secho(f"  {title}", bold=True)
        click.secho(f"  {hit.url}  ({hit.score:.3g}, {hit.fetched_at:%Y-%m-%d}{copies})", dim=True)
        text = harmless(hit.snippet)
        for start, end in reversed(hit.marks):
            text = text[:start] + click.style(text[start:end], fg="yellow") + text[end:]
        click.echo(f"  {text}\n")


def _print_trend(points: list["Point"], format: str) -> None:
    from hubwalk.searching import Point

    if format != "table":
        print_rows(Point._fields, points, format)
        return
    most = max((point.share for point in points), default=0) or 1
    rows = [
        (*it[:3], f"{it.share:6.1%}", "█" * round(_BAR_WIDTH * it.share / most)) for it in points
    ]
    print_table((*Point._fields, ""), rows)


@click.command()
@folder_argument
@click.argument("url")
@click.option("--as-of", metavar="DATE", help="The capture nearest to this date, before or after.")
@click.option("--raw", is_flag=True, help="Print the archived body itself.")
@format_option
def show(folder: str, url: str, as_of: str | None, raw: bool, format: str) -> None:
    """Show a page's text at some time, all its captures, and the links to it then."""
    snapshot = hubwalk.open(folder)
    if raw:
        refuse_given("with --raw", "format")
        body = snapshot.body(url, as_of)
        if sys.stdout.isatty():
            print(harmless(body.decode(errors="replace").replace("\r\n", "\n")))
        else:
            sys.stdout.buffer.write(body)
        return
    page = snapshot.show(url, as_of)
    if format != "table":
        record = {name: it for name, it in vars(page).items() if not name.startswith("warc_")}
        listed = "history", "in_links", "out_links"
        lists = {name: [it._asdict() for it in record[name]] for name in listed}
        print_record(record | lists, format)
        return
    print_facts(
        [
            ("url", page.url),
            ("captured", page.fetched_at),
            ("outcome", page.outcome + f", HTTP {page.status}" * bool(page.status)),
            ("redirects to", page.redirect_to),
            ("title", page.title),
            ("relevance", None if page.relevance is None else f"{page.relevance:.2f}"),
        ]
    )
    if page.text:
        print(f"\n{harmless(page.text)}")
    print()
    print_table(
        ("", "captured", "outcome", "status", "version", "detail"),
        [
            ("→" * it.is_shown, *it[:3], it.version, it.redirect_to or it.detail)
            for it in page.history
        ],
    )
    print_some(("linked from", "anchor"), [it[:2] for it in page.in_links])
