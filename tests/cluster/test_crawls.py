"""Crawls on real Ray nodes: processes on loopback, each with a folder of its own."""

import os
import random
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import pytest

import hubwalk
from hubwalk.crawler.letters import shard_of
from support import (
    FAST,
    HUBWALK,
    RESOLVE,
    crawl,
    html,
    outcomes,
    pages_asked,
    prose,
    response,
    run,
    started,
    wait_until,
)

pytestmark = [
    pytest.mark.scenario,
    pytest.mark.timeout(240),
    pytest.mark.skipif(not find_spec("ray"), reason="needs the extra `cluster`"),
    pytest.mark.skipif(sys.platform != "linux", reason="finds the actors through /proc"),
]
HOSTS = [f"h{number}.test" for number in range(12)]
FIRST, SECOND = (next(it for it in HOSTS if shard_of(it, 2) == shard) for shard in (0, 1))


class Cluster(NamedTuple):
    address: str
    nodes: list[subprocess.Popen]
    folders: list[Path]

    def shards(self):
        return [len(list(folder.iterdir())) for folder in self.folders]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    found = Cluster(address, [], [tmp_path_factory.mktemp(name) for name in ("head", "other")])
    with ExitStack() as stack:
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("RAY_AUTH_TOKEN", "a-secret")
        for folder, role in zip(found.folders, (["--head"], []), strict=True):
            command = [*HUBWALK, "node", address, *role, "--data", folder, "--cores", "2"]
            found.nodes.append(
                node := stack.enter_context(started(command, stderr=subprocess.PIPE))
            )
            assert any(b"is up" in line for line in node.stderr)
        yield found


def descendants(pid):
    lists = Path("/proc", str(pid)).glob("task/*/children")
    children = [int(it) for path in lists for it in path.read_text().split()]
    return [*children, *(it for child in children for it in descendants(child))]


def actor_under(node):
    titles = {it: Path("/proc", str(it), "cmdline").read_text() for it in descendants(node.pid)}
    [actor] = [pid for pid, title in titles.items() if title.startswith("ray::ShardActor")]
    return actor


def listening_addresses(pid):
    """In the kernel's hexadecimal, of a process and all below it."""
    files = (it for each in (pid, *descendants(pid)) for it in Path(f"/proc/{each}/fd").glob("*"))
    sockets = {os.path.realpath(it).rpartition("[")[2][:-1] for it in files}
    tables = (Path("/proc/net", name).read_text() for name in ("tcp", "tcp6"))
    rows = [it.split() for table in tables for it in table.splitlines()]
    return {row[1].partition(":")[0][-8:] for row in rows if row[3] == "0A" and row[9] in sockets}


def fill(site):
    """A finite web, with all that can lead from one shard to another."""
    chance = random.Random(0)
    names = [f"{host}/{number}" for host in HOSTS for number in range(12)]
    for name in names:
        site.page(name, *chance.sample(names, 4), text=prose(name, 30))
    odd = "moved", "loop", "gate", "quiet", "claims", "secret"
    site.page(f"{FIRST}/", *names[::12], *(f"/{it}" for it in odd))
    site.redirect(f"{FIRST}/moved", f"{SECOND}/arrived")
    site.page(f"{SECOND}/arrived", f"{FIRST}/secret/deep", f"{SECOND}/missing")
    site.redirect(f"{FIRST}/loop", f"{SECOND}/loop")
    site.redirect(f"{SECOND}/loop", f"{FIRST}/loop")
    site.routes[f"{FIRST}/gate"] = lambda asked: (
        html(prose("inside"))
        if asked.headers["Cookie"]
        else response(status=302, Location=site.url(f"{SECOND}/sign-in"), Set_Cookie="seen=1")
    )
    site.redirect(f"{SECOND}/sign-in", f"{FIRST}/gate", 302)
    quiet = html("Quiet.", site.url(f"{SECOND}/unseen"), head="<meta name=robots content=nofollow>")
    site.routes[f"{FIRST}/quiet"] = quiet
    canonical = f"<link rel=canonical href={site.url(f'{SECOND}/1')}>"
    site.routes[f"{FIRST}/claims"] = html(prose("claims"), head=canonical)
    site.redirect(f"{FIRST}/robots.txt", f"{SECOND}/rules.txt")
    rules = f"User-agent: *\nDisallow: /secret\nSitemap: {site.url(f'{SECOND}/map.xml')}"
    site.respond(f"{SECOND}/rules.txt", rules, Content_Type="text/plain")
    listed = f"<urlset><url><loc>{site.page(f'{SECOND}/listed')}</loc></url></urlset>"
    site.respond(f"{SECOND}/map.xml", listed, Content_Type="application/xml")
    return site.url(f"{FIRST}/")


def test_two_nodes_and_a_killed_actor_give_what_one_process_gives(cluster, site, tmp_path):
    start, delay = fill(site), 0.2
    alone = crawl(tmp_path / "alone", start, scope="web")
    site.log.clear()
    options = "--scope=web", f"--delay={delay}", f"--resolve={RESOLVE}", "--per-address=3", "-q"
    command = [*HUBWALK, "crawl", tmp_path / "both", start, *options, "--cluster", cluster.address]
    with started(command, stderr=subprocess.PIPE, text=True) as driver:
        wait_until(lambda: len(site.requested) > 50)
        assert cluster.shards() == [1, 1]
        assert hubwalk.open(tmp_path / "both").status().state == "running"
        assert listening_addresses(cluster.nodes[0].pid) == {"0100007F"}
        os.kill(actor_under(cluster.nodes[1]), signal.SIGKILL)
        assert "has died, and starts again" in driver.communicate()[1]
        assert driver.returncode == 0
    both = hubwalk.open(tmp_path / "both")
    assert both.verify().ok and both.status().stop_reason == "exhausted"
    assert cluster.shards() == [0, 0]
    # Across shards, a loop ends at a URL that is known, and is not named a loop.
    found, expected = (
        {name: it for name, it in outcomes(each).items() if "loop" not in name}
        for each in (both, alone)
    )
    assert found == expected and found[f"{FIRST}/gate"] == found[f"{SECOND}/listed"] == "ok"
    assert sorted(both.links()) == sorted(alone.links())
    assert sorted(both.graph().edges()) == sorted(alone.graph().edges())
    assert (
        both.why(site.url(f"{SECOND}/arrived")).path
        == alone.why(site.url(f"{SECOND}/arrived")).path
    )
    assert min(gap for host in HOSTS for gap in site.gaps(host)) >= delay
    times = sorted(it.time for it in site.log)
    assert min(later - earlier for earlier, later in zip(times, times[3:], strict=False)) >= delay
    assert len(site.requested) - len(set(site.requested)) < 15


def test_a_killed_driver_resumes_to_the_exact_budget(cluster, web, folder):
    examples = [f"--example={url}" for url in web.examples("birds")]
    command = "crawl", folder, *examples, *FAST, "--max-pages=200", "--cluster", cluster.address
    with started([*HUBWALK, *command, "--delay=0.3", "-q"]) as driver:
        wait_until(lambda: len(pages_asked(web)) > 40)
        time.sleep(1)
        driver.kill()
    refusal = run("crawl", folder)
    assert (refusal.returncode, "has left its shards" in refusal.stderr) == (2, True)
    for words in ("remove", folder, "owl-watch.test"), ("export", folder, folder / "pages.csv"):
        assert "still in the shards" in run(*words).stderr
    result = run(*command)
    assert "200 pages requested" in result.stderr and result.returncode == 0
    snapshot, asked = hubwalk.open(folder), pages_asked(web)
    assert snapshot.verify().ok and cluster.shards() == [0, 0]
    assert len(asked) - len(set(asked)) < 20
    topics = {web.url(page): page.topic for page in web.web.pages.values()}
    pages = list(snapshot.pages())
    assert len(pages) == 200 and sum(topics[it.url] == "birds" for it in pages) > 150
    assert sum(bool(it.relevant) != (topics[it.url] == "birds") for it in pages) < 15

    web.log.clear()
    assert crawl(folder, max_pages=230).status().pages == 230
    assert len(pages_asked(web)) == 30


def test_a_local_cluster_stops_in_good_order(site, folder):
    command = *HUBWALK, "crawl", folder, fill(site), "--scope=web", *FAST, "--delay=0.3", "-q"
    with started([*command, "--cluster=local"], start_new_session=True) as driver:
        wait_until(lambda: len(site.requested) > 30)
        assert listening_addresses(driver.pid) == {"0100007F"}
        helpers = descendants(driver.pid)
        os.killpg(driver.pid, signal.SIGINT)  # as a terminal does
        assert driver.wait() == 130
    status = hubwalk.open(folder).status()
    assert (status.stop_reason, status.pages > 25) == ("interrupted", True)
    assert not (folder / "shards").exists()
    wait_until(lambda: not any(Path(f"/proc/{it}/fd/0").exists() for it in helpers))
    assert crawl(folder).status().ok > 140
    repeated = {it for it in site.requested if site.requested.count(it) > 1}
    assert repeated <= {f"{FIRST}/gate", f"{SECOND}/sign-in", f"{SECOND}/rules.txt"}


def test_wrong_calls_are_named(folder):
    for arguments, words in [
        (["crawl", folder, "a.test", "--shards=2"], "no effect without --cluster"),
        (["crawl", folder, "a.test", "--cluster=ray://x:1"], "HOST:PORT"),
    ]:
        result = run(*arguments)
        assert (result.returncode, words in result.stderr) == (2, True)
    assert not folder.exists()
