"""Harvest on the wiki web: of a topic's N articles, the share among the first N requests.

Each crawl is the real command, from five examples, judged from the server's log. F1 compares
`relevant` with the articles' subjects, examples aside. Other arguments go to `hubwalk crawl`.
"""

import argparse
import shutil
from statistics import mean
from urllib.parse import unquote

import testweb
from harness import HUBWALK, measure, repeated, serving

import hubwalk

TWELVE_TOPICS = (
    "Birds Chemistry Dinosaurs Mathematics Space_Astronomy Music Military_History_and_War "
    "Railway_transport Health_and_medicine Religion British_History Countries"
)


def f1_of_relevant(snapshot: hubwalk.Snapshot, titles: set[str]) -> float:
    examples = snapshot.settings.examples
    pages = [page for page in snapshot.pages(outcome="ok") if page.url not in examples]
    marked = {page.url for page in pages if page.relevant}
    true = {page.url for page in pages if unquote(page.url.partition("/wiki/")[2]) in titles}
    return 2 * len(marked & true) / max(1, len(marked) + len(true))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--topics", nargs="+", default=TWELVE_TOPICS.split())
    parser.add_argument("--draws", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--examples", type=int, choices=range(1, 6), default=5)
    parser.add_argument("--off-topic-start", action="store_true")
    args, crawl_options = parser.parse_known_args()
    results = []
    with serving("wiki") as web:
        folder = web.scratch / "snapshot"
        for topic in args.topics:
            titles, scores = testweb.wiki_topic(topic), []
            for draw in args.draws:
                measure(
                    [
                        *(*HUBWALK, "crawl", folder, *(web.starts if args.off_topic_start else [])),
                        *repeated("--example", web.examples(topic, draw)[: args.examples]),
                        *("--max-pages", str(len(titles)), "--delay", "0", "--quiet"),
                        *crawl_options,
                    ]
                )
                harvest = web.take_score(topic)["harvest"]
                scores.append((harvest, f1_of_relevant(hubwalk.open(folder), titles)))
                shutil.rmtree(folder)
            results.append([mean(column) for column in zip(*scores, strict=True)])
            print("{:26} harvest {:.3f}  F1 {:.2f}".format(topic, *results[-1]), flush=True)
    print("{:26} harvest {:.3f}  F1 {:.2f}".format("mean", *map(mean, zip(*results, strict=True))))


if __name__ == "__main__":
    main()
