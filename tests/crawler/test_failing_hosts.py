import socket
import ssl
import threading
import time
from email.utils import formatdate

import pytest
import trustme

import hubwalk
from hubwalk.core.records import State
from hubwalk.crawler.crowds import Crowds
from hubwalk.crawler.health import PARKED_S, SERVER_FAILED, Health
from support import FAST, crawl, html, outcomes, response, run, run_json

pytestmark = pytest.mark.scenario


def slowly(seconds):
    return lambda _: time.sleep(seconds) or html("Some text.")


@pytest.mark.parametrize(("host", "cap"), [("s{}.farm.test", 4), ("domain{}.test", 8)])
def test_hosts_of_one_domain_or_one_address_are_not_all_asked_at_once(site, folder, host, cap):
    seeds = [site.script(f"{host.format(n)}/", slowly(0.05)) for n in range(60)]
    assert crawl(folder, *seeds, sitemaps=False).status().ok == 60
    assert cap / 2 < site.most_in_all <= cap


def test_the_cap_bounds_the_rate_too_and_others_go_on(site, folder):
    farm = [site.page(f"s{n}.farm.test/") for n in range(6)]
    crawl(folder, *farm, site.page("a.test/"), delay=0.25, per_domain=2, sitemaps=False)
    times = [seen.time for seen in site.log if "farm" in seen.name]
    assert len(times) == 12
    assert min(later - earlier for earlier, later in zip(times, times[2:], strict=False)) >= 0.25
    assert "a.test/" in site.requested[:4]


def test_a_place_in_a_crowd_goes_to_the_best_host_that_waits():
    crowds = Crowds(per_address=1, per_domain=9)
    places = {host: crowds.of(host, ["192.0.2.1"]) for host in ("a.test", "b.test", "c.test")}
    crowds.enter("a.test", places["a.test"])
    assert crowds.turn_away("b.test", places["b.test"], 1)
    assert crowds.turn_away("c.test", places["c.test"], 2)
    crowds.leave("a.test", at=5)
    assert [crowds.due(4.9), crowds.due(5), crowds.due(5)] == [[], ["c.test"], ["b.test"]]


def test_a_host_that_slows_gets_longer_pauses(site, folder):
    site.script("a.test/1", slowly(0.8))
    crawl(folder, site.page("a.test/", "/1", "/2"), delay=0.1)
    assert site.requested == ["a.test/", "a.test/1", "a.test/2"]
    assert site.gaps("a.test")[2] >= 0.8 + 1


def test_retry_after_as_a_date_is_read_by_the_servers_clock_and_others_go_on(site, folder):
    dates = {
        "Date": formatdate(9**9, usegmt=True),
        "Retry_After": formatdate(9**9 + 2, usegmt=True),
    }
    site.script("a.test/", response(status=503, **dates), html("fine"))
    crawl(folder, site.url("a.test/"), site.page("b.test/", "/1", "/2", "/3"), delay=0.1)
    assert site.gaps("a.test")[1] >= 2
    assert site.requested[-1] == "a.test/"


def test_a_host_that_keeps_failing_is_parked_and_a_resume_loses_nothing(site, folder):
    seeds = [site.respond(f"a.test/{n}", status=503) for n in range(100)]
    snapshot = crawl(folder, *seeds)
    assert len(site.requested) < 12
    assert site.gaps("a.test")[-1] >= 2.5  # and 0.6 s after the first failure
    assert snapshot.status().outcomes == {"http_error": 8, "parked": 92}
    assert "HTTP 503" in snapshot.why(seeds[-1]).detail
    assert run_json("status", folder)["troubles"] == [
        {"server": site.url("a.test/")[:-1], "outcome": "parked", "detail": "last with: HTTP 503"}
    ]
    for n in range(100):
        site.page(f"a.test/{n}")
    status = crawl(folder).status()
    assert (status.outcomes, status.troubles) == ({"ok": 100}, [])


def test_a_few_broken_pages_do_not_park_their_host(site, folder):
    broken = [site.respond(f"a.test/{n}", status=500) for n in range(3)]
    snapshot = crawl(folder, *broken, site.page("a.test/fine"), sitemaps=False)
    assert snapshot.status().outcomes == {"http_error": 3, "ok": 1}
    assert [len(snapshot.why(url).attempts) for url in broken] == [3, 3, 3]


def test_a_server_is_parked_for_longer_each_time_and_at_last_for_good():
    health, now = Health(), 0
    assert [health.failed("a", SERVER_FAILED, State.UNREACHABLE, 0, 0) for _ in "123"][-1]
    for parked_s in PARKED_S:
        assert not health.returned(now + parked_s - 1)
        assert health.returned(now := now + parked_s)
        assert health.parked_as("a") is None
        assert health.failed("a", SERVER_FAILED, State.UNREACHABLE, now, 0)
    assert (health.returned(10**9), health.parked_as("a")) == ([], State.UNREACHABLE)


def test_robots_that_fails_at_first_is_asked_for_again(site, folder):
    site.script("a.test/robots.txt", response("<p>Down", 503), response("User-agent: *"))
    assert outcomes(crawl(folder, site.page("a.test/"))) == {"a.test/": "ok"}
    assert [seen.name for seen in site.log[:3]] == [*["a.test/robots.txt"] * 2, "a.test/"]


def test_robots_expires(site, folder, monkeypatch):
    monkeypatch.setattr("hubwalk.crawler.robots.FRESH_S", 0.7)
    site.script("a.test/robots.txt", response(""), response("User-agent: *\nDisallow: /2"))
    site.script("a.test/1", slowly(0.8))
    assert outcomes(crawl(folder, site.page("a.test/", "/1", "/2")))["a.test/2"] == "robots_denied"


def test_a_crawl_delay_of_days_is_a_ban_and_no_hang(site, folder):
    site.robots("a.test", "User-agent: *\nCrawl-delay: 604800")
    assert outcomes(crawl(folder, site.page("a.test/"))) == {"a.test/": "robots_denied"}


@pytest.mark.parametrize("stalled", ["slow.test/0", "slow.test/robots.txt"])
def test_a_stalled_host_holds_back_no_other_and_is_not_waited_for_twice(site, folder, stalled):
    site.script(stalled, site.stall)
    slow = [site.url(f"slow.test/{n}") for n in range(200)]
    others = [site.page(f"h{n}.test/", *(f"/{k}" for k in range(9))) for n in range(10)]
    status = crawl(folder, *slow, *others, timeout=4, max_pages=60, concurrency=4).status()
    assert [seen.name for seen in site.log].count(stalled) == 1
    assert (status.pages, status.stop_reason) == (60, "max_pages")
    assert sum(name.startswith("slow") for name in site.requested) <= 1


def test_a_large_crawl_does_not_end_by_sitting_out_a_timeout(site, folder):
    stalled = site.script("slow.test/", site.stall, html("At last."))
    others = [site.page(f"h{n}.test/", *(f"/{k}" for k in range(30))) for n in range(10)]
    snapshot = crawl(folder, stalled, *others, timeout=3_600, max_pages=250)
    assert (snapshot.why(stalled).outcome, len(site.requested)) == ("timeout", 250)
    assert crawl(folder).why(stalled).outcome == "ok"


def pause_for(seconds, *sites):
    """An answer after which the servers take no connection for a while."""

    def stop_and_open():
        for site in sites:
            site.stop()
        time.sleep(seconds)
        for site in sites:
            site.open()

    return lambda _: threading.Thread(target=stop_and_open).start() or time.sleep(0.1) or html("x")


def test_when_no_server_answers_the_crawl_waits_and_blames_none(more_sites, folder, caplog):
    sites = {f"127.0.0.{n}": more_sites(f"127.0.0.{n}") for n in (1, 2, 3)}
    seeds = [site.page(f"{host}/{n}") for host, site in sites.items() for n in range(12)]
    sites["127.0.0.1"].script("127.0.0.1/3", pause_for(6, *sites.values()))
    waits = set()
    status = crawl(
        folder, *seeds, delay=0.1, on_progress=lambda progress: waits.add(progress.waiting_for)
    ).status()
    assert (status.outcomes, status.troubles) == ({"ok": 36}, [])
    assert "the network to come back" in waits
    assert not any("failing" in wait for wait in waits)
    assert "The network is back" in caplog.text


def test_one_server_that_dies_is_no_outage(more_sites, folder, monkeypatch, caplog):
    monkeypatch.setattr("hubwalk.crawler.health.PARKED_S", ())
    dying, other = more_sites("127.0.0.2"), more_sites()
    dying.script(
        "127.0.0.2/",
        lambda _: (
            threading.Thread(target=dying.stop).start()
            or response("<a href=/1>1</a>", Connection="close")
        ),
    )
    snapshot = crawl(folder, dying.url("127.0.0.2/"), other.page("a.test/"), delay=0.2)
    assert outcomes(snapshot) == {"127.0.0.2/": "ok", "a.test/": "ok", "127.0.0.2/1": "unreachable"}
    assert (snapshot.status().pages, caplog.text) == (2, "")


def test_the_only_site_is_waited_for_through_a_short_break(site, folder, monkeypatch):
    monkeypatch.setattr("hubwalk.crawler.health.PARKED_S", (3, 3, 3))
    seeds = [site.page(f"a.test/{n}") for n in range(9)]
    site.script("a.test/3", pause_for(5, site))
    assert crawl(folder, *seeds, delay=0.1).status().outcomes == {"ok": 9}


def test_slow_names_hold_up_no_others_and_a_passing_failure_is_retried(site, folder, monkeypatch):
    asked = []

    def name_server(host, *arguments):
        asked.append(host)
        if host.startswith("slow"):
            site.closed.wait(60)
        if host == "gone.test":
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        if host == "broken.test" or (host == "flaky.test" and asked.count(host) == 1):
            raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", 0))]

    monkeypatch.setattr(socket, "getaddrinfo", name_server)
    names = [*(f"slow{n}" for n in range(50)), "fast", "flaky", "gone", "broken"]
    seeds = [site.page(f"{name}.test/") for name in names]
    found = outcomes(hubwalk.crawl(folder, seeds, delay=0, max_time=6))
    assert [found[f"{name}.test/"] for name in names[-5:]] == [
        *("queued", "ok", "ok", "no_such_host", "dns_error")
    ]
    assert (asked.count("gone.test"), asked.count("broken.test")) == (1, 3)


def test_tls_is_verified_and_relaxed_only_for_the_sites_named(more_sites, tmp_path, monkeypatch):
    root = trustme.CA()
    root.cert_pem.write_to_path(tmp_path / "root.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "root.pem"))

    def serving(certificate):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        pem = certificate.private_key_pem.bytes() + certificate.cert_chain_pems[0].bytes()
        (tmp_path / "server.pem").write_bytes(pem)
        context.load_cert_chain(tmp_path / "server.pem")
        return more_sites(tls=context)

    good = serving(root.issue_cert("good.test"))
    lacking = serving(root.create_child_ca().issue_cert("lacking.test"))
    seeds = good.page("good.test/"), good.page("other.test/"), lacking.page("lacking.test/")
    run("crawl", folder := tmp_path / "snapshot", *seeds, *FAST)
    assert list(outcomes(hubwalk.open(folder)).values()) == ["ok", "tls_error", "tls_error"]
    shown = run("status", folder).stdout
    assert "unable to get local issuer certificate" in shown
    assert "mismatch" in shown
    run("crawl", folder, "--insecure-site", "lacking.test")
    snapshot = hubwalk.open(folder)
    assert [snapshot.why(url).outcome for url in seeds] == ["ok", "tls_error", "ok"]
    assert [snapshot.why(url).detail for url in seeds[::2]] == ["", "TLS not verified"]


def test_a_server_without_secure_renegotiation_is_named_so(folder):
    hello = b"\x03\x03" + bytes(range(32)) + b"\x00\xc0\x2f\x00"  # TLS 1.2, and no extension
    handshake = b"\x02" + len(hello).to_bytes(3) + hello

    def answer(listener):
        with listener.accept()[0] as connection:
            connection.recv(9_999)
            connection.sendall(b"\x16\x03\x03" + len(handshake).to_bytes(2) + handshake)
            connection.recv(9_999)

    if ssl.OPENSSL_VERSION_INFO < (3,):
        pytest.skip("OpenSSL refuses such servers from version 3")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer, args=[listener], daemon=True).start()
        story = crawl(folder, url := f"https://a.test:{listener.getsockname()[1]}/").why(url)
    assert (story.outcome, story.detail) == ("tls_error", "unsafe legacy renegotiation disabled")
