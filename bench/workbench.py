"""How long the workbench's views take on a large snapshot, in headless Chromium.

The snapshot is crawled first. With --keep it stays, and a later run uses it again.
"""

import argparse
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import urlencode

from harness import HUBWALK, measure, repeated, serving
from playwright.sync_api import Page, sync_playwright

import hubwalk

ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


def crawl(folder: Path, pages: int, hosts: int) -> None:
    with serving("broad", hosts=hosts) as web:
        (seeds := web.scratch / "seeds.txt").write_text("\n".join(web.starts))
        starts = "--seeds", seeds, *repeated("--example", web.starts[:5])
        budget = "--max-pages", str(pages), "--delay", "0", "--traps", "follow", "-q"
        measure([*HUBWALK, "crawl", folder, *starts, *budget])


def views(folder: Path) -> dict[str, list[str]]:
    """Several addresses for each, where what it shows depends on a choice."""
    links, chance = hubwalk.load_map(folder, "host"), random.Random(0)
    edges = [it for name in chance.sample(list(links.graph.names), 9) for it in links.edges(name)]
    edges = chance.sample(edges, 5)
    pages = [links.pages(it.source, 1)[0] for it in edges]

    def each(path: str, queries: list[dict[str, str]]) -> list[str]:
        return [f"{path}?{urlencode(it)}" for it in queries]

    return {
        "map": ["map"] * 5,
        "overview": [""] * 5,
        "a node": each("map/node", [{"node": it.target} for it in edges]),
        "an edge": each("map/edge", [{"source": it.source, "target": it.target} for it in edges]),
        "structure": ["structure"] * 5,
        "label": ["label"] * 5,
        "search": each("search", [{"q": " ".join(it.title.split()[:2])} for it in pages]),
        "page": each("page", [{"url": it.url} for it in pages]),
        "archived page": each("page", [{"url": it.url, "view": "archived"} for it in pages]),
        "changes": [f"changes?{urlencode({'from': middle(folder)})}"] * 5,
        "map of pages": ["map?level=page"] * 5,
    }


def middle(folder: Path) -> str:
    status = hubwalk.open(folder).status()
    return (status.first_capture + (status.last_capture - status.first_capture) / 2).isoformat()


def seconds(tab: Page, url: str) -> float:
    """Until it is painted."""
    started = time.perf_counter()
    assert tab.goto(url).ok
    tab.wait_for_selector("body:not(:has(#waiting, #problem))")
    tab.wait_for_load_state()
    tab.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--hosts", type=int, default=5_000)
    parser.add_argument("--keep", type=Path, help="a folder for the snapshot")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        if not (folder := (options.keep or Path(scratch)) / "broad").exists():
            crawl(folder, options.pages, options.hosts)
        wanted = views(folder)
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[ONLY_LOOPBACK]
        )
        tab = browser.new_page()
        tab.set_default_timeout(600_000)
        command = [*HUBWALK, "serve", folder, "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                url = server.stdout.readline().strip()
                print(f"{'seconds':16}   first  median slowest")
                for name, paths in wanted.items():
                    first = seconds(tab, url + paths[0])
                    if name.startswith("map"):  # the communities' names follow the map
                        tab.request.get(url + paths[0].replace("map", "map/legend"))
                    later = [seconds(tab, url + path) for path in paths]
                    figures = first, statistics.median(later), max(later)
                    print(f"{name:16}", *(f"{it:7.2f}" for it in figures), flush=True)
                status = Path("/proc", str(server.pid), "status").read_text()
                print(next(line for line in status.splitlines() if line.startswith("VmHWM")))
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
