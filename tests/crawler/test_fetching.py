import asyncio
import gzip
import os
import socket
import time
import zlib

import pytest

from hubwalk.config.settings import Settings
from hubwalk.core.records import Exchange, Outcome
from hubwalk.crawler.addresses import Zone
from hubwalk.crawler.desk import Desk
from hubwalk.crawler.fetcher import AddressRefused, Fetcher
from hubwalk.crawler.workers import WorkerLost, Workers
from support import RESOLVE, crawl, outcomes, response

PAGE = b"<title>Fine</title>"
MANY_HEADERS = {f"X_{n}": "x" for n in range(150)}


def test_every_answer_gets_an_outcome_and_the_crawl_goes_on(site, folder):
    answers = {
        "ok": [
            response(gzip.compress(PAGE) + b"<!-- cached -->", Content_Encoding="gzip"),
            response(gzip.compress(gzip.compress(PAGE)), Content_Encoding="gzip, gzip"),
            response(zlib.compress(PAGE), Content_Encoding="deflate"),
            response(zlib.compress(PAGE, wbits=-15), Content_Encoding="deflate"),
            response(PAGE, Content_Type=None),
            response(PAGE, Content_Length=None, Connection="close"),
            response(PAGE, Content_Security_Policy="x" * 12_000, **MANY_HEADERS),
        ],
        "http_error": [response(PAGE, 404), response(PAGE, 500)],
        "not_html": [
            response(b"%PDF", Content_Type="application/pdf"),
            response(b"x", Content_Type="audio/mpeg"),
        ],
        "too_large": [
            response(b"x" * 60_000),
            response(gzip.compress(b"x" * 10**7), Content_Encoding="gzip"),
        ],
        "decode_error": [response(gzip.compress(PAGE)[:-12], Content_Encoding="gzip")],
        "bad_redirect": [response(status=302), response(status=302, Location="file:///etc/hosts")],
        "connection_error": [None, response(PAGE, Content_Length=99, Connection="close")],
        "protocol_error": [b"nonsense\r\n\r\n"],
        "timeout": [lambda _: site.closed.wait(60) and None],
    }
    expected = {}
    for outcome, variants in answers.items():
        for number, answer in enumerate(variants):
            name = f"{outcome.replace('_', '-')}{number}.test/"
            site.script(name, answer)
            expected[name] = outcome
    snapshot = crawl(folder, *map(site.url, expected), timeout=1.5, max_page_bytes=50_000)
    assert outcomes(snapshot) == expected
    assert {page.title for page in snapshot.pages(outcome="ok")} == {"Fine"}
    assert site.requested.count("http-error0.test/") == 1
    assert site.requested.count("http-error1.test/") == 3


def test_a_redirects_bytes_are_sent_back_as_they_came(site, folder):
    site.redirect("a.test/a&b", "/a%26b")
    site.redirect("a.test/a%26b", "/synspr\xf8ve")
    site.page("a.test/synspr%F8ve")
    assert crawl(folder, site.url("a.test/a&b")).status().ok == 1


def test_a_redirect_to_another_spelling_is_no_loop(site, folder):
    snapshot = crawl(folder, site.redirect("a.test/%7Eann", "/~ann"), max_pages=1)
    assert site.requested == ["a.test/%7Eann", "a.test/~ann"]
    assert outcomes(snapshot) == {"a.test/~ann": "http_error"}


def test_redirects_end(site, folder):
    for number in range(40):
        site.redirect(f"a.test/{number}", f"/{number + 1}")
    found = outcomes(crawl(folder, site.url("a.test/0"), site.redirect("b.test/", "/")))
    assert (found["a.test/20"], found["b.test/"], len(found)) == (
        "bad_redirect",
        "bad_redirect",
        22,
    )


def test_a_host_that_is_down_or_speaks_no_tls_is_named_so(site, folder):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        down, plain = f"http://a.test:{unused.getsockname()[1]}/", f"https://b.test:{site.port}/"
        snapshot = crawl(folder, down, plain, timeout=2)
    assert outcomes(snapshot) == {"a.test/": "unreachable", "b.test/": "unreachable"}
    assert "refused" in snapshot.why(down).detail
    assert snapshot.status().pages == 0


@pytest.mark.parametrize("host", ["a.test", "127.0.0.1", "localhost"])
def test_a_link_from_a_public_page_cannot_reach_loopback_even_on_an_open_connection(site, host):
    async def fetch_twice():
        fetcher = Fetcher(Settings(resolve=(RESOLVE,)))
        try:
            assert (
                await fetcher.fetch(site.page(f"{host}/"), host, Zone.LOOPBACK, 999)
            ).status == 200
            with pytest.raises(AddressRefused):
                await fetcher.fetch(site.page(f"{host}/2"), host, Zone.PUBLIC, 999)
        finally:
            await fetcher.close()

    asyncio.run(fetch_twice())
    assert site.requested == [f"{host}/"]


def test_a_worker_that_dies_or_hangs_is_replaced(monkeypatch):
    async def use():
        workers = Workers()
        with pytest.raises(WorkerLost, match="ended"):
            await workers.call(os._exit, 3)
        with pytest.raises(ZeroDivisionError):
            await workers.call(divmod, 1, 0)
        with monkeypatch.context() as patch, pytest.raises(WorkerLost, match="took over"):
            patch.setattr("hubwalk.crawler.workers.TIME_LIMIT_S", 0.2)
            await workers.call(time.sleep, 60)
        assert await workers.call(divmod, 7, 2) == (3, 1)
        await workers.close()

    asyncio.run(use())


@pytest.mark.parametrize("workers", [0, 1])
def test_a_page_that_hangs_the_parser_costs_only_itself(monkeypatch, workers):
    monkeypatch.setattr("hubwalk.crawler.workers.TIME_LIMIT_S", 3)
    nested = b"".join(b"<b id=%d>" % number for number in range(200_000))

    async def read_together():
        desk = Desk(workers, 10**7, None)
        pages = [
            Exchange(url="http://a.test/", started_at=0, status=200, body=b)
            for b in (PAGE, nested, PAGE)
        ]
        readings = await asyncio.gather(*map(desk.read, pages))
        await desk.close()
        return [reading.outcome for reading in readings]

    assert asyncio.run(read_together()) == [Outcome.OK, Outcome.PARSE_ERROR, Outcome.OK]
