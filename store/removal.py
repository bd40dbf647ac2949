"""Taking URLs out of a snapshot, so that none of their bytes stay on the disk."""

import json
import time
from collections.abc import Sequence

from hubwalk.core.errors import SnapshotError
from hubwalk.core.records import State
from hubwalk.core.sites import SiteSet
from hubwalk.core.urls import host_of
from hubwalk.store.derived import drop_derived
from hubwalk.store.editor import Editor
from hubwalk.store.schema import warc_path
from hubwalk.store.warccopy import Held, copy_wanted

_DOOMED = "(SELECT id FROM captures WHERE url_id IN doomed)"
_HEIRS = f"""
CREATE TEMP TABLE heirs AS SELECT original_id AS late, min(capture_id) AS heir FROM duplicates
WHERE original_id IN {_DOOMED} GROUP BY original_id
"""


def take_out(
    editor: Editor, url_ids: Sequence[int], sites: Sequence[str], pages: Sequence[str]
) -> None:
    """Within the editor's transaction. `wipe` must follow its commit."""
    run, now = editor.database.execute, time.time()
    run("PRAGMA secure_delete = ON")
    run("CREATE TEMP TABLE doomed (id INTEGER PRIMARY KEY)")
    run("INSERT OR IGNORE INTO doomed SELECT value FROM json_each(?)", [json.dumps(url_ids)])
    names = [(name, name in sites, now) for name in (*sites, *pages)]
    editor.database.executemany("INSERT OR IGNORE INTO removals VALUES (?, ?, ?)", names)
    _rewrite_warcs(editor, SiteSet(sites))
    for table in "contents", "links", "sketches", "scores", "duplicates":
        run(f"DELETE FROM {table} WHERE capture_id IN {_DOOMED}")
    run(_HEIRS)
    run("DELETE FROM duplicates WHERE capture_id IN (SELECT heir FROM heirs)")
    run("UPDATE duplicates SET original_id = heir FROM heirs WHERE original_id = late")
    for table in "captures", "listings", "trapped", "barren", "reopened":
        run(f"DELETE FROM {table} WHERE url_id IN doomed")
    run(f"UPDATE urls SET state = {State.REMOVED:d}, priority = 0 WHERE id IN doomed")
    gone = SiteSet(sites)
    for table in "robots", "troubles":
        for (origin,) in editor.rows(f"SELECT origin FROM {table}") if sites else ():
            if host_of(f"{origin}/") in gone:
                run(f"DELETE FROM {table} WHERE origin = ?", [origin])
    drop_derived(editor.folder)


def _rewrite_warcs(editor: Editor, sites: SiteSet) -> None:
    """Into new files. The old ones stay until the commit, which gives them the size 0."""
    warc, run = editor.warc, editor.database.execute
    for warc_id, size in editor.rows("SELECT id, size FROM warcs WHERE size ORDER BY id"):
        rows = editor.rows(
            "SELECT id, warc_offset, warc_length, url_id NOT IN doomed FROM captures "
            "WHERE warc_id = ?",
            warc_id,
        )
        held = {offset: Held(length, is_kept) for _, offset, length, is_kept in rows}
        # Any file may hold a site's robots.txt.
        if sites or not all(it.is_wanted for it in held.values()):
            with warc_path(editor.folder, warc_id).open("rb") as file:
                places = copy_wanted(file, size, held, warc, lambda host: host not in sites)
            editor.database.executemany(
                "UPDATE captures SET warc_id = ?, warc_offset = ?, warc_length = ? WHERE id = ?",
                [(*places[offset], key) for key, offset, _, is_kept in rows if is_kept],
            )
            run("UPDATE warcs SET size = 0 WHERE id = ?", [warc_id])


def wipe(editor: Editor) -> None:
    """The old WARC files, and whatever the catalogue's free pages and its log still hold."""
    for (warc_id,) in editor.rows("SELECT id FROM warcs WHERE size = 0"):
        warc_path(editor.folder, warc_id).unlink(missing_ok=True)
    editor.database.execute("DELETE FROM warcs WHERE size = 0")
    editor.commit()
    editor.database.execute("VACUUM")
    drop_derived(editor.folder)  # a search may have begun another meanwhile
    if editor.rows("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
        raise SnapshotError(
            f"Another program holds the catalogue of {editor.folder} open, so old bytes are left "
            "in it. Close that, and run the command again."
        )
