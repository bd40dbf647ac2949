"""Each file in tests/snapshots was written by an earlier version, and must open in this one."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

import hubwalk
from hubwalk.store.schema import FORMAT_VERSION, OLDEST_FORMAT
from support import ROOT, run


@pytest.fixture(params=range(OLDEST_FORMAT, FORMAT_VERSION + 1))
def old(request, tmp_path):
    shutil.unpack_archive(ROOT / "tests" / "snapshots" / f"format-{request.param}.zip", tmp_path)
    return tmp_path / "snapshot"


def assert_whole(folder, expected):
    snapshot = hubwalk.open(folder)
    pages = [[it.url, it.outcome, it.title, it.text, it.relevance] for it in snapshot.pages()]
    assert pages == expected["pages"]
    assert list(map(list, snapshot.links())) == expected["links"]
    assert snapshot.status().outcomes == expected["outcomes"]
    assert snapshot.rank("host").as_dict() == pytest.approx(expected["ranks"])
    assert len(snapshot.labelling().labelled()) == 1 and snapshot.verify().ok
    url, _, title, _, _ = expected["pages"][9]
    assert url in [hit.url for hit in snapshot.search(title)]
    assert snapshot.show(url, "2001").title == snapshot.as_of("2999").why(url).attempts[0].title


def test_it_opens_unchanged_and_after_a_write(old, tmp_path):
    expected = json.loads((tmp_path / "expected.json").read_text())
    catalogue = (old / "catalogue.sqlite").read_bytes()
    assert_whole(old, expected)
    hubwalk.open(old).export(tmp_path / "old.wacz")
    hubwalk.merge(tmp_path / "merged", old)
    assert (old / "catalogue.sqlite").read_bytes() == catalogue
    hubwalk.import_archives(tmp_path / "imported", tmp_path / "old.wacz")
    hubwalk.import_archives(old, tmp_path / "old.wacz")
    for folder in old, tmp_path / "merged", tmp_path / "imported":
        assert_whole(folder, expected)


def test_a_newer_format_is_refused_by_readers_and_writers(old):
    with closing(sqlite3.connect(old / "catalogue.sqlite")) as database:
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    result = run("search", old, "owl")
    assert (result.returncode, "Upgrade hubwalk" in result.stderr) == (1, True)
    for call in hubwalk.recrawl, hubwalk.diff, lambda it: hubwalk.remove(it, "owl-watch.test"):
        with pytest.raises(hubwalk.HubwalkError, match=f"format {FORMAT_VERSION + 1}"):
            call(old)
