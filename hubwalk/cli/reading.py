"""Commands that read a snapshot."""

from collections.abc import Sequence
from typing import Any

import click

import hubwalk
from hubwalk.cli.extracting import metadata_cells, metadata_fields
from hubwalk.cli.output import (
    as_of_option,
    content_links_option,
    format_option,
    keep_template_option,
    print_facts,
    print_record,
    print_rows,
    print_table,
    say,
)
from hubwalk.wording import share_on_topic, size, state_of

_ROWS_IN_STATUS = 10

folder_argument = click.argument("folder", metavar="DIR")


@click.command()
@folder_argument
@as_of_option
@format_option
def status(folder: str, as_of: str | None, format: str) -> None:
    """Show how far a crawl is, and what became of its URLs."""
    from hubwalk.core.records import DRY_TOPIC, MEANINGS

    status = hubwalk.open(folder, as_of).status()
    if format != "table":
        lists = {
            "traps": [trap._asdict() for trap in status.traps],
            "troubles": [trouble._asdict() for trouble in status.troubles],
        }
        print_record(vars(status) | lists | {"settings": status.settings.as_dict()}, format)
        return
    settings, defaults = status.settings.as_dict(), hubwalk.Settings().as_dict()
    changed = [
        f"{name} = {_brief(value)}" for name, value in settings.items() if value != defaults[name]
    ]
    share, captured = share_on_topic(status), (status.first_capture, status.last_capture)
    print_facts(
        [
            ("state", state_of(status)),
            ("pages", f"{status.pages:,} requested, of at most {status.max_pages:,}"),
            ("on topic", share and f"{status.relevant:,} ({share})"),
            ("dry", (status.is_dry and DRY_TOPIC) or None),
            ("labels", status.labels or None),
            ("blocked", _brief(tuple(status.blocked)) or None),
            ("duplicates", status.duplicates or None),
            ("sitemaps", f"{status.sitemaps:,} read, feeds included" if status.sitemaps else None),
            ("hosts", status.hosts),
            ("links", status.links),
            ("downloaded", size(status.bytes)),
            ("captured", " to ".join(f"{it:%Y-%m-%d %H:%M}Z" for it in captured if it)),
            ("started", status.started_at),
            ("updated", status.updated_at),
            ("runs", status.runs),
            ("settings", "; ".join(changed)),
        ]
    )
    print()
    outcomes = [(name, count, MEANINGS[name]) for name, count in status.outcomes.items()]
    print_table(("outcome", "urls", "meaning"), outcomes)
    print_some(("trap", "pattern", "urls cut", "such as"), status.traps)
    print_some(("server", "outcome", "cause"), status.troubles)


def print_some(fields: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    if rows:
        print()
        print_table(fields, rows[:_ROWS_IN_STATUS])
    if rows[_ROWS_IN_STATUS:]:
        print(f"and {len(rows) - _ROWS_IN_STATUS:,} more; --format json has them all")


def _brief(value: object) -> str:
    if not isinstance(value, tuple):
        return str(value)
    return ", ".join(value) if len(value) < 3 else f"{value[0]} and {len(value) - 1:,} more"


@click.command()
@folder_argument
@click.argument("url")
@as_of_option
@format_option
def why(folder: str, url: str, as_of: str | None, format: str) -> None:
    """Tell how a URL was found, what became of it, and which words decided its score."""
    story = hubwalk.open(folder, as_of).why(url)
    if format != "table":
        lists = {
            "path": [step._asdict() for step in story.path],
            "in_links": [link._asdict() for link in story.in_links],
            "words": [word._asdict() for word in story.words],
            "attempts": [attempt._asdict() for attempt in story.attempts],
        }
        print_record(vars(story) | lists, format)
        return
    detail = f" ({story.detail})" if story.detail else ""
    verdict = "on topic" if story.relevant else "off topic"
    verdict += " by your label" * (story.label is not None)
    whose = "anchor words" if story.relevance is None else "words"
    facts: list[tuple[str, object]] = [
        ("url", story.url),
        ("outcome", f"{story.outcome}: {story.meaning}{detail}"),
        ("relevance", None if story.relevance is None else f"{story.relevance:.2f}, {verdict}"),
        ("priority", f"{story.priority:.2f}" if story.outcome == "queued" else None),
        (
            f"{whose} for",
            ", ".join(f"{it} {weight:+.0%}" for it, weight in story.words if weight > 0),
        ),
        (
            f"{whose} against",
            ", ".join(f"{it} {weight:+.0%}" for it, weight in story.words if weight < 0),
        ),
        ("depth", story.depth),
    ]
    for attempt in story.attempts:
        answer = f"HTTP {attempt.status}" if attempt.status else attempt.detail
        facts += [
            ("requested", f"{attempt.fetched_at:%Y-%m-%d %H:%M:%S}Z, {answer}"),
            ("redirects to", attempt.redirect_to),
            ("title", attempt.title),
            ("canonical", attempt.canonical),
            ("duplicate of", attempt.duplicate_of),
            ("similarity", attempt.similarity and f"{attempt.similarity:.2f}"),
            ("robots tags", attempt.robots),
            ("archived", attempt.warc and f"{attempt.warc} at byte {attempt.warc_offset}"),
        ]
    print_facts(facts)
    print()
    print_table(
        ("via", "url", "anchor"), [(step.via, step.url, step.anchor) for step in story.path]
    )
    if story.in_links:
        print()
        print_table(("linked from", "anchor", "relevance"), story.in_links)


@click.command()
@folder_argument
@click.option("--relevant/--not-relevant", default=None, help="Only pages on, or off, the topic.")
@click.option("--outcome", metavar="NAME", help="Only this outcome; `hubwalk status` lists them.")
@click.option("--all", "everything", is_flag=True, help="Also URLs that were never requested.")
@keep_template_option
@click.option("--metadata", is_flag=True, help="Add language, author, date, media and more.")
@as_of_option
@format_option
def pages(
    folder: str,
    as_of: str | None,
    relevant: bool | None,
    outcome: str | None,
    everything: bool,
    keep_template: bool,
    metadata: bool,
    format: str,
) -> None:
    """List the requested pages, with their text and relevance."""
    from hubwalk.store.reader import Page

    snapshot = hubwalk.open(folder, as_of)
    choice: dict[str, Any] = {
        "relevant": relevant,
        "outcome": outcome,
        "all": everything,
        "keep_template": keep_template,
    }
    if metadata:
        fields = metadata_fields(is_brief=format == "table")
        rows = ((*page, *metadata_cells(it, fields)) for page, it in snapshot.metadata(**choice))
        print_rows((*Page._fields, *fields), rows, format)
    else:
        print_rows(Page._fields, snapshot.pages(**choice), format)


@click.command()
@folder_argument
@content_links_option
@as_of_option
@format_option
def links(folder: str, as_of: str | None, content_links: bool, format: str) -> None:
    """List the links of the fetched pages, each with its anchor and its region."""
    from hubwalk.store.reader import PageLink

    print_rows(
        PageLink._fields, hubwalk.open(folder, as_of).links(content_links=content_links), format
    )


@click.command()
@click.argument("source", metavar="DIR|FILE")
@format_option
def verify(source: str, format: str) -> int:
    """Check a snapshot, or a WACZ, WARC or ARC file, for damage.

    It reads every record, checks its gzip trailer and its digests, and compares the catalogue
    with the WARC, or a WACZ's files with their checksums. The exit status is 1 if anything is
    damaged.
    """
    verdict = hubwalk.verify(source)
    if format != "table":
        faults = [fault._asdict() for fault in verdict.faults]
        print_record({"ok": verdict.ok, **vars(verdict), "faults": faults}, format)
    else:
        print_facts(
            [
                ("result", "whole" if verdict.ok else "DAMAGED"),
                ("files", verdict.files),
                ("records", verdict.records),
                ("captures", verdict.captures),
                (
                    "uncommitted",
                    (verdict.uncommitted and f"{size(verdict.uncommitted)}, harmless") or None,
                ),
            ]
        )
        print_some(("file", "offset", "fault"), verdict.faults)
    if not verdict.ok:
        where = "" if (name := verdict.faults[0].file) == source else f", first in {name}"
        say(f"hubwalk: {source} is damaged{where}. Restore a copy.")
    return 0 if verdict.ok else 1
