"""A snapshot as one WACZ file: its archive, its tables, its host graph and its method."""

import sqlite3
import tempfile
from collections.abc import Sequence
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from hubwalk.core import VERSION
from hubwalk.core.errors import UsageError
from hubwalk.core.progress import Meter, OnWork
from hubwalk.core.times import utc
from hubwalk.graphexports import export_graph, node_attributes
from hubwalk.linkmap import LinkMap
from hubwalk.merging import absorb
from hubwalk.method import citation, write_method
from hubwalk.store import cdxj, schema, wacz
from hubwalk.store.absorb import Absorption, Source, Terms
from hubwalk.store.captures import Capture, captures_of, chosen_captures
from hubwalk.store.editor import editing
from hubwalk.store.exports import replacing, replacing_bytes, write_table
from hubwalk.store.labels import Labels
from hubwalk.store.reader import Page, PageLink, Reader
from hubwalk.store.warc import WITHHELD
from hubwalk.store.warccopy import require_whole

_STEPS = 8


def write_wacz(
    reader: Reader,
    path: Path,
    bodies: bool,
    title: str | None,
    authors: Sequence[str],
    on_progress: OnWork | None,
) -> str:
    """Says what was written. Its parts are made in a folder beside the file."""
    reader.require_captures()
    meter = Meter(_STEPS, on_progress)
    with (
        replacing_bytes(path) as file,
        tempfile.TemporaryDirectory(prefix=".hubwalk-", dir=path.parent) as scratch,
    ):
        folder = Path(scratch)
        staged, warc_folder = _stage(reader, folder / "hubwalk", bodies)
        [(count,)] = staged.rows("SELECT count(*) FROM captures")
        if not (dates := staged.dates()):
            raise UsageError(f"No capture of {reader.folder} is so chosen. Widen the filters.")
        sizes = staged.rows("SELECT id, size FROM warcs WHERE size ORDER BY id")
        for warc_id, size in sizes if warc_folder == reader.folder else ():
            with Source.in_folder(reader).open_warc(warc_id) as records:
                require_whole(records, size, str(reader.folder))
        query = "SELECT 1 FROM captures WHERE warc_id IS NOT NULL AND detail != ? LIMIT 1"
        bodies = bool(staged.rows(query, WITHHELD))  # the snapshot may itself have none
        meter.add(1)
        _write_parts(staged, folder, bodies, meter)
        now, title = datetime.now(UTC), title or reader.folder.resolve().name
        description = (
            f"{count:,} captures of web pages{'' if bodies else ', without their bodies'}, from "
            f"{dates[0]:%Y-%m-%d} to {dates[1]:%Y-%m-%d}, made with hubwalk {VERSION}."
        )
        write_method(
            folder / "method", reader, staged, {"bodies": bodies, "filters": _filters(reader)}
        )
        with replacing(folder / "method" / "CITATION.cff") as text:
            text.write(citation(title, authors, description, now))
        meter.add(1)
        with wacz.writing_wacz(file) as archive:
            for warc_id, size in sizes:
                warc = schema.warc_path(warc_folder, warc_id)
                archive.add(f"{wacz.ARCHIVE_FOLDER}/{warc.name}", warc, size)
            meter.add(1)
            for part in sorted(folder.glob("*/*.*")):
                if part.name != schema.LOCK:
                    archive.add(part.relative_to(folder).as_posix(), part)
            created = f"{now:%Y-%m-%dT%H:%M:%SZ}"
            archive.finish({"title": title, "description": description, "created": created})
        meter.add(1)
    return f"{count:,} captures{'' if bodies else ' without their bodies'}"


def _stage(reader: Reader, folder: Path, bodies: bool) -> tuple[Reader, Path]:
    """What is to go in, as a snapshot that no crawl changes, and the one with its WARC files."""
    is_part = bool(reader.selection) or reader.as_of is not None
    captures = chosen_captures(reader) if is_part else None
    if bodies and not is_part:
        return _copy_catalogue(reader, folder), reader.folder
    source = Source.in_folder(reader)
    # A kill must not leave the whole text beside the file that was to be shared without it.
    with (
        tempfile.TemporaryDirectory(prefix="hubwalk-") as apart,
        editing(folder, create=True) as editor,
    ):
        whole = _copy_catalogue(reader, Path(apart, "whole"))
        if not is_part:
            editor.database.executemany(
                "INSERT INTO removals VALUES (?, ?, ?)", whole.rows("SELECT * FROM removals")
            )
        terms = Terms(captures=captures, bodies=bodies)
        part = absorb(
            editor, Absorption(editor, Source(whole, source.open_warc, source.name), terms)
        )
        editor.commit()
        part.copy_labels()
    return Reader(folder), folder


def _copy_catalogue(reader: Reader, folder: Path) -> Reader:
    """In the newest format, and without the stamps that tell whose it is."""
    folder.mkdir(parents=True)
    try:
        with closing(schema.connect_to_read(reader.folder)) as database:
            database.execute("VACUUM INTO ?", [str(folder / schema.CATALOGUE)])
        with closing(sqlite3.connect(folder / schema.CATALOGUE)) as copy, copy:
            schema.upgrade(copy)
            copy.execute("PRAGMA secure_delete = ON")
            copy.execute("UPDATE runs SET stamp = '', opened = 0, ceiling = 0")
    except sqlite3.OperationalError as error:
        raise OSError(0, str(error)) from None
    except sqlite3.DatabaseError as error:
        raise schema.unreadable(reader.folder / schema.CATALOGUE, error) from None
    Labels(reader.folder).copy_to(folder)
    return Reader(folder)


def _write_parts(staged: Reader, folder: Path, bodies: bool, meter: Meter) -> None:
    for name in "indexes", "pages", "tables", "graphs", "method":
        (folder / name).mkdir()
    cdxj.write_index(staged, folder / cdxj.INDEX, folder / cdxj.BLOCK_INDEX)
    with replacing(folder / cdxj.PAGE_LIST) as file:
        file.writelines(cdxj.page_list(staged))
    meter.add(1)
    tables, pages = folder / "tables", staged.pages(None, None, False)
    pages = pages if bodies else (page._replace(text=None) for page in pages)
    write_table(tables / "pages.parquet", "parquet", Page._fields, pages)
    write_table(tables / "captures.parquet", "parquet", Capture._fields, captures_of(staged))
    meter.add(1)
    write_table(tables / "links.parquet", "parquet", PageLink._fields, staged.links())
    meter.add(1)
    hosts = LinkMap(staged, "host")
    attributes = node_attributes(hosts)
    export_graph(hosts, tables / "host-edges.parquet", "parquet")
    export_graph(hosts, tables / "hosts.parquet", "parquet", as_nodes=True, attributes=attributes)
    export_graph(hosts, folder / "graphs" / "hosts.gexf", "gexf", attributes=attributes)
    meter.add(1)


def _filters(reader: Reader) -> dict[str, object]:
    selection = reader.selection
    dates = {"since": selection.since, "as_of": reader.as_of}
    given = {"sites": selection.sites, "relevant_only": selection.relevant}
    return {name: it for name, it in given.items() if it} | {
        name: utc(it) for name, it in dates.items() if it is not None
    }
