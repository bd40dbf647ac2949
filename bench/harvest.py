"""Harvest on the wiki web: of a topic's N articles, the share among the first N requests.

Each crawl is the real command, from five examples, judged from the server's log. F1 compares
`relevant` with the articles' subjects, examples aside. Other arguments go to `hubwalk crawl`.
"""

import shutil
from statistics import mean
from urllib.parse import unquote

import subjects
import testweb
from harness import HUBWALK, Web, measure, repeated, serving

import hubwalk


def f1_of_relevant(snapshot: hubwalk.Snapshot, titles: set[str]) -> float:
    examples = snapshot.settings.examples
    pages = [page for page in snapshot.pages(outcome="ok") if page.url not in examples]
    marked = {page.url for page in pages if page.relevant}
    true = {page.url for page in pages if unquote(page.url.partition("/wiki/")[2]) in titles}
    return 2 * len(marked & true) / max(1, len(marked) + len(true))


def curve(web: Web, titles: set[str]) -> list[float]:
    """The share of the articles found after each tenth of N requests."""
    hits = [unquote(url.partition("/wiki/")[2]) in titles for _, url in web.requests()]
    return [sum(hits[: len(titles) * step // 10]) / len(titles) for step in range(1, 21)]


def main() -> None:
    parser = subjects.parser(__doc__)
    parser.add_argument("--latency-ms", default="0")
    parser.add_argument("--curve", action="store_true", help="crawl on to 2N, and print the curve")
    args, crawl_options = parser.parse_known_args()
    results, curves = [], []
    with serving("wiki", "--latency-ms", args.latency_ms) as web:
        folder = web.scratch / "snapshot"
        for topic in subjects.chosen(args).topics:
            titles, scores = testweb.wiki_topic(topic), []
            starts = web.starts if args.off_topic_start or not args.examples else []
            words = ["--topic", subjects.name_of(topic)] if args.name_topic else []
            for draw in args.draws:
                measure(
                    [
                        *(*HUBWALK, "crawl", folder, *starts, *words),
                        *repeated("--example", web.examples(topic, draw)[: args.examples]),
                        *("--max-pages", str(len(titles) * (1 + args.curve))),
                        *("--delay", "0", "--quiet", *crawl_options),
                    ]
                )
                curves.append(curve(web, titles))
                harvest = web.take_score(topic)["harvest"]
                scores.append((harvest, f1_of_relevant(hubwalk.open(folder), titles)))
                shutil.rmtree(folder)
            results.append([mean(column) for column in zip(*scores, strict=True)])
            print("{:26} harvest {:.3f}  F1 {:.2f}".format(topic, *results[-1]), flush=True)
    print("{:26} harvest {:.3f}  F1 {:.2f}".format("mean", *map(mean, zip(*results, strict=True))))
    for step, shares in enumerate(zip(*curves, strict=True) if args.curve else (), 1):
        print(f"{step / 10:.1f} N  {mean(shares):.3f}  {'█' * round(60 * mean(shares))}")


if __name__ == "__main__":
    main()
