import asyncio
import gc
import gzip
import os
import time
import zlib

import brotli
import pytest
from warcio.archiveiterator import ArchiveIterator

import hubwalk
from hubwalk.core.errors import CrawlError, InputError
from hubwalk.core.records import Exchange, Outcome
from hubwalk.crawler.cookies import Cookies
from hubwalk.crawler.desk import Desk
from hubwalk.crawler.workers import WorkerLost, Workers
from support import crawl, html, outcomes, response, short


def endless(content_type, piece=b"x" * 65_536, pause=0):
    def answer(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: %s\r\n\r\n" % content_type)
        for _ in range(5_000):
            handler.wfile.write(piece)
            time.sleep(pause)

    return answer


def test_past_a_limit_a_url_gets_a_named_outcome_and_the_crawl_goes_on(site, folder):
    stream = zlib.compressobj(wbits=31)
    bomb = b"".join(stream.compress(bytes(1 << 20)) for _ in range(60)) + stream.flush()
    site.respond("a.test/bomb", bomb, Content_Encoding="gzip")
    site.respond("a.test/bombs", gzip.compress(bomb), Content_Encoding="gzip,gzip")
    site.respond(
        "a.test/brotli", brotli.compress(bytes(30 << 20), quality=1), Content_Encoding="br"
    )
    site.respond("a.test/layers", b"x", Content_Encoding="gzip," * 5)
    site.script("a.test/endless", endless(b"text/html"))
    site.script("a.test/radio", endless(b"audio/mpeg"))
    site.respond("a.test/nested", "".join(f"<b id={n}>" for n in range(60_000)))
    site.respond("a.test/reopened", "".join(f"<p><b id={n}>x" for n in range(4_000)))
    site.respond("a.test/links", "".join(f"<a href=/{n}></a>" for n in range(50_001)))
    site.respond(
        "a.test/base",
        f"<base href=/{'b' * 3_000}/>" + "".join(f"<a href={n}></a>" for n in range(9_000)),
    )
    site.page("a.test/last")
    expected = {
        **dict.fromkeys(["/bomb", "/bombs", "/brotli", "/endless"], "too_large"),
        "/layers": "decode_error",
        "/radio": "not_html",
        **dict.fromkeys(["/nested", "/reopened"], "too_nested"),
        **dict.fromkeys(["/links", "/base"], "too_many_links"),
        "/last": "ok",
    }
    snapshot = crawl(folder, site.page("a.test/", *expected, long := "/" + "x" * 9_000))
    assert {name[6:]: it for name, it in outcomes(snapshot).items() if len(name) < 99} == {
        "/": "ok",
        **expected,
    }
    assert snapshot.why(site.url(f"a.test{long}")).outcome == "url_too_long"
    assert len(site.requested) == len(expected) + 1
    assert snapshot.verify().ok


def test_what_was_kept_of_a_cut_body_is_marked_so(site, folder):
    seeds = (
        site.script("large.test/", endless(b"text/html")),
        site.script("radio.test/", endless(b"audio/mpeg")),
        site.script("drip.test/", endless(b"text/html", b"x", 0.1)),
    )
    snapshot = crawl(folder, *seeds, timeout=1, max_page_bytes=99_000, max_pages=3)
    assert outcomes(snapshot)["drip.test/"] == "timeout"
    with next((folder / "warc").iterdir()).open("rb") as file:
        marks = {
            short(record.rec_headers["WARC-Target-URI"]): mark
            for record in ArchiveIterator(file)
            if (mark := record.rec_headers["WARC-Truncated"])
        }
    assert marks == {"large.test/": "length", "radio.test/": "unspecified", "drip.test/": "time"}


def test_a_large_honest_page_is_within_the_limits(site, folder):
    rows = "".join(f"<tr><td><font size=2><a href=/{n}>Row {n}</a>" for n in range(20_000))
    site.routes["a.test/"] = html(f"<table>{rows}</table>")
    snapshot = crawl(folder, examples=site.url("a.test/"), max_pages=1, workers=1)
    assert snapshot.status().links == 20_000


def test_a_saved_page_meets_the_same_limits(tmp_path):
    (tmp_path / "deep.html").write_text("<div>" * 60_000)
    with pytest.raises(InputError, match="left open"):
        hubwalk.extract(tmp_path / "deep.html")


def test_a_worker_that_dies_hangs_or_swells_is_replaced(monkeypatch):
    async def use():
        workers = Workers()
        with pytest.raises(WorkerLost, match="ended"):
            await workers.call(9, os._exit, 3)
        with pytest.raises(CrawlError, match="--workers 0"):
            await workers.call(9, os._exit, 1)
        with pytest.raises(ZeroDivisionError):
            await workers.call(9, divmod, 1, 0)
        with pytest.raises(WorkerLost, match="memory"):
            await workers.call(9, bytearray, 3 * 10**9)
        with pytest.raises(WorkerLost, match=r"took over 0\.2 s"):
            await workers.call(0.2, sum, range(10**12))
        with monkeypatch.context() as patch, pytest.raises(WorkerLost, match="took over"):
            patch.setattr("hubwalk.crawler.workers.TIME_LIMIT_S", 0.2)
            await workers.call(9, time.sleep, 60)
        assert await workers.call(9, divmod, 7, 2) == (3, 1)
        await workers.close()

    asyncio.run(use())


@pytest.mark.parametrize("workers", [0, 1])
def test_a_page_that_hangs_the_parser_costs_only_itself(monkeypatch, workers):
    monkeypatch.setattr("hubwalk.crawler.workers.CPU_S_PER_MB", 0)
    slow = b"<span>" * 9_000 + b"</x>" * 1_000_000  # each stray end tag searches all that is open

    async def read_together():
        desk = Desk(workers, 10**7, None)
        pages = [
            Exchange(url="http://a.test/", started_at=0, status=200, body=body)
            for body in (b"<p>Fine", slow, b"<p>Fine")
        ]
        readings = await asyncio.gather(*map(desk.read, pages))
        await desk.close()
        return [reading.outcome for reading in readings]

    assert asyncio.run(read_together()) == [Outcome.OK, Outcome.PARSE_ERROR, Outcome.OK]


@pytest.mark.scenario
def test_cookies_from_many_hosts_do_not_pile_up(site, folder):
    site.fallback = lambda host, path: (
        response(status=302, Location="/in", Set_Cookie=f"k={'x' * 3_000}")
        if path == "/"
        else html(host)
    )
    alive = []

    def count_jars(_):
        gc.collect()
        alive.append(sum(type(it) is Cookies for it in gc.get_objects()))

    seeds = [site.url(f"h{number}.test/") for number in range(600)]
    gc.freeze()  # what earlier tests left would be gone through twice a second
    try:
        assert crawl(folder, *seeds, sitemaps=False, on_progress=count_jars).status().ok == 600
    finally:
        gc.unfreeze()
    assert sum("Cookie" in seen.headers for seen in site.log) == 600
    assert max(alive) < 100
