"""Commands that move captures into and out of a snapshot."""

import sys
from typing import TYPE_CHECKING, Any

import click

import hubwalk
from hubwalk.cli.display import work_display
from hubwalk.cli.graphing import choice, node_list_option, view_options
from hubwalk.cli.output import format_option, keep_template_option, print_record, quoted, say
from hubwalk.cli.process import prepare_for_crawl
from hubwalk.cli.settings import given_settings, setting_options
from hubwalk.config.settings import SETTINGS_OF_IMPORT
from hubwalk.core.sites import LEVELS
from hubwalk.wording import counted

if TYPE_CHECKING:
    from hubwalk.removing import Removed

_MOST_NAMED, _MOST_FAULTS = 5, 20


@click.command()
@click.argument("source")
@click.argument("file")
@click.option(
    "--what",
    type=choice("graph", "nodes", "pages", "links", "captures"),
    help="Default: by the file's name, else graph.",
)
@click.option("--level", type=choice(*LEVELS), help="Default: by the file's name, else host.")
@view_options
@node_list_option
@keep_template_option
@click.option(
    "--bodies/--no-bodies", default=True, help="With or without the pages' bodies and text."
)
@click.option("--title", metavar="TEXT", help="Of a WACZ, for its citation. Default: the folder's.")
@click.option(
    "--author", "authors", multiple=True, metavar='"FAMILY, GIVEN"', help="The same. Repeats."
)
def export(source: str, file: str, **options: Any) -> None:
    """Write a snapshot, a table or a graph; of an edge list, its graph.

    \b
    birds.wacz   all of it, to share, replay and cite
    pages.csv    the pages, with text          hosts.gexf   the host graph, with ranks
    links.csv    the links, with anchors       pages.gexf   the page graph
    hosts.csv    the edges between hosts       hosts.txt    Common Crawl's vertices and edges
    nodes.csv    the hosts and their ranks    web.graph    a folder, for graphs beyond memory

    A table can also be .parquet, .jsonl or .json, and a graph .graphml. Text can end in .gz.
    """
    prepare_for_crawl()  # so that SIGTERM, too, takes the unfinished file away
    with work_display("Exporting") as show:
        written = hubwalk.export(source, file, on_progress=show, **options)
    say(
        f"Wrote {written}."
        if written.lower().endswith((".txt", ".gz"))
        else f"Wrote {written} to {file}."
    )


@click.command("import")
@click.argument("folder", metavar="DIR")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@setting_options(SETTINGS_OF_IMPORT)
@format_option
def import_(folder: str, files: tuple[str, ...], format: str, **flags: Any) -> int:
    """Add WARC, ARC and WACZ files to a snapshot, which is made if there is none.

    A damaged record is reported, and the rest is read. With a --topic or examples, the pages
    get a relevance. No request is made.
    """
    prepare_for_crawl()
    with work_display("Importing") as show:
        result = hubwalk.import_archives(folder, files, on_progress=show, **given_settings(flags))
    for file, offset, fault in result.faults[:_MOST_FAULTS]:
        say(f"hubwalk: {file}{'' if offset is None else f', byte {offset:,}'}: {fault}.")
    if more := result.faults[_MOST_FAULTS:]:
        say(f"hubwalk: and {len(more):,} more; --format json lists them.")
    if format != "table":
        print_record(vars(result) | {"faults": [it._asdict() for it in result.faults]}, format)
    rest = {
        "there already": result.known,
        "skipped, such as DNS and POST": result.skipped,
        "damaged or incomplete": result.damaged,
    }
    say(
        f"Imported {counted(result.responses, 'response')} and "
        + counted(result.revisits, "revisit")
        + "".join(f"; {count:,} {name}" for name, count in rest.items() if count)
        + f".\nNext: hubwalk status {quoted(folder)}"
    )
    return 1 if result.failed_files else 0


@click.command()
@click.argument("folder", metavar="DIR")
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
def merge(folder: str, sources: tuple[str, ...]) -> None:
    """Add snapshots to the one in DIR, which is made if there is none.

    The sources stay as they are. Each URL keeps all its captures, and the latest stands for it.
    """
    result = hubwalk.merge(folder, sources)
    known = f"; {result.known:,} were there already" * bool(result.known)
    say(f"Added {counted(result.captures, 'capture')} to {folder}{known}.")


@click.command()
@click.argument("folder", metavar="DIR")
@click.argument("names", metavar="URL|SITE...", nargs=-1)
@click.option(
    "--site", "sites", multiple=True, metavar="SITE", help="A site, also by a URL. Repeats."
)
@click.option("--dry-run", is_flag=True, help="Only say what would go.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask on a terminal.")
def remove(
    folder: str, names: tuple[str, ...], sites: tuple[str, ...], dry_run: bool, yes: bool
) -> int:
    """Take pages or sites out of a snapshot for good, WARC included.

    A URL is one page, and a bare name such as example.org a site with its subdomains. No crawl,
    import or merge brings them back.
    """
    if dry_run or (sys.stdin.isatty() and not yes):
        say(f"This deletes {_in_words(hubwalk.remove(folder, names, sites=sites, dry_run=True))}")
        if dry_run or not click.confirm("It cannot be undone. Go on?", err=True):
            return 0 if dry_run else 1
    say(f"Removed {_in_words(hubwalk.remove(folder, names, sites=sites))}")
    return 0


def _in_words(removed: "Removed") -> str:
    text = f"{counted(removed.captures, 'capture')} of {counted(removed.urls, 'URL')}"
    text += f" on {_some(removed.hosts)}." if removed.hosts else "."
    if removed.left:
        text += f"\nThe same text, or the end of a redirect, stays at {_some(removed.left)}."
    return text


def _some(names: list[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + " and more" * bool(names[_MOST_NAMED:])
