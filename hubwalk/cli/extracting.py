"""Commands that parse documents: saved ones, and a snapshot's again."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import click

import hubwalk
from hubwalk.cli.output import as_of_option, format_option, harmless, print_facts, print_rows, say
from hubwalk.core.errors import InputError
from hubwalk.wording import counted

if TYPE_CHECKING:
    from hubwalk.parsing.metadata.reading import Metadata
    from hubwalk.parsing.views import View


def metadata_fields(*, is_brief: bool = False) -> Sequence[str]:
    from hubwalk.parsing.metadata.reading import Metadata

    return ("language", "author", "published") if is_brief else Metadata._fields


def metadata_cells(metadata: "Metadata | None", fields: Sequence[str]) -> list[Any]:
    if metadata is None:
        return [None] * len(fields)
    values = metadata._asdict() | {"media": [it._asdict() for it in metadata.media]}
    return [values[field] for field in fields]


@click.command()
@click.argument("sources", metavar="FILE...", nargs=-1, required=True)
@click.option("--markdown", is_flag=True, help="Keep headings, lists, tables and code.")
@click.option("--structure", is_flag=True, help="Add the records, and the boilerplate by region.")
@click.option("--metadata", is_flag=True, help="Add language, author, date, media and more.")
@click.option("--url", metavar="URL", help="The address that relative links start from.")
@click.option("--one-site", is_flag=True, help="Leave out the lines that the files repeat.")
@as_of_option
@format_option
def extract(sources: tuple[str, ...], format: str, **options: Any) -> int:
    """Print the title and main text of saved HTML pages, PDFs and texts.

    A folder stands for the documents in it, and a snapshot for its pages; - is the standard
    input. A file that cannot be read is reported, and the others are still printed.
    """
    failures = 0

    def report(error: InputError) -> None:
        nonlocal failures
        say(f"hubwalk: {error}")
        failures += 1

    views = hubwalk.extract_all(
        [sys.stdin.buffer.read() if it == "-" else it for it in sources], on_error=report, **options
    )
    if format == "table":  # the text is the point here, so it is not cut to a cell
        for number, view in enumerate(views):
            print("\n" * bool(number) + harmless(f"==> {view.path} <=="))
            _print_view(view, is_markdown=options["markdown"])
        return 1 if failures else 0
    extra = metadata_fields() if options["metadata"] else ()
    fields: Sequence[str] = ("path", "title", "text")
    if options["structure"]:
        is_flat = format == "csv"
        fields = (
            ("path", "region", "title", "text", "link")
            if is_flat
            else (*fields, "records", "intro", "boilerplate")
        )
    rows = (
        (*row, *metadata_cells(view.metadata, extra), *[view.flag] * bool(extra))
        for view in views
        for row in _rows(view, format)
    )
    print_rows((*fields, *extra, *["flag"] * bool(extra)), rows, format)
    return 1 if failures else 0


def _rows(view: "View", format: str) -> Iterator[Iterable[Any]]:
    """One for the document; but in CSV, one for each of its records and regions."""
    if view.records is None or view.boilerplate is None:
        yield view[:3]
    elif format == "csv":
        yield from [(view.path, "intro", None, view.intro, None)] * bool(view.intro)
        yield from ((view.path, "content", *record) for record in view.records)
        yield from ((view.path, it, None, text, None) for it, text in view.boilerplate.items())
    else:
        yield *view[:3], [record._asdict() for record in view.records], view.intro, view.boilerplate


def _print_view(view: "View", *, is_markdown: bool) -> None:
    if found := view.metadata:
        print_facts(
            [
                ("title", view.title or "-"),
                ("flag", view.flag),
                *((it, getattr(found, it)) for it in ("headline", "site_name", "language")),
                *((it, getattr(found, it)) for it in ("author", "published", "description")),
                ("keywords", ", ".join(found.keywords)),
                *((f"dc.{name}", "; ".join(it)) for name, it in found.dublin_core.items()),
                *((name, "; ".join(it)) for name, it in found.open_graph.items()),
                ("json_ld", counted(len(found.json_ld), "object") if found.json_ld else None),
                *((it.kind, f"{it.url} {it.caption or it.alt}") for it in found.media),
            ]
        )
    elif not (is_markdown and view.text.startswith("# ")):
        print(harmless(view.title))
    if view.records is None or view.boilerplate is None:
        print(harmless(f"\n{view.text}"))
        return
    if view.intro:
        print(harmless(f"\n[intro]\n{view.intro}"))
    for number, (title, text, link) in enumerate(view.records, 1):
        print(harmless("\n".join(filter(None, [f"\n[record {number}] {title}", link, text]))))
    for region, text in view.boilerplate.items():
        print(harmless(f"\n[boilerplate: {region}]\n{text}"))


@click.command()
@click.argument("folder", metavar="DIR")
def reparse(folder: str) -> None:
    """Parse a snapshot's pages again from its WARC, without a request.

    Texts, links and outcomes are replaced, and duplicates and relevance follow.
    """
    done = hubwalk.reparse(folder)
    say(f"Parsed {counted(done.pages, 'page')} again, of which {done.changed:,} changed.")
    if done.gained:
        say(f"{done.gained:,} of them could not be read before.")
    if done.failed:
        say(f"{counted(done.failed, 'page')} could not be parsed, and stayed as before.")
    if done.new_urls:
        say(f"They link to {counted(done.new_urls, 'new URL')}, which a resumed crawl takes up.")
