"""Every command and its Python call, on a snapshot and on one ten times as large.

A call is timed in a fresh process, after its imports, so the two columns differ by start-up and
printing. The last column is the call's growth: 10 is in step with the snapshot.
"""

import argparse
import importlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import HUBWALK, repeated, serving

# By name: the command's words, and the call. {d} is the snapshot, {o} an empty folder, {url} a
# page in it and {host} its host. They run in this order, on a copy.
JOBS = {
    "status": ("status {d}", "s.status()"),
    "why": ("why {d} {url}", "s.why(url)"),
    "pages": ("pages {d} --format csv", "list(s.pages())"),
    "links": ("links {d} --format csv", "list(s.links())"),
    "show": ("show {d} {url}", "s.show(url)"),
    "search, first": ("search {d} water", "s.search('water')"),
    "search": ("search {d} garden", "s.search('garden')"),
    "rank": ("rank {d}", "s.rank().top()"),
    "rank hosts": ("rank {d} --level host", "s.rank('host').top()"),
    "hits": ("hits {d}", "s.hits().top(20)"),
    "stability": ("stability {d} --level host", "a.stability(s.graph('host'))"),
    "shape": ("shape {d}", "a.shape(s.graph())"),
    "edges": ("edges {d} --format csv", "list(s.link_map('host').edges())"),
    "communities": ("communities {d} --summary", "(m := s.link_map()).describe(a.leiden(m.graph))"),
    "similar": ("similar {d} {host}", "a.similar(s.graph('host'), host, 20)"),
    "spam": ("spam {d} --level host --trusted {host}", "a.spam_mass(s.graph('host'), [host])"),
    "farms": ("farms {d}", "a.link_farms(s.graph())"),
    "report": ("report {d} {o}/r.html", "hubwalk.report(d, o / 'r.html')"),
    "verify": ("verify {d}", "s.verify()"),
    "export wacz": ("export {d} {o}/a.wacz", "s.export(o / 'a.wacz')"),
    "export pages": ("export {d} {o}/pages.parquet", "s.export(o / 'pages.parquet')"),
    "export graph": ("export {d} {o}/pages.gexf", "s.export(o / 'pages.gexf')"),
    "merge": ("merge {o}/new {d}", "hubwalk.merge(o / 'new', d)"),
    "import": ("import {o}/new {d}/warc", "hubwalk.import_archives(o / 'new', d / 'warc')"),
    "extract": ("extract {d} --format csv", "list(hubwalk.extract_all(d))"),
    "reparse": ("reparse {d}", "hubwalk.reparse(d)"),
    "label": ("label {d} --relevant {url}", "s.label({url: True})"),
    "block": ("block {d} spam.test", "s.block('spam.test')"),
    "crawl, one more": ("crawl {d} -q --max-pages {more}", "hubwalk.crawl(d, max_pages=more)"),
    "recrawl of 100": ("recrawl {d} -q --max-pages 100", "hubwalk.recrawl(d, max_pages=100)"),
    "diff": ("diff {d}", "(lambda it: (it.edges, it.movers, it.lifetimes))(hubwalk.diff(d))"),
    "remove": ("remove {d} {url} --yes", "hubwalk.remove(d, url)"),
}


def call(code: str, folder: str, out: str, url: str, more: str) -> None:
    import hubwalk

    for name in hubwalk.__all__:
        getattr(hubwalk, name)
    names = {"hubwalk": hubwalk, "a": importlib.import_module("hubwalk.analysis")}
    names |= {"s": hubwalk.open(folder), "d": Path(folder), "o": Path(out), "url": url}
    names |= {"host": url.split("/")[2].partition(":")[0], "more": int(more)}
    started = time.perf_counter()
    eval(code, names)
    print(time.perf_counter() - started)


def seconds(name: str, folder: Path, url: str, pages: int, *, as_call: bool) -> float:
    words, code = JOBS[name]
    with tempfile.TemporaryDirectory(dir=folder.parent) as out:
        host, started = url.split("/")[2].partition(":")[0], time.perf_counter()
        if as_call:
            command = sys.executable, __file__, "--call", code, folder, out, url, str(pages + 1)
            environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ}
            return float(subprocess.check_output(command, env=environment))
        values = {"d": folder, "o": out, "url": url, "host": host, "more": pages + 1}
        command = [*HUBWALK, *(word.format(**values) for word in words.split())]
        done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        assert done.returncode == 0, done.stderr
        return time.perf_counter() - started


def main() -> None:
    import hubwalk

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=list(JOBS))
    parser.add_argument("--pages", type=int, default=600, help="of the smaller snapshot")
    parser.add_argument("--hosts", type=int, default=700)
    args = parser.parse_args()
    with serving("broad", hosts=args.hosts) as web:
        places, examples = [], repeated("--example", web.starts[40:45])
        for pages in args.pages, 10 * args.pages:
            for as_call in False, True:
                folder = web.scratch / f"{pages}-{as_call}"
                if as_call:
                    shutil.copytree(places[-1][0], folder)
                budget = "--max-pages", str(pages), "--delay", "0", "--allow-private", "-q"
                subprocess.run([*HUBWALK, "crawl", folder, *examples, *budget], check=True)
                url = [it.url for it in hubwalk.open(folder).pages(outcome="ok")][pages // 2]
                places.append((folder, url, pages, as_call))
        print(f"{'seconds':18}{'command':>9}{'call':>7}{'command':>9}{'call':>7}{'growth':>8}")
        for name in args.jobs:
            times = [seconds(name, *place, as_call=as_call) for *place, as_call in places]
            print("{:18}{:9.2f}{:7.2f}{:9.2f}{:7.2f}".format(name, *times), end="")
            print(f"{times[3] / times[1]:8.1f}", flush=True)


if __name__ == "__main__":
    call(*sys.argv[2:]) if sys.argv[1:2] == ["--call"] else main()
