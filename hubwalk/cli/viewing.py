"""Commands to look at a snapshot in a browser."""

import os
import signal
import time
from contextlib import suppress
from typing import Any

import click

import hubwalk
from hubwalk.cli.graphing import choice, graph_options, node_list_option
from hubwalk.cli.output import say
from hubwalk.core.sites import LEVELS
from hubwalk.wording import size


@click.command()
@click.argument("source", metavar="DIR")
@click.option(
    "--port", type=click.IntRange(0, 65_535), help="Default: 8642, or the next that is free."
)
@click.option(
    "--host", default="127.0.0.1", metavar="ADDRESS", help="Any but 127.0.0.1 needs a token."
)
@click.option(
    "--token",
    envvar="HUBWALK_TOKEN",
    help="Only who has it gets in. Default: $HUBWALK_TOKEN, or a random one where one is needed.",
)
@click.option("--open", "opens", is_flag=True, help="Open it in your browser.")
@graph_options("groups", "group_column")
@node_list_option
def serve(source: str, opens: bool, **options: Any) -> None:
    """Open the workbench: watch and steer a crawl, and map, search and read its snapshot.

    DIR may also be an edge list, for its map and structure. Ctrl-C ends it.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    workbench = hubwalk.serve(source, **options)
    with suppress(KeyboardInterrupt), workbench:
        with suppress(KeyboardInterrupt):
            print(workbench.url, flush=True)
            say("The workbench is open at that address. Ctrl-C ends it.")
            if opens:
                click.launch(workbench.url)
            while True:
                time.sleep(60)
        if workbench.owes_scores:
            say("Scoring the pages under your labels. After another Ctrl-C, `hubwalk label` does.")
    os._exit(0)  # without waiting for an analysis that nobody will see


@click.command()
@click.argument("source", metavar="DIR")
@click.argument("file", metavar="FILE.html")
@click.option("--title", metavar="TEXT", help="Default: the name of DIR.")
@click.option(
    "--level",
    type=choice(*LEVELS),
    help="What a node is. Default: host, and page if there are under three.",
)
@graph_options(
    *("groups", "group_column", "grouped_only", "relevant_only", "crawled_only"),
    *("content_links", "no_nofollow", "no_internal"),
)
@node_list_option
def report(source: str, file: str, **options: Any) -> None:
    """Write one web page to mail: method, coverage, harvest, map, top sites and structure.

    DIR may also be an edge list.
    """
    path = hubwalk.report(source, file, **options)
    say(f"Wrote the report to {path} ({size(path.stat().st_size)}).")
