"""What the driver deals out, under any order of events."""

import random
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from hubwalk.classifiers.excerpt import with_links
from hubwalk.classifiers.features import Featuriser
from hubwalk.config.settings import BUILT_IN
from hubwalk.crawler import permits
from hubwalk.crawler.letters import shard_of
from hubwalk.crawler.permits import Permits, SharedCrowds
from hubwalk.parsing.page import parse_page


def owns(shard, shards, host):
    return shard_of(host, shards) == shard


@pytest.mark.parametrize("seed", range(12))
def test_no_address_passes_its_cap_and_no_shard_starves(seed, monkeypatch):
    chance, clock = random.Random(seed), SimpleNamespace(now=0.0)
    monkeypatch.setattr(permits, "time", SimpleNamespace(monotonic=lambda: clock.now))
    shards, cap = chance.randint(2, 5), chance.randint(1, 4)
    driver = Permits(cap, shards)
    crowds = [SharedCrowds(cap, 9, partial(owns, it, shards)) for it in range(shards)]
    addresses = {f"h{it}.test": f"10.0.0.{it % 2}" for it in range(24)}
    # By shard and host: requests still to make. A few are for another shard's host.
    left = {(shard_of(host, shards), host): 4 for host in addresses}
    left |= {(chance.randrange(shards), host): 2 for host in chance.sample(list(addresses), 4)}
    ready, busy, orders = set(left), {}, {}
    while any(left.values()):
        clock.now += chance.choice([0.01] * 200 + [30])
        assert clock.now < 9_000
        shard = chance.randrange(shards)
        own = crowds[shard]
        if shard in orders:  # an order and its report are apart in time
            own.grant(orders.pop(shard))
            driver.note(shard, own.needs(clock.now))
        else:
            orders[shard] = driver.places_for(shard)
        busy = {key: until for key, until in busy.items() if until > clock.now}
        ready |= {(shard, host) for host in own.due(clock.now)}
        for key in sorted(it for it in ready if it[0] == shard and left[it] and it not in busy):
            host = key[1]
            if own.turn_away(host, its := own.of(host, [addresses[host]]), 0):
                ready.remove(key)
                continue
            own.enter(host, its)
            busy[key], left[key] = clock.now + chance.random(), left[key] - 1
            own.leave(host, busy[key])
            assert sum(it == host for _, it in busy) == 1
            assert sum(addresses[it] == addresses[host] for _, it in busy) <= cap


def test_domains_are_spread_evenly_and_keep_their_hosts_together():
    for shards in 2, 3, 16:
        counts = np.bincount([shard_of(f"site{it}.org", shards) for it in range(8_000)])
        assert len(counts) == shards and counts.min() > 0.8 * 8_000 / shards
        assert len({shard_of(f"{it}.example.co.uk", shards) for it in "abcdefgh"}) == 1


def test_an_excerpt_has_the_features_of_just_those_links():
    words = "heron", "", "steam trains", "garlic soup", "barn owl"
    links = (f"<p>About {it}: <a href=/{at}>{it}</a> and more" for at, it in enumerate(words))
    parsed = parse_page("".join(links).encode(), "http://a.test/")
    whole, places = Featuriser(BUILT_IN)(parsed), [1, 2, 4]
    part = with_links(whole, places)

    def rows(features, link):
        values, columns, starts = features.links
        spans = (slice(*starts[3 * link + it :][:2]) for it in range(3))
        return [(values[it].tolist(), columns[it].tolist()) for it in spans]

    assert [rows(part, it) for it in range(3)] == [rows(whole, it) for it in places]
    assert len(part.links.row_starts) == 10 and len(part.remoteness) == 3


def test_a_host_is_not_lent_while_it_rests():
    host = next(f"h{it}.test" for it in range(9) if shard_of(f"h{it}.test", 2) == 0)
    driver = Permits(8, 2)
    owner, borrower = (SharedCrowds(8, 4, partial(owns, it, 2)) for it in range(2))
    assert borrower.turn_away(host, borrower.of(host, None), 0)
    for is_resting in True, False:
        for _ in range(3):
            for shard, crowds in enumerate([owner, borrower]):
                crowds.grant(driver.places_for(shard))
                driver.note(shard, crowds.needs(0, lambda _, it=is_resting and not shard: it))
        assert borrower.due(0) == ([] if is_resting else [host])
