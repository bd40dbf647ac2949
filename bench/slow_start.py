"""The most requests in flight in a focused crawl of 2,000 pages, with 100 ms of latency.

The server holds each request for that long, so all that arrive within it are in flight together.
"""

from bisect import bisect_left

from harness import HUBWALK, measure, repeated, serving

LATENCY_S, PAGES, WANTED = 0.1, 2_000, 32


def main() -> None:
    with serving("wiki", "--latency-ms", str(1_000 * LATENCY_S)) as web:
        for topic in "Birds", "Countries", "Mathematics":
            command = [*HUBWALK, "crawl", web.scratch / topic, "--max-pages", str(PAGES), "--quiet"]
            cost = measure(
                [*command, "--delay", "0", *repeated("--example", web.examples(topic, 0))]
            )
            times = [when for when, _ in web.requests()]
            flying = [
                at + 1 - bisect_left(times, when - LATENCY_S) for at, when in enumerate(times)
            ]
            first = next((at for at, count in enumerate(flying) if count >= WANTED), None)
            print(
                f"{topic:12} at most {max(flying)}; {WANTED} from page {first}; {cost.wall_s:.0f} s"
            )
            web.take_score()


if __name__ == "__main__":
    main()
