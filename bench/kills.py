"""A focused crawl under SIGKILL at random moments, judged by `verify` and by the server's log.

The wiki web is crawled to its end, and must give the pages that an undisturbed crawl gives. The
broad web is crawled at full load.
"""

import argparse
import random
import subprocess
import sys
import time
from bisect import bisect
from collections import Counter
from urllib.request import urlopen

from harness import HUBWALK, repeated, serving

import hubwalk
from hubwalk.parsing.page import parse_page
from hubwalk.store.schema import has_catalogue


def beyond_reach(unstored: set[str], queued: set[str]) -> set[str]:
    """A kill can also undo the page on which a URL was found. The URL then lies behind that one."""
    lost, leads = unstored - queued, list(unstored & queued)
    while leads and lost:
        with urlopen(url := leads.pop()) as page:
            found = lost & {link.url for link in parse_page(page.read(), url).links}
        lost -= found
        leads += found
    return lost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--web", choices=["wiki", "broad"], default="wiki")
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    chance, is_wiki = random.Random(args.seed), args.web == "wiki"
    with serving(args.web) as web:
        examples = web.examples("Birds", 0) if is_wiki else web.starts[:5]
        folder, kills, faults = web.scratch / "killed", [], []
        crawl = [*HUBWALK, "crawl", "--quiet", *repeated("--example", examples)]
        slowed = ["--delay", "0", "--concurrency", "1"] if is_wiki else ["--delay", "0"]
        for _ in range(args.kills):
            asked = len(web.requests())
            with subprocess.Popen([*crawl, folder, *slowed, "--max-pages", "99999"]) as process:
                if chance.random() < 0.2:  # while it starts
                    time.sleep(chance.uniform(0.2, 2))
                else:
                    while len(web.requests()) == asked and process.poll() is None:
                        time.sleep(0.02)
                    time.sleep(chance.uniform(0, 0.7 if is_wiki else 2.5))
                if process.poll() is not None:
                    sys.exit("The crawl ended before the last kill.")
                process.kill()
            kills.append(time.time())
            faults += hubwalk.verify(folder).faults if has_catalogue(folder) else []
        budget = 99_999 if is_wiki else hubwalk.open(folder).status().pages + 2_000
        subprocess.run(
            [*crawl, folder, "--concurrency", "64", "--max-pages", str(budget)], check=True
        )
        faults += hubwalk.verify(folder).faults

        requests, last, ages = web.requests(), {}, []
        for when, url in requests:
            if url in last:  # how long before a kill it was asked for; forever if none lay between
                kill = [*kills, when + 1][bisect(kills, last[url] - 0.05)]
                ages.append(kill - last[url] if kill < when else float("inf"))
            last[url] = when
        snapshot = hubwalk.open(folder)
        stored = Counter(page.url for page in snapshot.pages())
        queued = {page.url for page in snapshot.pages(outcome="queued")}
        lost = beyond_reach(set(last) - set(stored), queued)
        if is_wiki:
            calm = [web.scratch / "calm", "--delay", "0", "--max-pages", "99999"]
            subprocess.run([*crawl, *calm], check=True)
            lost |= {page.url for page in hubwalk.open(web.scratch / "calm").pages()} - set(stored)
    print(f"{len(kills)} kills, {len(stored):,} pages; {len(faults)} faults found by verify")
    print(f"{len(lost)} lost, {stored.total() - len(stored)} stored twice")
    print(f"{len(ages):,} asked for again, at most {max(ages, default=0):.2f} s before their kill")


if __name__ == "__main__":
    main()
