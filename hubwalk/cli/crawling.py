"""Commands that crawl."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import click

import hubwalk
from hubwalk.cli.display import progress_display
from hubwalk.cli.graphing import relevant_option
from hubwalk.cli.output import format_option, print_record, print_table, quoted, say, site_option
from hubwalk.cli.process import INTERRUPTED, prepare_for_crawl
from hubwalk.cli.settings import given_settings, setting_options
from hubwalk.cli.summary import closing_summary, recrawl_summary
from hubwalk.config.files import preset_names
from hubwalk.config.settings import SETTINGS, SETTINGS_OF_RECRAWL
from hubwalk.core.errors import SnapshotError


@click.command()
@click.argument("folder", metavar="DIR")
@click.argument("urls", metavar="[URL...]", nargs=-1)
@click.option("--seeds", metavar="FILE", multiple=True, help="Start URLs, one a line or as CSV.")
@setting_options(SETTINGS.keys() - {"seeds"})  # those are arguments, or in the files of --seeds
@click.option(
    "--config", metavar="FILE", help=f"Settings as TOML, or a preset: {', '.join(preset_names())}."
)
@click.option(
    "--cluster", metavar="ADDRESS", help="Run on the Ray cluster at HOST:PORT, or on a `local` one."
)
@click.option(
    "--shards", type=int, metavar="N", help="Of a cluster's crawl. Default: one for two cores."
)
@click.option("--quiet", "-q", is_flag=True, help="No progress and no summary.")
def crawl(
    folder: str,
    urls: tuple[str, ...],
    seeds: tuple[str, ...],
    config: str | None,
    cluster: str | None,
    shards: int | None,
    quiet: bool,
    **flags: Any,
) -> int:
    """Crawl into the snapshot DIR, or resume it.

    With examples or a --topic, the crawl follows the topic across the web. Without, it maps the
    sites of the start URLs. Ctrl-C stops it, and the same command resumes.
    """
    prepare_for_crawl(has_deadline=cluster is None)  # shards take a while to come back
    settings = given_settings(flags)
    settings.update(cluster=cluster, shards=shards)
    try:
        with progress_display(quiet=quiet) as show:
            snapshot = hubwalk.crawl(
                folder, urls, seed_files=seeds, config=config, on_progress=show, **settings
            )
    except KeyboardInterrupt:
        with suppress(SnapshotError):  # stopped before it began
            if not quiet:
                say(closing_summary(hubwalk.open(folder), interrupted=True))
        return INTERRUPTED
    if not quiet:
        say(closing_summary(snapshot))
    return 0


@click.command()
@click.argument("folder", metavar="DIR")
@site_option
@relevant_option
@setting_options(
    SETTINGS_OF_RECRAWL,
    max_pages="Requests in this recrawl, for the pages most likely to have changed. Default: all.",
    max_bytes="Bytes downloaded in this recrawl, such as 2GB.",
)
@click.option("--quiet", "-q", is_flag=True, help="No progress and no summary.")
def recrawl(
    folder: str, sites: tuple[str, ...], relevant_only: bool, quiet: bool, **flags: Any
) -> int:
    """Ask again for a snapshot's pages, and keep both the old and the new.

    Requests are conditional, and a page that is as it was takes no new space. Settings that are
    not given are the last run's. Ctrl-C stops it, and the same command goes on.
    """
    prepare_for_crawl()
    chosen = given_settings(flags)
    try:
        with progress_display(quiet=quiet) as show:
            snapshot = hubwalk.recrawl(
                folder, sites=sites, relevant_only=relevant_only, on_progress=show, **chosen
            )
    except KeyboardInterrupt:
        if not quiet:
            say(f"Stopped: interrupted.\nGo on: hubwalk recrawl {quoted(folder)}")
        return INTERRUPTED
    if not quiet:
        say(recrawl_summary(snapshot, hubwalk.diff(folder)))
    return 0


@click.command()
@click.argument("folder", metavar="DIR")
@click.argument("sites", metavar="SITE...", nargs=-1, required=True)
@click.option("--undo", is_flag=True, help="Let these sites in again.")
def block(folder: str, sites: tuple[str, ...], undo: bool) -> None:
    """Stop asking these sites and their subdomains, at once if a crawl is running.

    What was fetched stays; `hubwalk remove` takes it out.
    """
    snapshot = hubwalk.open(folder)
    names = snapshot.unblock(*sites) if undo else snapshot.block(*sites)
    say(f"{'No longer blocked' if undo else 'Blocked'}: {', '.join(names)}.")


@click.command()
@click.argument("address", metavar="HOST:PORT")
@click.option("--head", "is_head", is_flag=True, help="Begin a cluster here, at that address.")
@click.option(
    "--data",
    type=click.Path(path_type=Path),
    metavar="FOLDER",
    help="For its shards. Default: ~/.local/share/hubwalk/shards.",
)
@click.option("--cores", type=click.IntRange(0), metavar="N", help="To offer. Default: all.")
def node(address: str, **options: Any) -> None:
    """Make this machine a node of the cluster whose head is at HOST:PORT, until Ctrl-C.

    All need the same secret, in RAY_AUTH_TOKEN or in the ~/.ray/auth_token that the head makes.
    """
    from hubwalk.cluster.connection import NODE_IS_UP
    from hubwalk.cluster.node import run_node

    run_node(address, **options, on_start=lambda: say(f"{NODE_IS_UP} Ctrl-C ends it."))


@click.command()
@click.argument("folder", metavar="[DIR]", required=False)
@format_option
def demo(folder: str | None, format: str) -> None:
    """Run the whole job on a small built-in web, offline.

    The focused crawl is left in DIR (default: hubwalk-demo), with a report on it.
    """
    prepare_for_crawl()
    with progress_display() as show:
        result = hubwalk.run_demo(folder, on_progress=show, on_step=say)
    if format != "table":
        record = {
            "snapshot": str(result.snapshot.folder),
            "report": str(result.report),
            "topic": result.topic,
            "pages": result.pages,
            "harvests": result.harvests,
            "top_hosts": [host._asdict() for host in result.top_hosts],
        }
        print_record(record, format)
        return
    print(f"\nHarvest: the share of {result.pages} requested pages that are about {result.topic}\n")
    for strategy, harvest in result.harvests.items():
        print(f"  {strategy:14}{harvest:4.0%}  {'█' * round(40 * harvest)}")
    print("\nTop hosts of the focused crawl, by PageRank\n")
    print_table(("host", "score", "about"), result.top_hosts)
    snapshot = quoted(result.snapshot.folder)
    say(
        f"\nThe report, with its map: {result.report}\n"
        f"\nNext: hubwalk serve {snapshot}\n"
        f"      hubwalk pages {snapshot} --relevant\n"
        f"      hubwalk hits {snapshot} --level host\n"
        f"      hubwalk export {snapshot} hosts.gexf"
    )
