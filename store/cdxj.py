"""The index and the page list by which replay tools find a WACZ's records."""

import gzip
import hashlib
import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from urllib.parse import quote_from_bytes, unquote_to_bytes

from hubwalk.core.records import Outcome
from hubwalk.core.times import utc
from hubwalk.store.reader import Reader
from hubwalk.store.rows import iso_time, to_json
from hubwalk.store.schema import warc_path
from hubwalk.store.warc import WITHHELD

INDEX, BLOCK_INDEX, PAGE_LIST = "indexes/index.cdx.gz", "indexes/index.idx", "pages/pages.jsonl"
_LINES_A_BLOCK = 1_024
_PARTS = re.compile(r"(https?)://(\[[^\]]*\]|[^/:]*)(?::(\d+))?([^?]*)\??(.*)", re.DOTALL)
_WWW = re.compile(r"^www\d*\.")
_UNESCAPED = "".join(sorted(set(map(chr, range(0x21, 0x7F))) - set("#%")))
_SESSION_IN_PATH = re.compile(
    r"(?<=/)(?:\((?:[a-z]\([0-9a-z]{24}\))+\)|\([0-9a-z]{24}\))/(?=.+\.aspx)"
)
_SESSIONS = [
    re.compile(rf"(.*){pattern}(?:&(.*))?", re.DOTALL)
    for pattern in (
        *(f"{name}=[0-9a-z]{{32}}" for name in ("jsessionid", "phpsessid", "sid")),
        "aspsessionid[a-z]{8}=[a-z]{24}",
        "cfid=[^&]+&cftoken=[^&]+",
    )
]


def url_key(url: str) -> str:
    """The sort key that pywb and the Wayback Machine give a page URL (a canonical SURT)."""
    parts = _PARTS.fullmatch(url)
    assert parts
    _, host, port, path, query = parts.groups()
    host = ",".join(reversed(_WWW.sub("", host.strip("[].")).split(".")))
    steps: list[str] = []
    for step in _escaped_once(path).split("/"):
        if step == ".." and steps:
            steps.pop()
        elif step not in ("", "."):
            steps.append(step)
    path, query = _SESSION_IN_PATH.sub("", "/" + "/".join(steps)), _escaped_once(query)
    for pattern in _SESSIONS:
        if found := pattern.fullmatch(query):
            query = found[1] + (found[2] or "")
    query = "&".join(sorted(query.split("&"), key=lambda it: it.split("=", 1)))
    return f"{host}{':' * bool(port)}{port or ''}){path}{'?' * bool(query)}{query}"


def _escaped_once(text: str) -> str:
    data = text.encode()
    while data != (plainer := unquote_to_bytes(data)):
        data = plainer
    return quote_from_bytes(data, _UNESCAPED).lower()


def _line(
    url: str,
    fetched_at: float,
    content_type: str,
    status: int,
    digest: str,
    warc_id: int,
    offset: int,
    length: int,
    is_revisit: bool,
) -> str:
    mime = "warc/revisit" if is_revisit else content_type.partition(";")[0].strip().lower()
    facts = {
        "url": url,
        "mime": mime or "unk",
        **({} if is_revisit else {"status": str(status)}),
        "digest": digest.partition(":")[2],
        "length": str(length),
        "offset": str(offset),
        "filename": warc_path(Path(), warc_id).name,
    }
    return f"{url_key(url)} {utc(fetched_at):%Y%m%d%H%M%S} {json.dumps(facts)}\n"


def write_index(reader: Reader, index: Path, blocks: Path) -> None:
    """In gzip blocks with an index of their own, so that a reader fetches only one."""
    with reader.transaction() as connection, index.open("wb") as file, blocks.open("w") as listing:
        connection.create_function("line", 9, _line)
        rows = connection.execute(  # SQLite sorts on disk what does not fit in memory
            "SELECT line(url, fetched_at, content_type, status, digest, warc_id, warc_offset, "
            "warc_length, same_as IS NOT NULL OR detail = ?) AS entry FROM captures "
            "JOIN urls ON urls.id = url_id WHERE warc_id IS NOT NULL ORDER BY entry",
            [WITHHELD],
        )
        about = {"format": "cdxj-gzip-1.0", "filename": index.name}
        listing.write(f"!meta 0 {json.dumps(about)}\n")
        while lines := [line for (line,) in islice(rows, _LINES_A_BLOCK)]:
            block = gzip.compress("".join(lines).encode(), 6, mtime=0)
            digest = f"sha256:{hashlib.sha256(block).hexdigest()}"
            place = {"offset": file.tell(), "length": file.write(block), "digest": digest}
            listing.write(f"{' '.join(lines[0].split(' ', 2)[:2])} {json.dumps(place)}\n")


def page_list(reader: Reader) -> Iterator[str]:
    """A line for each version of each page."""
    yield to_json({"format": "json-pages-1.0", "id": "pages", "title": "All Pages"}) + "\n"
    for rows in reader.in_slices(
        "SELECT c.id, url, fetched_at, title FROM captures AS c JOIN urls ON urls.id = url_id "
        "JOIN contents ON capture_id = c.id WHERE c.id > ? AND outcome = ? ORDER BY c.id",
        Outcome.OK,
    ):
        for key, url, fetched_at, title in rows:
            page = {"id": str(key), "url": url, "ts": iso_time(utc(fetched_at))}
            yield to_json(page | {"title": title or url}) + "\n"
