"""robots.txt (RFC 9309): what a fetched file means, and a bounded memory of the files."""

import math
import re
from collections import OrderedDict
from functools import lru_cache

from protego import Protego

from hubwalk.config.settings import AGENT_NAME
from hubwalk.core.records import Exchange
from hubwalk.crawler.responses import Undecodable, decoded_body
from hubwalk.store.batch import RobotsRow

MAX_BYTES = 512_000  # the RFC asks that 500 KiB be read
MAX_REDIRECTS = 5
FRESH_S = 24 * 3600
UNREACHABLE_S = 600
MAX_FILES = 100_000
_MAX_CHARACTERS = 50_000_000
# Protego would apply a group for "hub" to hubwalk.
_PARTS = "|".join(AGENT_NAME[:end] for end in range(1, len(AGENT_NAME)))
_PART_OF_OUR_NAME = re.compile(rf"(agent[ \t:]+)(?:{_PARTS})(?![\w-])", re.IGNORECASE)


def rules_in(exchange: Exchange) -> str | None:
    """The file's text. No file allows everything (""); no answer allows nothing (None)."""
    status = exchange.status or 0
    if 300 <= status < 500 and status != 429:
        return ""
    if exchange.failure or exchange.truncated == "time" or not 200 <= status < 300:
        return None
    try:
        body, is_cut = decoded_body(exchange, MAX_BYTES)
    except Undecodable:
        return None
    text = body.decode("utf-8-sig", "replace")
    # Half a line could allow more than the whole one.
    return text[: max(text.rfind("\n"), text.rfind("\r"), 0)] if is_cut else text


@lru_cache(maxsize=512)
def _parsed(rules: str) -> Protego:
    return Protego.parse(_PART_OF_OUR_NAME.sub(r"\1another", rules))


def allows(rules: str, url: str) -> bool:
    return _parsed(rules).can_fetch(url, AGENT_NAME)


def crawl_delay_s(rules: str) -> float:
    delay = _parsed(rules).crawl_delay(AGENT_NAME) or 0.0
    return delay if 0 < delay < math.inf else 0.0


class RobotsCache:
    """The files used most recently. One that was dropped is fetched again when needed."""

    def __init__(self) -> None:
        self._files: OrderedDict[str, RobotsRow] = OrderedDict()
        self._characters = 0

    def get(self, origin: str, now: float) -> RobotsRow | None:
        file = self._files.get(origin)
        if file is None or now - file.fetched_at > (
            UNREACHABLE_S if file.rules is None else FRESH_S
        ):
            return None
        self._files.move_to_end(origin)
        return file

    def put(self, file: RobotsRow) -> None:
        self._drop(file.origin)
        self._files[file.origin] = file
        self._characters += len(file.rules or "")
        while len(self._files) > MAX_FILES or self._characters > _MAX_CHARACTERS:
            self._drop(next(iter(self._files)))

    def _drop(self, origin: str) -> None:
        if file := self._files.pop(origin, None):
            self._characters -= len(file.rules or "")
