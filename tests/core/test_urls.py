import json
import random

import ada_url
import pytest

from hubwalk.core.errors import UsageError
from hubwalk.core.identity import fingerprint
from hubwalk.core.sites import SiteSet, domain_of, site_of, tld_of, typed_site
from hubwalk.core.urls import Base, host_of, normalised, origin_of, page_url, typed_url
from support import data_file


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("../x", "http://a.test/x"),
        (" \n/x\ty ", "http://a.test/xy"),
        ("\\\\b.test\\x", "http://b.test/x"),
        ("HTTP://B.test:80", "http://b.test/"),
        ("//bücher.test/ä ö", "http://xn--bcher-kva.test/%C3%A4%20%C3%B6"),
        ("?q=1#part", "http://a.test/dir/page?q=1"),
        ("http://user:secret@b.test/@x", "http://b.test/@x"),
        ("http://0x7f.1/", "http://127.0.0.1/"),
        ("/x?", "http://a.test/x"),
        ("/x?a?", "http://a.test/x?a?"),
        ("http://./", None),
        ("mailto:someone@a.test", None),
        ("javascript:void(0)", None),
    ],
)
def test_links_resolve_as_in_a_browser(reference, expected):
    assert page_url(Base("http://a.test/dir/page").join(reference)) == expected


def test_the_short_cut_for_plain_paths_agrees_with_the_parser():
    chance, base = random.Random(0), "https://a.test:8443/dir/page?q"
    starts = "", "/", "http://", "https://B.test:443/"
    parts = [*"////..aZ9_~-%é \n?&=,+:#", "%2e", "0x", "80", "xn--"]
    for _ in range(20_000):
        reference = chance.choice(starts) + "".join(chance.choices(parts, k=chance.randrange(7)))
        try:
            expected = ada_url.join_url(base, reference)
        except ValueError:
            expected = None
        assert Base(base).join(reference) == expected


def test_a_query_is_sent_in_the_documents_encoding_and_a_path_in_utf8():
    assert Base("http://a.test/", "cp1252").join("é?q=é") == "http://a.test/%C3%A9?q=%E9"


def test_the_standards_own_cases():
    cases = json.loads(data_file("url/urltestdata_http.json").read_text(encoding="utf-8"))
    assert len(cases) > 500
    for case in cases:
        resolve = Base(normalised(case["base"])).join if case["base"] else normalised
        assert resolve(case["input"]) == case.get("href"), case


def test_escapes_fold_only_where_they_mean_the_same():
    assert fingerprint("http://a.test/%7ex%2f") == fingerprint("http://a.test/~x%2F")
    assert fingerprint("http://a.test/a%26b") != fingerprint("http://a.test/a&b")


def test_parts_of_a_url():
    assert host_of("https://a.test.:8443/x") == "a.test"
    assert host_of("http://[::1]:80/") == "[::1]"
    assert origin_of("https://a.test:8443/x/y") == "https://a.test:8443"


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("example.org", "https://example.org/"),
        (" Example.ORG/Birds#top ", "https://example.org/Birds"),
        ("example.org:8443/x", "https://example.org:8443/x"),
        ("localhost:8000", "http://localhost:8000/"),
        ("127.0.0.1:8000/x", "http://127.0.0.1:8000/x"),
    ],
)
def test_typed_urls(typed, expected):
    assert typed_url(typed) == expected


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "birds",
        "not a url",
        "http://",
        "http://[x",
        "ftp://a.test",
        "http://a.test,b",
        "http://a:99999",
    ],
)
def test_malformed_typed_urls(typed):
    with pytest.raises(UsageError, match="not a web URL"):
        typed_url(typed)


def test_a_login_is_refused_without_being_repeated():
    with pytest.raises(UsageError) as error:
        typed_url("https://ann:hunter2@a.test/")
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    ("host", "domain", "tld"),
    [
        ("www.bbc.co.uk", "bbc.co.uk", "uk"),
        ("ann.github.io", "ann.github.io", "io"),
        ("a.b.test", "b.test", "test"),
        ("localhost", "localhost", "localhost"),
        ("127.0.1.5", "127.0.1.5", "127.0.1.5"),
    ],
)
def test_groupings(host, domain, tld):
    assert (domain_of(host), tld_of(host)) == (domain, tld)


def test_a_site_covers_its_subdomains_only():
    sites = SiteSet(map(typed_site, ["https://WWW.a.test/", ".edu", "*.c.test"]))
    assert all(host in sites for host in ["a.test", "x.y.a.test", "mit.edu", "c.test"])
    assert not any(host in sites for host in ["aa.test", "a.test.b.test", "test"])
    assert site_of("www.test") == "www.test"
