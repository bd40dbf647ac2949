"""One HTML file that tells a colleague how a snapshot was made and what it shows."""

import hashlib
from base64 import b64encode
from datetime import UTC, datetime
from pathlib import Path, PurePath
from typing import Any, Unpack

from markupsafe import Markup

from hubwalk.config.values import is_url
from hubwalk.core.errors import UsageError
from hubwalk.core.paths import AnyPath, user_path
from hubwalk.core.sites import Level
from hubwalk.linkmap import GraphOptions
from hubwalk.store.exports import replacing
from hubwalk.web.rendering import STATIC, render
from hubwalk.web.workspace import FILTERS, Choice, Workspace

_DRAWN = 1_500  # keeps the file near a megabyte or two
_SCRIPTS = (
    *("vendor/graphology.js", "vendor/sigma.js", "vendor/chart.js"),
    *("charts.js", "mapview.js", "map.js"),
)
_FURTHER_OPTIONS = {
    "groups": "own groups of sites",
    "grouped_only": "only what is in a group",
    "self_loops": "with self-loops",
}


def report(
    source: AnyPath,
    path: AnyPath,
    *,
    level: Level | None = None,
    title: str | None = None,
    **options: Unpack[GraphOptions],
) -> Path:
    """Write the report on a snapshot or an edge list. It needs no other file and no network.

    The options choose the graph. The level is `host`, or `page` if there are under three.
    """
    file, given = user_path(path), {name: it for name, it in options.items() if it}
    if file.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"A report is a web page, so {file.name} must end in .html.")
    if dated := given.keys() & {"as_of", "since", "sites"}:
        raise UsageError(f"A report is on a whole snapshot, and takes no {min(dated)}.")
    filters = tuple(name for name in FILTERS if given.pop(name, False))
    space = Workspace(source, given)
    if file.exists() and file.samefile(space.source):
        raise UsageError(f"{file} is the source itself. Name another file.")
    write_report(space, Choice(space.choice({"level": level or ""}).level, filters), file, title)
    return file


def write_report(space: Workspace, choice: Choice, path: Path, title: str | None = None) -> None:
    with replacing(path) as file:  # first, so that a bad path costs no wait
        scripts = [(STATIC / name).read_text("utf-8") for name in _SCRIPTS]
        hashes = (b64encode(hashlib.sha256(it.encode()).digest()).decode() for it in scripts)
        options, picture = space.options, space.mapped(choice, _DRAWN).named()
        choices = [FILTERS[name].lower() for name in choice.filters]
        choices += [words for name, words in _FURTHER_OPTIONS.items() if options.get(name)]
        if (weight := options.get("weight", "links")) != "links":
            choices.append("edges weigh their source pages" if weight == "pages" else "unweighted")
        html = render(
            "report.html",
            title=title or space.name,
            made_at=datetime.now(UTC),
            choices=choices,
            atlas=space.structure(choice),
            picture=picture,
            still=picture.still("community"),
            crawl=_crawl(space) if space.is_snapshot else None,
            style=Markup((STATIC / "style.css").read_text("utf-8")),
            scripts=list(map(Markup, scripts)),
            allowed=" ".join(f"'sha256-{it}'" for it in hashes),
            licences=(STATIC / "vendor" / "LICENSES.txt").read_text("utf-8"),
        )
        file.write(html)


def _crawl(space: Workspace) -> dict[str, Any]:
    """The reader learns the names of the author's files, but not where they lie."""
    snapshot, found = space.snapshot, space.overview()
    settings = found.status.settings
    examples, counter_examples, models = (
        [it if is_url(it) else PurePath(it).name for it in names if it]
        for names in (settings.examples, settings.counter_examples, [settings.topic_from])
    )
    return found._asdict() | {
        "settings": settings,
        "runs": snapshot.runs,
        "examples": examples,
        "counter_examples": counter_examples,
        "models": models,
        "precision": snapshot.labelling().precision() if settings.has_topic else None,
    }
