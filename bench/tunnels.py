"""Requests needed to find clusters that lie behind two pages off the topic, in English and Chinese.

Each crawl is the real command, from five pages of the first cluster, judged from the server's log.
"""

import argparse
import shutil
import tempfile
from pathlib import Path
from statistics import mean

from harness import HUBWALK, measure, repeated
from planted import PlantedWeb, served

from hubwalk.demo.server import RESOLVE

SHARES = (0.5, 1.0)  # of the clusters


def requests_needed(web: PlantedWeb, strategy: str, folder: Path, options: list[str]) -> list[int]:
    with served(web) as (port, requested):
        examples = [web.url(number, port) for number in web.clusters[0][:5]]
        measure(
            [
                *(*HUBWALK, "crawl", folder, *repeated("--example", examples), "--quiet"),
                *("--strategy", strategy, "--max-pages", str(len(web.pages))),
                *("--delay", "0", "--resolve", RESOLVE, "--per-address", "64", *options),
            ]
        )
    shutil.rmtree(folder)
    return [web.requests_to_find(requested, share * len(web.clusters)) for share in SHARES]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    args, options = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as scratch:
        for language in "en", "zh":
            webs = [PlantedWeb(language, seed) for seed in args.seeds]
            for strategy in "focused", "best-first":
                runs = [requests_needed(web, strategy, Path(scratch, "s"), options) for web in webs]
                half, whole = map(mean, zip(*runs, strict=True))
                line = f"{language} {strategy:11} half {half:6,.0f}  all {whole:6,.0f}  {runs}"
                print(line, flush=True)


if __name__ == "__main__":
    main()
