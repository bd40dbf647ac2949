"""Pages a second on the broad web with slow servers, at default politeness.

The ceiling is hosts / (pause + latency). The rate is that of the second half of the requests, by
the server's log, so after slow start.
"""

import argparse
import shutil

from harness import HOSTS, HUBWALK, measure, repeated, serving

from hubwalk import Settings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", default="5000")
    parser.add_argument("--latency-ms", type=int, default=200)
    parser.add_argument("--strategies", nargs="+", default=["bfs", "focused"])
    args, crawl_options = parser.parse_known_args()
    ceiling = HOSTS / (Settings().delay + args.latency_ms / 1000)
    with serving("broad", "--latency-ms", str(args.latency_ms)) as web:
        for strategy in args.strategies:
            folder = web.scratch / strategy
            crawl = *HUBWALK, "crawl", folder, *repeated("--example", web.starts[:5]), "--quiet"
            measure([*crawl, "--max-pages", args.pages, "--strategy", strategy, *crawl_options])
            times = sorted(when for when, _ in web.requests())
            later = times[len(times) // 2 :]
            rate, gap = (
                (len(later) - 1) / (later[-1] - later[0]),
                web.take_score()["shortest_gap_s"],
            )
            print(
                f"{strategy:8}{rate:6.1f} pages a second, {rate / ceiling:.0%} of {ceiling:.1f}; "
                f"shortest gap {gap} s",
                flush=True,
            )
            shutil.rmtree(folder)


if __name__ == "__main__":
    main()
