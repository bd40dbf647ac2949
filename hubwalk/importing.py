"""Importing archives: the WARC, ARC and WACZ files of other tools, and hubwalk's own WACZ."""

import logging
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from hubwalk.archives import ArchiveReader, Imported
from hubwalk.config.settings import SETTINGS_OF_IMPORT
from hubwalk.core.errors import InputError, SnapshotError, UsageError
from hubwalk.core.paths import AnyPath, user_path
from hubwalk.core.progress import Meter, OnWork
from hubwalk.merging import join
from hubwalk.planning import Plan, plan_run
from hubwalk.scoring import score_pages
from hubwalk.store import schema
from hubwalk.store.absorb import Source
from hubwalk.store.editor import Editor, editing
from hubwalk.store.reader import Reader
from hubwalk.store.texts import UNSCORED
from hubwalk.store.wacz import (
    ARCHIVE_FOLDER,
    CATALOGUE_ENTRY,
    LABELS_ENTRY,
    MOST_TIMES_PACKED,
    ZIP_ERRORS,
    Wacz,
)
from hubwalk.store.warcwalk import is_archive

_SUFFIXES = (".warc", ".warc.gz", ".arc", ".arc.gz", ".wacz")
_NEEDED = ("archive/", "hubwalk/", "datapackage")  # to restore a snapshot
log = logging.getLogger("hubwalk")
_WANTED = "Give a WARC, ARC or WACZ file."


def import_archives(
    folder: AnyPath,
    files: AnyPath | Iterable[AnyPath],
    *,
    on_progress: OnWork | None = None,
    **settings: Any,
) -> Imported:
    """Add archives to a snapshot, which is made if there is none. A folder stands for those in it.

    A damaged record is listed in the result, and the rest is read. What the snapshot has already
    is not added again. The settings of a topic give the pages their relevance.
    """
    path, result = user_path(folder), Imported()
    if path.name.lower().endswith(_SUFFIXES):
        raise UsageError(f"{folder} is named like an archive. Name the snapshot's folder first.")
    if unknown := settings.keys() - set(SETTINGS_OF_IMPORT):
        known = ", ".join(SETTINGS_OF_IMPORT)
        raise UsageError(f"{min(unknown)!r} is not a setting of an import. Choose from {known}.")
    paths = list(dict.fromkeys(_paths([files] if isinstance(files, str | os.PathLike) else files)))
    meter = Meter(sum(it.stat().st_size for it in paths), on_progress)
    plan_run(path, settings)  # a wrong setting is told before the work
    others = [it for it in paths if not _restore(path, it, result, meter)]
    if others or settings:
        plan = plan_run(path, settings)
        with editing(
            path, "what was read is kept, and the same command goes on", create=True
        ) as editor:
            _read(editor, plan, others, result, meter)
    return result


def _paths(named: Iterable[AnyPath]) -> Iterator[Path]:
    for path in map(user_path, named):
        if path.is_dir():
            if schema.has_catalogue(path):
                raise UsageError(f"{path} is a snapshot. Join snapshots with `hubwalk merge`.")
            found = [it for it in path.rglob("[!.]*") if it.name.lower().endswith(_SUFFIXES)]
            if not (found := sorted(filter(Path.is_file, found))):
                raise InputError(f"{path} holds no archive. {_WANTED}")
            yield from found
        elif not path.is_file():
            raise InputError(
                f"{path} {'is no file' if path.exists() else 'does not exist'}. {_WANTED}"
            )
        elif not os.access(path, os.R_OK):
            raise InputError(f"Cannot read {path}. Check its permissions.")
        else:
            yield path


def _read(editor: Editor, plan: Plan, paths: list[Path], result: Imported, meter: Meter) -> None:
    reader = ArchiveReader(editor, result, plan.settings.max_page_bytes)
    topic_before = editor.settings().topic_settings
    editor.begin_run("import", plan.settings, plan.access, plan.example_files)
    if plan.settings.topic_settings != topic_before:
        editor.database.execute("DELETE FROM scores")
    editor.warc.info = {"description": "Imported from the archives of other tools"}
    reader.read((it for path in paths for it in _archives_in(path, result)), meter.add)
    if paths and not result.records:
        cause = result.faults[0].fault if result.faults else "it holds no response from the web"
        raise InputError(f"Nothing could be imported from {paths[0]}: {cause}. {_WANTED}")
    score_pages(editor, UNSCORED)
    editor.end_run()


def _archives_in(path: Path, result: Imported) -> Iterator[tuple[str, IO[bytes], int]]:
    """The file itself, or those that it packs."""

    def fail(name: str, cause: str) -> None:
        result.failed_files.append(name)
        result.report(name, None, cause)

    with path.open("rb") as file:
        if file.read(2) != b"PK":
            if is_archive(file) or (path.name.lower().endswith(_SUFFIXES) and file.tell()):
                yield str(path), file, path.stat().st_size
            else:
                fail(str(path), "it is no WARC, ARC or WACZ file" if file.tell() else "it is empty")
            return
        try:
            wacz = Wacz(file)
        except ZIP_ERRORS as error:
            fail(str(path), f"its ZIP directory is damaged or cut off ({error})")
            return
        if not wacz.archives():
            fail(str(path), "it is a ZIP file without a WARC file")
        for name in wacz.archives():
            with ExitStack() as stack:
                try:
                    entry = stack.enter_context(wacz.open_seekable(name))
                except ZIP_ERRORS as error:
                    fail(f"{path}/{name}", f"it cannot be unpacked ({error})")
                else:
                    yield f"{path}/{name}", entry, wacz.entries[name].file_size


def _restore(folder: Path, path: Path, result: Imported, meter: Meter) -> bool:
    """A whole WACZ of our own comes back as the snapshot that it was. False for any other file."""
    with path.open("rb") as file:
        try:
            wacz = Wacz(file) if file.read(2) == b"PK" else None
        except ZIP_ERRORS:
            return False
        if wacz is None or CATALOGUE_ENTRY not in wacz.entries:
            return False
        faults = list(wacz.faults())
        for name, fault in faults:
            result.report(f"{path}/{name}", None, fault)
        if any(name.startswith(_NEEDED) for name, _ in faults):
            log.warning("%s is damaged, so only its WARC records are read.", path)
            return False
        with _unpacked(wacz, path) as source:
            joined = join(folder, [source], restores=True)
    result.responses += joined.captures - joined.revisits
    result.revisits += joined.revisits
    result.known += joined.known
    meter.add(path.stat().st_size)
    return True


@contextmanager
def _unpacked(wacz: Wacz, path: Path) -> Iterator[Source]:
    with tempfile.TemporaryDirectory(prefix="hubwalk-") as scratch:
        for name, own_name in (CATALOGUE_ENTRY, schema.CATALOGUE), (LABELS_ENTRY, schema.LABELS):
            if entry := wacz.entries.get(name):
                if entry.file_size > MOST_TIMES_PACKED * (entry.compress_size + 1_000):
                    raise InputError(f"{path} is no export of hubwalk's: {name} is far too large.")
                with wacz.open(name) as packed, Path(scratch, own_name).open("wb") as file:
                    shutil.copyfileobj(packed, file)

        def open_warc(warc_id: int) -> Any:
            name = f"{ARCHIVE_FOLDER}/{schema.warc_path(path, warc_id).name}"
            if name not in wacz.entries:
                raise InputError(f"{path} lacks {name}. Ask for another copy.")
            return wacz.open_seekable(name)

        try:
            yield Source(Reader(Path(scratch)), open_warc, str(path))
        except SnapshotError as error:
            raise type(error)(str(error).replace(scratch, str(path))) from None
