"""Whatever the order, the frontier's size and the stops, a crawl ends with the same pages."""

import asyncio
import dataclasses
import random

import networkx as nx
import pytest

import hubwalk
from hubwalk.config.settings import Settings
from hubwalk.crawler.engine import run_crawl
from hubwalk.crawler.steering import BreadthFirst
from hubwalk.topics import steering_for
from support import LOCAL, RESOLVE, crawl, outcomes, response, short

pytestmark = pytest.mark.scenario


def random_web(site, chance):
    """Serves one, and returns it as a graph whose edges cost a link 1 and a redirect 0."""
    hosts = [f"h{number}.test" for number in range(chance.choice([1, 4, 30]))]
    names = [f"{chance.choice(hosts)}/{chance.choice('aaaaaax')}{number}" for number in range(70)]
    names[:2] = "h0.test/start", "h0.test/example"
    for host in hosts:
        site.robots(host, "User-agent: *\nDisallow: /x")
    graph = nx.DiGraph()
    graph.add_nodes_from(names)
    for number, name in enumerate(names):
        kind = chance.random() if number > 1 else 1
        if kind < 0.1:
            continue  # a 404
        if kind < 0.25 and names[number + 1 :]:
            targets, cost = [chance.choice(names[number + 1 :])], 0
            site.redirect(name, targets[0])
        else:
            targets, cost = chance.sample(names, 4), 1
            site.page(name, *targets, text=" ".join(chance.choices(["owl", "nest", "soup"], k=5)))
        if "/x" not in name:
            graph.add_edges_from(((name, target) for target in targets), weight=cost)
    return graph


@pytest.mark.parametrize("seed", range(12))
def test_the_pages_within_reach_are_each_requested_once(site, folder, seed):
    chance = random.Random(seed)
    graph = random_web(site, chance)
    strategy, max_depth = chance.choice(["bfs", "best-first", "focused"]), chance.choice([None, 3])
    settings = Settings(
        seeds=(site.url("h0.test/start"),),
        examples=() if strategy == "bfs" else (site.url("h0.test/example"),),
        strategy=strategy,
        scope="web",
        max_depth=max_depth,
        delay=0,
        resolve=(RESOLVE,),
    )
    depths = nx.single_source_dijkstra_path_length(graph, "h0.test/start", cutoff=max_depth)
    expected = {name for name in depths if "/x" not in name}
    expected |= {"h0.test/example"} if settings.examples else set()

    for budget in *sorted(chance.sample(range(1, 40), 3)), 1_000:
        steering = steering_for(settings, None) if settings.examples else BreadthFirst()
        run = dataclasses.replace(settings, max_pages=budget)
        capacity = chance.choice([4, 16, 1_000])
        asyncio.run(run_crawl(folder, run, LOCAL, {}, steering, frontier_capacity=capacity))
        assert len(site.requested) == min(budget, len(expected))
    assert sorted(site.requested) == sorted(expected)
    assert "queued" not in outcomes(hubwalk.open(folder)).values()


@pytest.mark.parametrize("seed", range(6))
def test_servers_that_fail_once_lose_no_page_and_double_none(site, folder, seed, monkeypatch):
    monkeypatch.setattr("hubwalk.crawler.politeness._LONGEST_EXTRA_S", 0.01)
    chance = random.Random(seed)
    graph = random_web(site, chance)
    for name in chance.sample(sorted(site.routes), 6):
        site.script(name, chance.choice([None, response(status=503)]), site.routes[name])
    expected = {"h0.test/start", *nx.descendants(graph, "h0.test/start")}
    expected = {name for name in expected if "/x" not in name}
    for budget in *sorted(chance.sample(range(1, 40), 2)), 1_000:
        caps = {"per_address": chance.choice([1, 8]), "concurrency": chance.choice([1, 64])}
        snapshot = crawl(folder, site.url("h0.test/start"), scope="web", max_pages=budget, **caps)
        assert snapshot.status().pages == len(set(site.requested)) == min(budget, len(expected))
    assert {
        short(page.url) for page in snapshot.pages() if page.status in (200, 301, 404)
    } == expected
    assert snapshot.verify().faults == []
