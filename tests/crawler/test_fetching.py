import gzip
import socket
import sys
import time
import zlib

import brotli
import pytest

import hubwalk
from support import crawl, html, outcomes, response

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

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
            response(b"PK", Content_Type="application/msword"),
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
        "timeout": [site.stall],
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
    assert outcomes(snapshot) == {"a.test/": "unreachable", "b.test/": "tls_error"}
    assert "refused" in snapshot.why(down).detail
    assert snapshot.status().pages == 0


HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
LENGTH = b"Content-Length: %d\r\n" % len(PAGE)
CHUNKED = b"Transfer-Encoding: chunked\r\n\r\n"
CHUNKS = b"%x\r\n%s\r\n0\r\n\r\n" % (len(PAGE), PAGE)
WHAT_BROWSERS_READ = {
    "no-head": PAGE,
    "no-head-and-text-first": b"Welcome. " + PAGE,
    "lenient-chunks": HEAD + CHUNKED + b"13 ; a = b\n" + PAGE + b"\n0\nnot a trailer",
    "type-with-a-space": response(PAGE, Content_Type="text/html charset=utf-8"),
    "bare-line-feeds": b"HTTP/1.0 200 OK\nContent-type: text/html\n\n" + PAGE,
    "no-reason": b"HTTP/1.0 200\r\n\r\n" + PAGE,
    "no-status": b"HTTP/1.0\r\n\r\n" + PAGE,
    "lower-case": b"http/1.1  200  ok\r\n\r\n" + PAGE,
    "odd-version": b"HTTP/2 200\r\n\r\n" + PAGE,
    "blank-lines-first": b"\r\n\r\n" + HEAD + b"\r\n" + PAGE,
    "early-hints": b"HTTP/1.1 103 Hints\r\nLink: </a>\r\n\r\n" + HEAD + LENGTH + b"\r\n" + PAGE,
    "two-lengths": HEAD + LENGTH + LENGTH + b"\r\n" + PAGE,
    "two-types": HEAD.replace(b"html", b"plain") + b"Content-Type: text/html\r\n\r\n" + PAGE,
    "length-list": HEAD + b"Content-Length: 19, 19\r\n\r\n" + PAGE,
    "nonsense-length": HEAD + b"Content-Length: -1\r\n\r\n" + PAGE,
    "past-the-length": HEAD + LENGTH + b"\r\n" + PAGE + b"<!-- 0.03 s -->",
    "length-and-chunks": HEAD + b"Content-Length: 3\r\n" + CHUNKED + CHUNKS,
    "past-the-chunks": HEAD + CHUNKED + CHUNKS + b"junk",
    "chunked-twice": HEAD + b"Transfer-Encoding: chunked\r\n" + CHUNKED + CHUNKS,
    "chunk-extras": HEAD + CHUNKED + b"13;x=y\r\n" + PAGE + b"\r\n0\r\nExpires: 0\r\n\r\n",
    "identity": HEAD + b"Transfer-Encoding: identity\r\n\r\n" + PAGE,
    "broken-lines": HEAD + b"no colon\r\nA B: c\r\n: d\r\nX : \0\x01\r\n folded\r\n\r\n" + PAGE,
    "brotli": response(brotli.compress(PAGE), Content_Encoding="br"),
    "zstd": response(zstd.compress(PAGE), Content_Encoding="zstd"),
    "two-members": response(
        gzip.compress(PAGE[:9]) + gzip.compress(PAGE[9:]), Content_Encoding="gzip"
    ),
    "no-real-coding": response(PAGE, Content_Encoding="UTF-8"),
    "xhtml-as-xml": response(b"<html>" + PAGE, Content_Type="application/xml"),
}


def sent_then_closed(data, piece):
    def answer(handler):
        for start in range(0, len(data), piece):
            handler.wfile.write(data[start : start + piece])
            time.sleep(0.0002)

    return answer


@pytest.mark.parametrize("piece", [1, 10_000])
def test_what_a_browser_reads_is_read_however_it_arrives(site, folder, piece):
    for name, data in WHAT_BROWSERS_READ.items():
        site.respond(f"{name}.test/robots.txt", Connection="close")
        site.script(f"{name}.test/", sent_then_closed(data, piece))
    snapshot = crawl(folder, *(site.url(f"{name}.test/") for name in WHAT_BROWSERS_READ))
    found = {page.url[7:].partition(".")[0]: page.title for page in snapshot.pages()}
    assert found == dict.fromkeys(WHAT_BROWSERS_READ, "Fine")
    assert snapshot.verify().faults == []


def test_a_server_without_heads_has_its_robots_file_obeyed(site, folder):
    site.script("a.test/robots.txt", sent_then_closed(b"User-agent: *\nDisallow: /no", 99))
    site.script("a.test/", sent_then_closed(b"<A HREF=no>No</A>", 99))
    assert outcomes(crawl(folder, site.url("a.test/"))) == {
        "a.test/": "ok",
        "a.test/no": "robots_denied",
    }


@pytest.mark.parametrize(
    ("data", "detail"),
    [
        (HEAD + CHUNKED + b"3\r\nabc\r\nxyz\r\n", "a chunk is malformed"),
        (HEAD + CHUNKED + b"1\r\n100\r\n0\r\n\r\n", "a chunk is malformed"),
        (HEAD + LENGTH + b"Content-Length: 5\r\n\r\n" + PAGE, "headers disagree"),
        (HEAD + b"X: y\r\n" * 50_000, "over 262,144 bytes"),
        (b"HTTP/1.1 100 Go on\r\n\r\n" * 15_000, "over 262,144 bytes"),
        (HEAD + CHUNKED + b"1\r\nx\r\n" * 1_100_000, "too many chunks"),
        (b"SSH-2.0-OpenSSH\r\n" * 99, "it begins b'SSH-2.0"),
    ],
    ids=["chunk", "long chunk", "lengths", "headers", "continues", "chunks", "ssh"],
)
def test_broken_http_is_named_at_once_and_never_as_a_status(site, folder, data, detail):
    url = site.script("a.test/", lambda handler: handler.wfile.write(data) and site.stall(None))
    story = crawl(folder, url, timeout=50).why(url)
    assert (story.outcome, len(story.attempts)) == ("protocol_error", 1)
    assert detail in story.detail
    assert story.attempts[0].status != 400


def test_a_redirect_needs_no_blank_line_and_a_stray_response_is_no_ones(site, folder):
    def with_a_second_response(handler):
        handler.wfile.write(html("First", "/2"))
        time.sleep(0.1)
        return response("<title>Stray</title>")

    site.script("a.test/", sent_then_closed(b"HTTP/1.0 302 Found\r\nLocation: /1\r\n", 99))
    site.script("a.test/1", with_a_second_response)
    site.page("a.test/2")
    titles = [page.title for page in crawl(folder, site.url("a.test/"), delay=0.5).pages()]
    assert titles == [None, "", "a.test/2"]


def test_junk_after_gzip_is_flagged(site, folder):
    url = site.respond("a.test/", gzip.compress(PAGE) + b"<!-- cached -->", Content_Encoding="gzip")
    assert "junk" in crawl(folder, url).why(url).detail


def test_the_wait_for_a_slot_is_no_part_of_the_timeout(site, folder):
    seeds = [site.script(f"h{n}.test/", lambda _: time.sleep(0.3) or html("x")) for n in range(8)]
    assert crawl(folder, *seeds, concurrency=1, timeout=1.5).status().ok == 8


def test_encodings_are_told_as_browsers_tell_them(site, folder):
    page = "<title>Птицы</title>"
    seeds = (
        site.respond("a.test/", f"<meta charset=cp1251>{page}".encode("cp1251"), Content_Type=None),
        site.respond("b.test/", page.encode("utf-8-sig"), Content_Type="text/html; charset=cp1251"),
        site.respond("c.test/", page.encode("utf-16"), Content_Type="text/html"),
    )
    assert [page.title for page in crawl(folder, *seeds).pages()] == ["Птицы"] * 3


def gate(site, name, to, cookie):
    """A page that redirects to `to` until the cookie comes."""
    redirect = response(status=302, Location=to, Set_Cookie=cookie if name.endswith(to) else None)
    has_cookie = lambda handler: cookie in handler.headers.get("Cookie", "")  # noqa: E731
    return site.script(
        name, lambda handler: html(name, "/next") if has_cookie(handler) else redirect
    )


def test_a_cookie_lives_for_its_redirect_chain_and_is_not_stored(site, folder):
    site.page("a.test/next")
    snapshot = crawl(folder, gate(site, "a.test/p", "/p", 'k="hunter2"'), max_pages=2)
    assert outcomes(snapshot) == {"a.test/p": "ok", "a.test/next": "ok"}
    assert [seen.headers.get("Cookie") for seen in site.log] == [None, None, 'k="hunter2"', None]
    stored = b"".join(gzip.decompress(path.read_bytes()) for path in (folder / "warc").iterdir())
    assert b"hunter2" not in stored + (folder / "catalogue.sqlite").read_bytes()
    assert (snapshot.status().pages, snapshot.status().errors) == (2, 0)


@pytest.mark.parametrize("budgets", [[99], [1, 2, 3, 99]])
def test_a_gate_that_sets_the_cookie_serves_every_page(site, folder, budgets):
    def back_with_a_cookie(_):
        page = [name for name in site.requested if name != "a.test/gate"][-1]
        return response(status=302, Location=site.url(page), Set_Cookie="k=1")

    site.script("a.test/gate", back_with_a_cookie)
    gate(site, "a.test/next", "/gate", "k=1")
    for budget in budgets:
        snapshot = crawl(folder, gate(site, "a.test/p", "/gate", "k=1"), max_pages=budget)
    assert outcomes(snapshot) == {"a.test/p": "ok", "a.test/next": "ok", "a.test/gate": "redirect"}


def test_a_loop_with_cookies_is_still_a_loop_and_a_cookie_stays_in_its_domain(site, folder):
    site.respond(
        "a.co.uk/", status=302, Location=site.url("b.co.uk/"), Set_Cookie="k=1; Domain=co.uk"
    )
    site.respond("b.co.uk/", status=302, Location=site.url("a.co.uk/"))
    snapshot = crawl(folder, site.url("a.co.uk/"), scope="web", resolve="*:127.0.0.1")
    assert outcomes(snapshot) == {"a.co.uk/": "redirect", "b.co.uk/": "bad_redirect"}
    assert len(site.requested) == 6
    assert not any("Cookie" in seen.headers for seen in site.log if seen.name.startswith("b."))


def test_a_redirect_that_many_share_is_not_asked_for_again_and_again(site, folder):
    site.redirect("a.test/old", "/new")
    seeds = [
        site.respond(f"a.test/{n}", status=302, Location="/old", Set_Cookie="k=1") for n in range(6)
    ]
    crawl(folder, site.url("a.test/old"), *seeds)
    assert site.requested.count("a.test/old") == 2


def test_a_refresh_is_a_redirect_only_if_the_page_has_nothing_else(site, folder):
    refresh = "<META HTTP-EQUIV=Refresh CONTENT=\"{}; URL='/new'\">"
    site.page("a.test/new")
    seeds = (
        site.respond("a.test/meta", refresh.format(0) + "We have <a href=/new>moved</a>."),
        site.respond("a.test/header", "Moved.", Refresh="1;url=/new"),
        site.respond("a.test/slow", refresh.format(600)),
        site.respond("a.test/links", refresh.format(0) + "<a href=/meta>Enter</a>"),
        site.respond("a.test/noscript", f"<head><noscript>{refresh.format(0)}</noscript>"),
        site.respond("a.test/itself", "<meta http-equiv=refresh content=1>"),
    )
    snapshot = crawl(folder, *seeds)
    redirects = {name for name, outcome in outcomes(snapshot).items() if outcome != "ok"}
    assert redirects == {"a.test/meta", "a.test/header"}
    sources = {link.source for link in snapshot.links() if link.target.endswith("/new")}
    assert sources == set(seeds[2:5])
    assert hubwalk.verify(folder).ok
