import gzip
import json
import random
import re
import shutil
import zipfile

import pytest

import hubwalk
from archives import all_bytes, contents, imported, page, raw_record, record
from hubwalk.core.errors import InputError, UsageError
from hubwalk.demo.web import GeneratedWeb
from support import crawl, data_file, outcomes, prose, run, run_json, short

ARCHIVES = [
    *("commoncrawl-whirlwind.warc.gz", "heritrix-1-blackbook-truncated.arc", "pywacz-valid.wacz"),
    *("warcio-chunked.warc", "warcio-example.arc.gz", "webrecorder-example.warc.gz"),
    "wget-1.14.warc.gz",
]
HTML = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"


def titles(snapshot):
    return {it.url: it.title for it in snapshot.pages()}


@pytest.mark.parametrize("name", ARCHIVES)
def test_archives_of_other_tools(name, folder):
    counts = json.loads(data_file("archives/counts.json").read_text())[name]
    result = hubwalk.import_archives(folder, data_file(f"archives/{name}"))
    revisits = counts["records"].get("revisit", 0)
    assert (result.responses, result.revisits, result.faults) == (
        counts["http_responses"],
        revisits,
        [],
    )
    assert result.responses + result.skipped == counts["response_records"]
    snapshot = hubwalk.open(folder)
    assert snapshot.verify().captures == result.responses + revisits and snapshot.verify().ok
    assert any(it.text for it in snapshot.pages()) and snapshot.graph("page").edge_count


def test_an_import_reads_as_the_crawl_did_and_adds_nothing_twice(birds, folder):
    warc = birds[0].folder / "warc"
    row = run_json("import", folder, warc, "--topic", "heron owl nest plumage")
    ours, theirs = hubwalk.open(folder), birds[0]
    assert [it[:3] + it[4:6] for it in ours.pages()] == [it[:3] + it[4:6] for it in theirs.pages()]
    assert list(ours.links()) == list(theirs.links())
    assert ours.rank("host").as_dict() == pytest.approx(theirs.rank("host").as_dict())
    same = [a.relevant == b.relevant for a, b in zip(ours.pages(), theirs.pages(), strict=True)]
    assert sum(same) > 120
    again = hubwalk.import_archives(folder, warc)
    assert (row["responses"], again.responses, again.known) == (150, 0, 150)


def test_revisit_records_in_any_order_and_of_any_url(folder):
    body, digest = page("Same", None, "next"), {"WARC-Payload-Digest": "sha1:OURS"}
    first = {
        "WARC-Refers-To-Target-URI": "http://a.org/",
        "WARC-Refers-To-Date": "2020-01-01T12:00:00Z",
    }
    snapshot = imported(
        folder,
        record("http://a.org/", "", "2020-03-01", kind="revisit", warc=first | digest),
        record("http://b.org/", "", "2020-03-01", kind="revisit", warc=first | digest),
        record("http://a.org/", page("Other"), "2020-02-01"),
        record("http://a.org/", body, "2020-01-01", warc={"WARC-Record-ID": "<urn:x:1>"}),
        record("http://c.org/", "", "2020-03-01", None, "revisit", {"WARC-Refers-To": "<urn:x:1>"}),
        record("http://a.org/", "", "2020-02-15", 304, "revisit"),
    )
    assert set(titles(snapshot).items()) == {(f"http://{it}.org/", "Same") for it in "abc"}
    assert titles(snapshot.as_of("2020-02")) == {"http://a.org/": "Other"}
    assert [it.version for it in snapshot.show("http://a.org/").history] == [1, 2, 2, 3]
    assert "http://b.org/next" in {it.target for it in snapshot.links()}
    orphan = folder.with_name("orphan.warc.gz")
    orphan.write_bytes(
        record("http://d.org/", kind="revisit", warc=digest) + record("http://e.org/")
    )
    [fault] = hubwalk.import_archives(folder, orphan).faults
    assert "http://d.org/ repeats is missing" in fault.fault and snapshot.verify().ok


def test_responses_as_tools_really_store_them(folder):
    body = page("Kept").encode()
    chunked = b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)
    snapshot = imported(
        folder,
        raw_record(
            "response", "<http://1.org>", HTML + b"Transfer-Encoding: chunked\r\n\r\n" + chunked
        ),
        raw_record(
            "response", "http://2.org/", HTML + b"Transfer-Encoding: chunked\r\n\r\n" + body
        ),
        raw_record("response", "http://3.org/", HTML + b"Content-Encoding: gzip\r\n\r\n" + body),
        raw_record("response", "http://4.org/", HTML + b"Content-Encoding: br\r\n\r\n" + body),
        raw_record("response", "http://5.org/", HTML + b"\r\n" + body[:-40], Truncated="length"),
        raw_record(
            "response", "http://ann:SECRET@6.org/", HTML + b"Set-Cookie: SECRET\r\n\r\n" + body
        ),
        raw_record("resource", "http://7.org/", body),
        raw_record("request", "http://7.org/", b"POST / HTTP/1.1\r\nCookie: SECRET\r\n\r\nSECRET"),
        raw_record("response", "http://7.org/", HTML + b"\r\nSECRET", Date="2021-01-01T00:00:00Z"),
        raw_record("response", "http://1.org/", HTML + b"\r\nSECRET", Record_ID="<a>"),
        raw_record("request", "http://1.org/", b"POST / HTTP/1.1\r\n\r\n", Concurrent_To="<a>"),
        raw_record("response", "http://8.org/", body),
    )
    assert titles(snapshot) == {f"http://{n}.org/": "Kept" for n in range(1, 9)}
    assert b"SECRET" not in all_bytes(folder) and snapshot.verify().ok


@pytest.mark.parametrize("is_plain", [False, True])
def test_a_damaged_record_is_reported_and_the_rest_is_read(tmp_path, is_plain):
    whole = [record(f"http://a.org/{n}", page(n)) for n in range(8)]
    whole = list(map(gzip.decompress, whole)) if is_plain else whole
    flipped = bytearray(whole[2])
    flipped[-30] ^= 4
    parts = [
        b"junk" * 9 + whole[0][36:],
        whole[1],
        flipped,
        whole[3],
        whole[4][:-200],
        *whole[5:7],
        whole[7][:-99],
    ]
    (file := tmp_path / "hurt.warc").write_bytes(b"".join(parts))
    result = run("import", tmp_path / "read", file, "--format", "json")
    offsets = [sum(map(len, parts[:at])) for at in (0, 2, 4, 7)]
    assert [it["offset"] for it in json.loads(result.stdout)["faults"]] == offsets
    assert (result.returncode, result.stderr.count("hurt.warc, byte")) == (0, 4)
    assert list(titles(hubwalk.open(tmp_path / "read")).values()) == ["1", "3", "5", "6"]


def test_random_damage_costs_only_the_records_that_it_touches(tmp_path):
    from hubwalk.store.warcwalk import checked_records

    chance, members = random.Random(0), [record(f"http://a.org/{n}", page(n)) for n in range(6)]
    for parts in members, list(map(gzip.decompress, members)):
        for _ in range(150):
            hurt, at = list(parts), chance.randrange(6)
            start = chance.randrange(len(parts[at]))
            hurt[at] = (
                parts[at][:start]
                + chance.randbytes(chance.randrange(9))
                + parts[at][start + chance.choice([1, 50, 900]) :]
            )
            (file := tmp_path / "file").write_bytes(b"".join(hurt))
            with file.open("rb") as opened:
                found = list(checked_records(opened, file.stat().st_size, block_bytes=9))
            read = {it.fields.get("warc-target-uri") for it in found if it.block}
            assert read >= {f"http://a.org/{n}" for n in range(6) if n != at}


def test_what_is_no_archive_is_refused_and_leaves_nothing(tmp_path):
    for name, data in ("notes.txt", b"hello"), ("empty.warc", b""), ("cut.wacz", b"PK\3\4cut"):
        (tmp_path / name).write_bytes(data)
        with pytest.raises(InputError, match=f"Nothing could be imported from .*{name}: it"):
            hubwalk.import_archives(tmp_path / "new", tmp_path / name)
    with pytest.raises(UsageError, match="folder first"):
        hubwalk.import_archives(tmp_path / "a.warc", tmp_path / "empty.warc")
    assert not (tmp_path / "new").exists()


def test_an_archive_cannot_write_outside_the_snapshot(tmp_path):
    (home := tmp_path / "deep" / "home").mkdir(parents=True)
    with zipfile.ZipFile(home / "odd.wacz", "w", zipfile.ZIP_DEFLATED) as archive:
        for at, name in enumerate(
            ["../../up.warc.gz", f"{tmp_path}/root.warc.gz", "archive/../../x.warc.gz"]
        ):
            archive.writestr(
                name, record(f"http://a.org/../../{at}", page(at), warc={"WARC-Filename": name})
            )
    assert hubwalk.import_archives(home / "snapshot", home / "odd.wacz").responses == 3
    outside = {it.name for it in tmp_path.rglob("*") if "snapshot" not in it.parts}
    assert outside == {"deep", "home", "odd.wacz"}


def test_merged_crawls_read_as_both_and_go_on(site, tmp_path):
    for host in "ab":
        site.page(f"{host}.test/", "/1", "/copy", "c.test/", text=prose(host))
        site.page(f"{host}.test/1", "/2", text=prose(f"{host}1"))
        site.page(f"{host}.test/2")
        site.page(f"{host}.test/copy", text=prose("copy"))
    parts = [crawl(tmp_path / it, site.url(f"{it}.test/"), max_pages=3) for it in "ab"]
    before, both = list(map(contents, parts)), tmp_path / "both"
    assert run("merge", both, *(it.folder for it in parts)).stderr.startswith("Added 6 captures")
    merged = hubwalk.open(both)
    assert list(merged.links()) == before[0]["links"] + before[1]["links"]
    assert [short(it.url) for it in merged.pages() if it.duplicate_of] == ["b.test/copy"]
    assert hubwalk.merge(both, parts[0].folder) == (0, 3, 0)
    assert list(map(contents, parts)) == before and merged.verify().ok
    site.log.clear()
    assert hubwalk.crawl(both, max_pages=99).verify().ok
    assert sorted(site.requested) == ["a.test/2", "b.test/2"]
    with pytest.raises(UsageError, match="only once"):
        hubwalk.merge(both, [both])


def test_a_merge_scores_all_pages_by_the_first_topic_and_keeps_its_labels(birds, folder, tmp_path):
    shutil.copytree(birds[0].folder, folder)
    labelled = list(birds[0].pages(relevant=True))[-1].url
    hubwalk.open(folder).label({labelled: False})
    other_web = GeneratedWeb(seed=1)
    other = imported(
        tmp_path / "other",
        record("http://x.org/birds", other_web.html(other_web.about("birds")[0], 80)),
        record("http://x.org/rail", page("Trains", "locomotive viaduct freight signal " * 20)),
        topic="railway locomotive",
    )
    hubwalk.merge(tmp_path / "both", [folder, other.folder])
    verdicts = {it.url: it.relevant for it in hubwalk.open(tmp_path / "both").pages()}
    assert [verdicts[it] for it in ("http://x.org/birds", "http://x.org/rail", labelled)] == [
        True,
        False,
        False,
    ]


def test_what_is_removed_leaves_no_byte_and_never_returns(site, folder):
    site.robots("www.b.test", "# ROBOTWORD")
    site.respond("a.test/secret", page("TITLEWORD", f"PAGEWORD {prose(1)}", ("/x", "ANCHORWORD")))
    site.page("a.test/x")
    site.page("www.b.test/", "/more", text=f"SITEWORD {prose(2)}")
    site.page("a.test/first", text=prose(3))
    site.page("a.test/twin", text=prose(3))
    start = site.page("a.test/", "/secret", "/first", "/twin", "www.b.test/", text=prose(4))
    snapshot = hubwalk.recrawl(crawl(folder, start, scope="web").folder)
    copy = shutil.copytree(folder, folder.with_name("copy"))
    assert snapshot.search("PAGEWORD") and list(snapshot.metadata())
    names = site.url("a.test/secret"), site.url("a.test/first"), "b.test"
    assert hubwalk.remove(folder, names, dry_run=True).left == [site.url("a.test/twin")]
    with pytest.raises(InputError, match="nothing was removed"):
        hubwalk.remove(folder, [*names, "typo.test"])
    assert b"PAGEWORD" in all_bytes(folder)
    assert run("remove", folder, *names).returncode == 0
    site.page("a.test/", "/secret", "www.b.test/new", text=prose(5))
    site.log.clear()
    for undo in (
        lambda: None,
        lambda: hubwalk.recrawl(folder),
        lambda: crawl(folder, names[0], site.url("www.b.test/other")),
        lambda: hubwalk.import_archives(folder, copy / "warc"),
        lambda: hubwalk.merge(folder, copy),
    ):
        undo()
        assert not snapshot.search("PAGEWORD OR SITEWORD OR TITLEWORD OR ANCHORWORD")
        assert not re.findall(rb"(?i)(?:page|site|title|anchor|robot)word", all_bytes(folder))
        assert snapshot.verify().ok and "www.b.test" not in snapshot.graph("host")
        assert {short(it.target) for it in snapshot.links()} <= {"a.test/twin"}
    assert {it.name for it in site.log} == {
        f"a.test/{it}" for it in ("", "x", "twin", "robots.txt")
    }
    assert outcomes(snapshot)["a.test/secret"] == "removed"
    assert not any(it.duplicate_of for it in snapshot.pages())


def test_a_removal_holds_in_any_spelling_and_any_order_of_merging(tmp_path):
    records = [record(f"http://{it}", page(it)) for it in ("a.org/", "a.org/x", "b.org/")]
    whole, less = (imported(tmp_path / name, *records) for name in ("whole", "less"))
    hubwalk.remove(less.folder, ["b.org", "a.org/x"])
    hubwalk.merge(tmp_path / "both", [whole.folder, less.folder])
    merged = imported(tmp_path / "both", record("https://www.a.org/x", page("again")), *records)
    assert list(titles(merged)) == ["http://a.org/"] and merged.verify().ok
    merged.export(tmp_path / "part.wacz", sites="a.org")
    assert b"b.org" not in zipfile.ZipFile(tmp_path / "part.wacz").read("hubwalk/catalogue.sqlite")


def test_bodies_that_were_withheld_can_follow(birds, tmp_path):
    birds[0].export(tmp_path / "bare.wacz", bodies=False)
    for name, add in ("merged", hubwalk.merge), ("imported", hubwalk.import_archives):
        hubwalk.import_archives(tmp_path / name, tmp_path / "bare.wacz")
        add(tmp_path / name, birds[0].folder / "warc" if name == "imported" else birds[0].folder)
        snapshot = hubwalk.open(tmp_path / name)
        assert [it.text for it in snapshot.pages()] == [it.text for it in birds[0].pages()]
        assert snapshot.verify().ok and snapshot.status().max_pages == 150


def test_a_range_or_a_second_copy_of_a_record_adds_no_page(tmp_path):
    whole = record("http://a.org/", page("Whole"))
    part = record("http://a.org/", "<p>", "2021-01-01", 206, Content_Range="bytes 0-2/999")
    for name in "one.warc.gz", "two.warc.gz":
        (tmp_path / name).write_bytes(whole + part)
    result = hubwalk.import_archives(tmp_path / "read", tmp_path.glob("*.gz"))
    assert (result.responses, result.known) == (2, 2)
    assert titles(hubwalk.open(tmp_path / "read")) == {"http://a.org/": "Whole"}


def test_damage_in_a_file_gzipped_as_a_whole_costs_one_record(tmp_path):
    parts = [gzip.decompress(record(f"http://a.org/{n}", page(n))) for n in range(5)]
    parts[1] = parts[1].replace(b"Content-Length: ", b"Content-Length: 99")
    (tmp_path / "whole.warc.gz").write_bytes(gzip.compress(b"".join(parts)))
    result = hubwalk.import_archives(tmp_path / "read", tmp_path / "whole.warc.gz")
    assert (result.responses, result.damaged) == (4, 1)


def test_damage_is_not_passed_on(birds, folder, tmp_path):
    warc = shutil.copytree(birds[0].folder, folder) / "warc" / "hubwalk-00000.warc.gz"
    data = bytearray(warc.read_bytes())
    data[len(data) // 2] ^= 255
    warc.write_bytes(data)
    for copy, target in (
        (hubwalk.export, tmp_path / "a.wacz"),
        (lambda a, b: hubwalk.merge(b, a), tmp_path / "b"),
    ):
        with pytest.raises(hubwalk.HubwalkError, match="damaged"):
            copy(folder, target)
        assert not target.exists()
