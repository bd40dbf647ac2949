"""A crawl of the wiki web at default settings, stopped once and resumed, judged from the log."""

import signal
import subprocess
import sys
import time

from harness import HUBWALK, measure, repeated, serving

PAGES = 1_500


def main() -> None:
    with serving("wiki") as web:
        command = [
            *HUBWALK,
            "crawl",
            web.scratch / "snapshot",
            "--max-pages",
            str(PAGES),
            "--quiet",
        ]
        command += repeated("--example", web.examples("Birds", 0))
        with subprocess.Popen(command) as first:
            time.sleep(20)
            first.send_signal(signal.SIGINT)
            interrupted = time.perf_counter()
        print(f"Ctrl-C: status {first.returncode} after {time.perf_counter() - interrupted:.2f} s")
        measure(command)
        score = web.take_score("Birds")
    print(score)
    if (score["pages"], score["repeats"], score["forbidden"]) != (PAGES, 0, 0):
        sys.exit(f"Expected {PAGES} pages, none repeated and none forbidden.")
    if score["shortest_gap_s"] < 1:
        sys.exit("A host was asked twice within a second.")


if __name__ == "__main__":
    main()
