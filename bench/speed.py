"""hubwalk with every stage on, and bare Scrapy, in turn on the broad web.

Other arguments go to `hubwalk crawl`. Pages are counted in the server's log.
"""

import argparse
import sys

from harness import HERE, HUBWALK, measure, repeated, serving


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", default="5000")
    parser.add_argument("--no-scrapy", action="store_true")
    args, crawl_options = parser.parse_known_args()
    with serving("broad") as web:
        starts = web.starts[:5]
        commands = {
            "hubwalk": [
                *(*HUBWALK, "crawl", web.scratch / "snapshot", *repeated("--example", starts)),
                *("--max-pages", args.pages, "--delay", "0", "--quiet", *crawl_options),
            ],
            "bare Scrapy": [
                *(sys.executable, HERE / "bare_scrapy.py", web.scratch / "links.jsonl", args.pages),
                *starts,
            ],
        }
        if args.no_scrapy:
            del commands["bare Scrapy"]
        print(
            f"{'':12}{'pages':>8}{'CPU ms/page':>13}{'pages/CPU s':>13}{'pages/s':>9}{'peak MB':>9}"
        )
        rates = []
        for name, command in commands.items():
            cost = measure(command)
            pages = web.take_score()["pages"]
            rates.append(pages / cost.cpu_s)
            print(
                f"{name:12}{pages:8}{1000 / rates[-1]:13.2f}{rates[-1]:13.0f}"
                f"{pages / cost.wall_s:9.0f}{cost.peak_mb:9.0f}",
                flush=True,
            )
    if not args.no_scrapy:
        print(f"hubwalk does {rates[0] / rates[1]:.1f}x bare Scrapy's pages per CPU second.")


if __name__ == "__main__":
    main()
