"""Search, export and import on a large snapshot of the broad web, and title search on the wiki web.

The snapshots are crawled first. With --keep they stay, and a later run uses them again.
"""

import argparse
import random
import re
import shutil
import sqlite3
import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

import testweb
from harness import HOSTS, HUBWALK, Cost, measure, serving

import hubwalk

EXPORTS = (
    "all.wacz bare.wacz pages.parquet pages.csv links.parquet links.jsonl hosts.gexf hosts.txt "
    "page-edges.parquet pages.graphml"
)


def report(name: str, cost: Cost, pages: int) -> None:
    each = f"{1000 * cost.wall_s / pages:.2f} ms a page ({1000 * cost.cpu_s / pages:.2f} of CPU)"
    print(f"{name:20}{cost.wall_s:7.1f} s {cost.peak_mb:5.0f} MB  {each}", flush=True)


def titles(folder: Path) -> None:
    if not folder.exists():
        with serving("wiki") as web:
            place = argparse.Namespace(hosts=HOSTS, port=web.port)
            urls = [testweb.wiki_url(title, place) for title in testweb.wiki_subjects()]
            hubwalk.crawl(folder, urls, delay=0, sitemaps=False, traps="follow")
    snapshot = hubwalk.open(folder)
    pages = list(snapshot.pages(outcome="ok"))
    missed = [
        it.title
        for it in pages
        if [hit.url for hit in snapshot.search(it.title, top=1)] != [it.url]
    ]
    print(f"First for its own title: {1 - len(missed) / len(pages):.2%} of {len(pages):,} articles")
    print("Missed:", ", ".join(missed[:30]))


def queries(folder: Path, count: int) -> dict[str, list[str]]:
    """Drawn from random pages, so a common word is asked for as often as it is written."""
    chance, found = random.Random(0), {"titles": [], "words": [], "phrases": []}
    with closing(sqlite3.connect(folder / "catalogue.sqlite")) as database:
        ids = [key for (key,) in database.execute("SELECT capture_id FROM contents")]
        for key in chance.sample(ids, count):
            query = "SELECT title, text FROM contents WHERE capture_id = ?"
            title, text = database.execute(query, [key]).fetchone()
            if len(words := re.findall(r"\w+", text)) > 9:
                start = chance.randrange(len(words) - 3)
                found["titles"].append(title)
                found["words"].append(" ".join(chance.sample(words, chance.randint(1, 3))))
                found["phrases"].append(
                    '"{}"'.format(" ".join(words[start : start + chance.randint(2, 3)]))
                )
    return found


def search(folder: Path, pages: int) -> None:
    (folder / "derived.sqlite").unlink(missing_ok=True)
    command = [*HUBWALK, "search", folder, "nothing-matches-this-query"]
    report("first search", measure(command), pages)
    report("later search", measure(command), pages)
    snapshot = hubwalk.open(folder)
    for kind, texts in queries(folder, 200).items():
        times = []
        for text in texts:
            started = time.perf_counter()
            snapshot.search(text)
            times.append(1000 * (time.perf_counter() - started))
        ninth = statistics.quantiles(times, n=10)[-1]
        print(f"{kind:20}median {statistics.median(times):.0f} ms, 9 in 10 under {ninth:.0f} ms")


def export(folder: Path, pages: int, names: list[str]) -> None:
    for name in names:
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            options = ["--no-bodies"] * name.startswith("bare")
            report(
                name, measure([*HUBWALK, "export", folder, Path(scratch, name), *options]), pages
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", default=["titles", "import", "search", *EXPORTS.split()]
    )
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="a folder for the snapshots")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        home, pages, parts = options.keep or Path(scratch), options.pages, options.parts
        if "titles" in parts:
            titles(home / "wiki")
        if not (broad := home / "broad").exists() and parts != ["titles"]:
            with serving("broad") as web:
                budget = "--max-pages", str(pages), "--delay", "0", "--traps", "follow", "-q"
                report("crawl", measure([*HUBWALK, "crawl", broad, *web.starts, *budget]), pages)
        if "import" in parts:
            report("import", measure([*HUBWALK, "import", home / "again", broad / "warc"]), pages)
            shutil.rmtree(home / "again")
        if "search" in parts:
            search(broad, pages)
        export(broad, pages, [part for part in parts if "." in part])


if __name__ == "__main__":
    main()
