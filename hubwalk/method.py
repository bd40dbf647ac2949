"""How a snapshot was made, in files that a reader of a paper can check and cite."""

import json
import logging
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from hubwalk.config.values import is_url
from hubwalk.core import VERSION
from hubwalk.core.errors import HubwalkError
from hubwalk.core.sites import suffix_list_version
from hubwalk.store.exports import write_table
from hubwalk.store.labels import Labels
from hubwalk.store.reader import Reader
from hubwalk.store.rows import iso_time
from hubwalk.store.schema import FORMAT_VERSION

log = logging.getLogger("hubwalk")


def write_method(folder: Path, source: Reader, staged: Reader, about: dict[str, Any]) -> None:
    """`staged` is what the export holds of the `source`. `about` adds to method.json."""
    settings, whole = source.settings(), Reader(source.folder)
    runs = [run._asdict() | {"settings": run.settings.as_dict()} for run in source.runs()]
    method = {
        "hubwalk": VERSION,
        "snapshot_format": FORMAT_VERSION,
        "public_suffix_list": suffix_list_version(),
        **about,
        "captured": staged.dates(),
        "outcomes": staged.outcomes(),
        "settings": settings.as_dict(),
        "blocked_later": Labels(source.folder).blocked(),
        "topic_model": _write_topic(folder, whole) if settings.has_topic else None,
        "runs": [{key: it for key, it in run.items() if key != "progress"} for run in runs],
    }
    (folder / "method.json").write_text(json.dumps(method, indent=1, default=iso_time) + "\n")
    (folder / "seeds.txt").write_text("".join(f"{url}\n" for url in settings.seeds))
    examples = [(it, True) for it in settings.examples]
    examples += [(it, False) for it in settings.counter_examples]
    named = [(it if is_url(it) else Path(it).name, relevant) for it, relevant in examples]
    write_table(folder / "examples.csv", "csv", ("example", "relevant"), named)
    labels = Labels(source.folder).current()
    urls = whole.urls(list(labels.keys() - whole.removed_urls()))
    rows = [(url, labels[key]) for key, url in urls.items()]
    write_table(folder / "labels.csv", "csv", ("url", "relevant"), rows)


def _write_topic(folder: Path, reader: Reader) -> dict[str, Any] | None:
    from hubwalk.topics import SnapshotTopic

    try:
        topic = SnapshotTopic(reader)
        if trained := topic.trained_model:
            (folder / "topic-model.npz").write_bytes(trained)
            return {"file": "topic-model.npz", "kind": "trained with `hubwalk train`"}
        stems, meaning = topic.fit()[0].direction
    except HubwalkError as error:
        log.warning("The topic model is left out. %s", error)
        return None
    weighted = np.flatnonzero(stems)
    np.savez_compressed(
        folder / "topic-model.npz", stems=weighted, weights=stems[weighted], meaning=meaning
    )
    return {"file": "topic-model.npz", "kind": "linear weights", "model": reader.settings().model}


def citation(title: str, authors: Sequence[str], description: str, released: datetime) -> str:
    """Citation File Format 1.2. A JSON string is a YAML one, so each value stays text."""
    lines = [
        "cff-version: 1.2.0",
        "message: If you use this snapshot, please cite it as below.",
        "type: dataset",
        f"title: {_quoted(title)}",
        f"abstract: {_quoted(description)}",
        f"date-released: {_quoted(f'{released:%Y-%m-%d}')}",
        "authors:",
    ]
    for author in dict.fromkeys(authors or ["anonymous"]):
        family, _, given = (it.strip() for it in author.partition(","))
        if given:
            lines += f"  - family-names: {_quoted(family)}", f"    given-names: {_quoted(given)}"
        else:
            lines.append(f"  - name: {_quoted(author)}")
    lines += [
        "references:",
        "  - type: software",
        "    title: hubwalk",
        f"    version: {_quoted(VERSION)}",
        "    authors:",
        "      - name: The hubwalk contributors",
    ]
    return "\n".join([*lines, ""])


def _quoted(text: str) -> str:
    return json.dumps("".join(it if it.isprintable() else " " for it in text), ensure_ascii=False)
