"""A walk over a WARC or ARC file that checks each record, and trusts none of its bytes.

warcio is not used here: it passes a cut or corrupt gzip member without an error, and cannot go on
after a damaged record.
"""

import base64
import hashlib
import re
from collections.abc import Iterator
from io import BufferedReader
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

from hubwalk.store.streams import BrokenMember, Damaged, byte_range, gzip_member

_GZIP_START = b"\x1f\x8b\x08"
_STEP = 1 << 20
_LONGEST_LINE, _MOST_FIELDS = 1 << 16, 1_000
_ALGORITHMS = ("md5", "sha1", "sha256", "sha512")
_END_OF_HEAD = re.compile(rb"\r?\n\r?\n")
_WARC_LINE = re.compile(rb"WARC/\d\.\d+\r?\n")
# URL, address, date, type, in version 2 five more, and length.
_ARC_LINE = re.compile(rb"([a-zA-Z][\w+.-]*:.*?) (\S+) (\d{12,17}) (?:.* )?(\d{1,18})\r?\n")


class Record(NamedTuple):
    offset: int
    length: int  # in the file; 0 where that is not known
    fields: dict[str, str]  # with names in lower case; those of an ARC record as in a WARC
    fault: str | None = None
    block: bytes | None = None  # its start; None if it cannot be believed


def is_archive(file: IO[bytes]) -> bool:
    """By its first bytes."""
    file.seek(0)
    start = file.read(64).lstrip()
    return start.startswith((_GZIP_START, b"WARC/", b"filedesc:"))


def checked_records(
    file: IO[bytes], size: int, *, start: int = 0, block_bytes: int = 0
) -> Iterator[Record]:
    """Those from `start` up to `size`. After damage it goes on at the next record that it finds."""
    file = byte_range(file, 0, size)
    file.seek(start)
    head = file.peek(1)
    is_plain = not head.startswith(_GZIP_START) and (
        head.startswith(b"filedesc:") or b"WARC/" in head[:64] or b"\nWARC-" in head
    )
    return _plain(file, size, block_bytes) if is_plain else _compressed(file, size, block_bytes)


def _plain(file: BufferedReader, size: int, block_bytes: int) -> Iterator[Record]:
    while (offset := file.tell()) < size:
        try:
            record = _read_record(file, block_bytes, size - offset)
        except Damaged as error:
            record = Record(0, 0, {}, str(error))
        yield record._replace(offset=offset, length=(file.tell() - offset) * bool(record.fields))
        if record.block is None:
            file.seek(0)
            is_arc = file.read(9) == b"filedesc:"
            file.seek(offset + 1)  # its length may have led past the next record
            file.readline(_LONGEST_LINE * is_arc)
            if line := _next_first_line(file, is_arc=is_arc):
                file.seek(-len(line), 1)


def _compressed(file: BufferedReader, size: int, block_bytes: int) -> Iterator[Record]:
    """A member holds one record, unless the file was compressed as a whole."""
    while (offset := file.tell()) < size:
        member, done = gzip_member(file), 0
        try:
            while member.peek(1):
                record = _read_record(member, block_bytes)
                is_last = not member.peek(1)  # which also checks the member's checksum
                if record.block is None and not is_last:
                    raise Damaged(record.fault)
                yield record._replace(offset=offset, length=(file.tell() - offset) * is_last)
                done += 1
        except Damaged:
            yield from _salvaged(file, offset, size, block_bytes, done)


def _salvaged(
    file: BufferedReader, offset: int, size: int, block_bytes: int, done: int
) -> Iterator[Record]:
    """A damaged member's records after the first ones. The file then stands at the next member."""
    file.seek(offset)
    with SpooledTemporaryFile(_STEP) as plain:
        member, broken = gzip_member(file), None
        try:
            while data := member.read1():
                plain.write(data)
        except BrokenMember as error:
            broken = Record(offset, 0, {}, str(error))
        end = _next_member(file, offset + 1, size) if broken else file.tell()
        records = _plain(byte_range(plain, 0, plain.tell()), plain.tell(), block_bytes)
        for record in islice(records, done, None):
            # Without the member's checksum, only a digest vouches for a record.
            if not broken or (done and record.block and "warc-block-digest" in record.fields):
                yield record._replace(offset=offset, length=0)
    yield from filter(None, [broken])
    file.seek(end)


def _next_first_line(file: BufferedReader, *, is_arc: bool) -> bytes:
    while line := file.readline(_LONGEST_LINE):
        if is_arc and _ARC_LINE.fullmatch(line):
            return line
        # A record that was cut off can end amid a line.
        if not is_arc and _WARC_LINE.fullmatch(line := line[line.rfind(b"WARC/") :]):
            return line
    return b""


def _next_member(file: BufferedReader, start: int, size: int) -> int:
    """Compressed bytes can look like a member's start, so a record must come of it."""
    for block_start in range(start, size, _STEP):
        file.seek(block_start)
        for found in re.finditer(_GZIP_START, file.read(_STEP + len(_GZIP_START) - 1)):
            file.seek(offset := block_start + found.start())
            try:
                line = gzip_member(file).readline(_LONGEST_LINE)
            except BrokenMember:
                continue
            if _WARC_LINE.fullmatch(line) or _ARC_LINE.fullmatch(line):
                return offset
    return size


def _read_record(file: BufferedReader, block_bytes: int, room: int | None = None) -> Record:
    _skip_line_ends(file)
    line = file.readline(_LONGEST_LINE)
    arc = None if line.startswith(b"WARC/") else _ARC_LINE.fullmatch(line)
    if not (arc or line.startswith(b"WARC/")):
        raise Damaged("no WARC record begins here")
    fields = _arc_fields(arc) if arc else _warc_fields(file)
    if not re.fullmatch(r"[0-9]{1,18}", length := fields.get("content-length", "")):
        raise Damaged("the record has no Content-Length")
    if room is not None and int(length) > room:
        raise Damaged("the record is cut short")
    block, matches = _read_block(file, int(length), fields, block_bytes)
    line_ends = _skip_line_ends(file)
    if not (arc or line_ends > 1 or (line_ends and b"WARC/".startswith(file.peek(1)[:5]))):
        raise Damaged("the record is cut short, or does not end where its Content-Length says")
    fault = None if arc or line_ends > 1 else "the blank lines after the record are cut short"
    if wrong := [part for part, is_right in matches.items() if not is_right]:
        fault = f"its {' and '.join(wrong)} digest does not match"
    # Tools get one digest wrong often enough. The other then vouches for the bytes.
    return Record(0, 0, fields, fault, None if wrong and len(wrong) == len(matches) else block)


def _skip_line_ends(file: BufferedReader) -> int:
    count = 0
    while (ahead := file.peek(1)[:64]) and (blank := len(ahead) - len(ahead.lstrip(b"\r\n"))):
        count += file.read(blank).count(b"\n")
    return count


def _warc_fields(file: BufferedReader) -> dict[str, str]:
    fields: dict[str, str] = {}
    for _ in range(_MOST_FIELDS):
        if not (line := file.readline(_LONGEST_LINE).strip()):
            return fields
        name, _, value = line.decode(errors="replace").partition(":")
        fields[name.strip().lower()] = value.strip()
    raise Damaged(f"the record has over {_MOST_FIELDS:,} fields")


def _arc_fields(line: re.Match[bytes]) -> dict[str, str]:
    url, address, date, length = (it.decode(errors="replace") for it in line.groups())
    return {
        "warc-type": "warcinfo" if url.startswith("filedesc:") else "response",
        "warc-target-uri": url,
        "warc-ip-address": address,
        "warc-date": date[:14],
        "content-length": length,
    }


def _read_block(
    file: IO[bytes], left: int, fields: dict[str, str], room: int
) -> tuple[bytes, dict[str, bool]]:
    """Its first bytes, and whether each digest that can be checked is right."""
    # A revisit's payload digest is another record's, and tools differ on a chunked body's.
    claims = {part: fields.get(f"warc-{part}-digest", "") for part in ("block", "payload")}
    names = {
        part: claim.partition(":")[0].lower().replace("-", "") for part, claim in claims.items()
    }
    sums = {part: hashlib.new(name) for part, name in names.items() if name in _ALGORITHMS}
    if fields.get("warc-type") == "revisit" or "warc-segment-number" in fields:
        sums.pop("payload", None)
    has_head, kept = fields.get("content-type", "").startswith("application/http"), []
    while left:
        if not (data := file.read(min(left, _STEP))):
            raise Damaged("the record is cut short")
        left, start = left - len(data), 0
        if room > 0:
            kept.append(data[:room])
            room -= len(data)
        if has_head:
            end = _END_OF_HEAD.search(data)
            has_head, start = False, end.end() if end else len(data)
            if b"\ntransfer-encoding:" in data[:start].lower():
                sums.pop("payload", None)
        for part, digest in sums.items():
            digest.update(memoryview(data)[start if part == "payload" else 0 :])
    return b"".join(kept), {part: _matches(claims[part], it.digest()) for part, it in sums.items()}


def _matches(claim: str, digest: bytes) -> bool:
    encodings = base64.b32encode, base64.b16encode, base64.b64encode, base64.urlsafe_b64encode
    given = claim.partition(":")[2].rstrip("=").upper()
    return any(given == encode(digest).decode().rstrip("=").upper() for encode in encodings)
