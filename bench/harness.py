"""What the benchmarks share: a test web to crawl, and the cost of a command."""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import testweb

HERE = Path(__file__).parent
HUBWALK = [sys.executable, "-P", "-m", "hubwalk"]
HOSTS = 200


@dataclass(frozen=True)
class Web:
    starts: list[str]
    port: int
    log: Path
    scratch: Path

    def examples(self, topic: str, draw: int) -> list[str]:
        return testweb.wiki_examples(
            topic, argparse.Namespace(hosts=HOSTS, port=self.port, draw=draw)
        )

    def take_score(self, topic: str | None = None) -> dict[str, Any]:
        """What the log shows. The log is then emptied for the next crawl."""
        score = testweb.score(self.log, topic)
        self.log.write_text("")
        return score


@contextmanager
def serving(kind: str, *options: str) -> Iterator[Web]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "requests.log")
        command = [sys.executable, HERE / "testweb.py", kind, "--log", log, "--port", str(port)]
        command += ["--hosts", str(HOSTS), "--seconds", "3600", *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                starts = server.stdout.readline() or sys.exit("The test web did not start.")
                yield Web(json.loads(starts), port, log, Path(folder))
            finally:
                server.terminate()


@dataclass(frozen=True)
class Cost:
    cpu_s: float  # start-up and child processes included
    wall_s: float
    peak_mb: float  # of the largest process


def measure(command: list[Any]) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen(command)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{command} ended with status {process.returncode}.")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, peak_bytes / 1e6)


def repeated(flag: str, values: list[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]
