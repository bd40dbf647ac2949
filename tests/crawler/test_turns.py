from collections import Counter

import pytest

from hubwalk.crawler.frontier import Frontier, Visit
from hubwalk.crawler.turns import Turns

pytestmark = pytest.mark.scenario


def turns_among(priorities, delay_s=1.0):
    frontier = Frontier()
    for number in range(200 * len(priorities)):
        host = list(priorities)[number % len(priorities)]
        frontier.add(Visit(number, "", host, priorities[host]))
    return frontier, Turns(frontier, delay_s)


def hosts_taken(priorities, pause_s, pages=200):
    frontier, turns = turns_among(priorities, pause_s)
    now, taken = 0.0, Counter()
    while taken.total() < pages:
        now += 0.01
        if visit := turns.lease(now):
            turns.count(visit)
            taken[visit.host] += 1
            frontier.release(visit.host, now + pause_s)
    return taken


def test_poor_pages_do_not_fill_a_good_hosts_pauses():
    taken = hosts_taken({"good.test": 2.0} | {f"poor{at}.test": -3.0 for at in range(50)}, 1.0)
    assert taken["good.test"] == 160


def test_hosts_that_are_about_as_good_do_not_wait_for_each_other():
    _, turns = turns_among({"a.test": 0.5, "b.test": 0.0})
    assert [turns.lease(0).host, turns.lease(0).host] == ["a.test", "b.test"]


def test_a_host_that_stalls_or_pauses_long_is_not_waited_for():
    frontier, turns = turns_among({"good.test": 2.0, "poor.test": -3.0})
    assert turns.lease(0).host == "good.test"
    assert turns.lease(1) is None
    assert turns.lease(2).host == "poor.test"
    frontier.release("good.test", 60)
    frontier.release("poor.test", 3)
    assert turns.lease(3).host == "poor.test"


def test_waiting_ends_when_it_does_not_pay():
    for failures, misses in (2, 0), (0, 113):
        _, turns = turns_among({"good.test": -1.0, "poor.test": -3.0})
        visit = turns.lease(0)
        for gave_news in [False] * failures + [True] * misses:
            assert turns.lease(0) is None
            turns.note(visit, gave_news=gave_news, is_relevant=False)
        assert turns.lease(0).host == "poor.test"


def test_one_site_cannot_take_every_page_even_through_subdomains():
    farm = {f"blog{at}.large.test": 5.0 for at in range(30)}
    assert hosts_taken(farm | {"small.test": -5.0}, 0)["small.test"] > 30
    assert hosts_taken(farm, 0).total() == 200
