"""Commands that crawl."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click

import hubwalk
from hubwalk.cli.display import progress_display
from hubwalk.cli.output import format_option, print_record, print_table, quoted, say
from hubwalk.cli.process import INTERRUPTED, prepare_for_crawl
from hubwalk.cli.summary import closing_summary
from hubwalk.config.files import preset_names
from hubwalk.config.settings import SETTINGS, Settings
from hubwalk.core.errors import SnapshotError


def _setting_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """A flag for each setting. Values stay text: `Settings` checks them, as it does for TOML."""
    defaults = Settings().as_dict()
    for name, setting in reversed(SETTINGS.items()):
        if name == "seeds":  # given as arguments, or in the files of --seeds
            continue
        default = defaults[name]
        flag = setting.flag or name.replace("_", "-")
        if not setting.placeholder:
            command = click.option(
                f"--{flag}/--no-{flag}",
                name,
                default=None,
                help=f"{setting.help} Default: {'on' if default else 'off'}.",
            )(command)
            continue
        note = "" if default in (None, ()) else f" Default: {default}."
        command = click.option(
            f"--{flag}",
            name,
            metavar=setting.placeholder,
            multiple=bool(setting.flag),
            help=setting.help + (" Repeats." if setting.flag else note),
        )(command)
    return command


@click.command()
@click.argument("folder", metavar="DIR")
@click.argument("urls", metavar="[URL...]", nargs=-1)
@click.option("--seeds", metavar="FILE", multiple=True, help="Start URLs, one a line or as CSV.")
@_setting_options
@click.option(
    "--config", metavar="FILE", help=f"Settings as TOML, or a preset: {', '.join(preset_names())}."
)
@click.option("--quiet", "-q", is_flag=True, help="No progress and no summary.")
def crawl(
    folder: str,
    urls: tuple[str, ...],
    seeds: tuple[str, ...],
    config: str | None,
    quiet: bool,
    **flags: Any,
) -> int:
    """Crawl into the snapshot DIR, or resume it.

    With examples or a --topic, the crawl follows the topic across the web. Without, it maps the
    sites of the start URLs. Ctrl-C stops it, and the same command resumes.
    """
    prepare_for_crawl()
    settings = {name: value for name, value in flags.items() if value not in (None, ())}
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
@click.argument("folder", metavar="[DIR]", required=False)
@format_option
def demo(folder: str | None, format: str) -> None:
    """Run the whole job on a small built-in web, offline.

    The focused crawl is left in DIR (default: hubwalk-demo), to try the other commands on.
    """
    prepare_for_crawl()
    with progress_display() as show:
        result = hubwalk.run_demo(folder, on_progress=show, on_step=say)
    if format != "table":
        record = {
            "snapshot": str(result.snapshot.folder),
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
        f"\nNext: hubwalk pages {snapshot} --relevant\n"
        f"      hubwalk hits {snapshot} --level host\n"
        f"      hubwalk export {snapshot} hosts.gexf"
    )
