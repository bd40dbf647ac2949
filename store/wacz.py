"""The WACZ container: a ZIP file with a checksummed list of its files (WACZ 1.1.1)."""

import hashlib
import json
import re
import shutil
import struct
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from hubwalk.core import VERSION
from hubwalk.core.errors import InputError
from hubwalk.store.streams import byte_range

MANIFEST, MANIFEST_DIGEST = "datapackage.json", "datapackage-digest.json"
CATALOGUE_ENTRY, LABELS_ENTRY = "hubwalk/catalogue.sqlite", "hubwalk/labels.sqlite"
ARCHIVE_FOLDER = "archive"
# What zipfile raises for bytes that are not as it expects.
ZIP_ERRORS = (
    *(zipfile.BadZipFile, zlib.error, struct.error),
    *(EOFError, NotImplementedError, RuntimeError, ValueError, OSError),
)
_SOFTWARE = "hubwalk"
_STORED = (".gz", ".parquet", ".npz", ".idx")  # compressed already, or read by ranges
MOST_TIMES_PACKED = 200  # no archive or database shrinks more
_STEP = 1 << 20
_LARGEST_MANIFEST = 50_000_000
# The ZIP's comment: a checksum of all before it, as the list of files cannot cover the ZIP's own.
_SEAL = re.compile(rb"hubwalk sha256:([0-9a-f]{64})")
_SEAL_BYTES = len("hubwalk sha256:") + 64


class WaczWriter:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._resources: list[dict[str, Any]] = []

    def add(self, name: str, path: Path, size: int | None = None) -> None:
        """A file, or its first bytes."""
        size = path.stat().st_size if size is None else size
        entry, digest = self._entry(name), hashlib.sha256()
        entry.file_size = size  # tells whether it needs ZIP64
        with path.open("rb") as file, self._archive.open(entry, "w") as packed:
            for data in _pieces(byte_range(file, 0, size)):
                digest.update(data)
                packed.write(data)
        if entry.file_size != size:
            raise InputError(f"{path} is cut short. `hubwalk verify` tells what is lost.")
        self._resources.append(
            {
                "name": name.rpartition("/")[2].lower(),
                "path": name,
                "type": "file",  # or a validator would guess a table's schema, and hold it to that
                "hash": f"sha256:{digest.hexdigest()}",
                "bytes": size,
            }
        )

    def _entry(self, name: str) -> zipfile.ZipInfo:
        entry = zipfile.ZipInfo(name, time.gmtime()[:6])
        entry.external_attr = 0o644 << 16
        entry.compress_type = zipfile.ZIP_STORED if name.endswith(_STORED) else zipfile.ZIP_DEFLATED
        # The fastest level is five times as quick. Python names this attribute from 3.13 on.
        entry._compresslevel = 1  # type: ignore[attr-defined]
        return entry

    def finish(self, about: Mapping[str, Any]) -> None:
        package = {
            "profile": "data-package",
            "wacz_version": "1.1.1",
            "software": f"{_SOFTWARE} {VERSION}",
            **about,
            "resources": self._resources,
        }
        manifest = json.dumps(package, indent=1).encode()
        digest = {"path": MANIFEST, "hash": f"sha256:{hashlib.sha256(manifest).hexdigest()}"}
        self._archive.writestr(self._entry(MANIFEST), manifest)
        self._archive.writestr(self._entry(MANIFEST_DIGEST), json.dumps(digest, indent=1))


@contextmanager
def writing_wacz(file: IO[bytes]) -> Iterator[WaczWriter]:
    """The file must be open to read as well."""
    with zipfile.ZipFile(file, "w") as archive:
        archive.comment = bytes(_SEAL_BYTES)
        yield WaczWriter(archive)
    size = file.seek(-_SEAL_BYTES, 2)
    seal = _hash_of(byte_range(file, 0, size), "sha256")
    file.seek(size)
    file.write(f"hubwalk sha256:{seal}".encode())


class Wacz:
    """Entries are only ever read in place: no name in it becomes a path."""

    def __init__(self, file: IO[bytes]) -> None:
        """Raises one of ZIP_ERRORS."""
        self._file = file
        self._archive = zipfile.ZipFile(file)
        self.entries = {it.filename: it for it in self._archive.infolist() if not it.is_dir()}

    def archives(self) -> list[str]:
        """The WARC and ARC files, in whatever folder."""
        is_archive = re.compile(r"\.w?arc(?:\.gz)?$", re.IGNORECASE).search
        return sorted(it for it in self.entries if is_archive(it) and "__MACOSX/" not in it)

    def open(self, name: str) -> IO[bytes]:
        """A stored entry is read past zipfile, which would withhold its end for one bad byte."""
        entry = self.entries[name]
        if entry.compress_type != zipfile.ZIP_STORED or entry.flag_bits & 1:
            return self._archive.open(entry)
        self._file.seek(entry.header_offset + 26)
        start = entry.header_offset + 30 + sum(struct.unpack("<HH", self._file.read(4)))
        return byte_range(self._file, start, entry.file_size)

    @contextmanager
    def open_seekable(self, name: str) -> Iterator[IO[bytes]]:
        """An entry that the ZIP has compressed goes through a temporary file."""
        with self.open(name) as entry:
            if not isinstance(entry, zipfile.ZipExtFile):
                yield entry
                return
            if self.entries[name].file_size > MOST_TIMES_PACKED * (
                self.entries[name].compress_size + 1_000
            ):
                raise zipfile.BadZipFile(f"it claims over {MOST_TIMES_PACKED} times its size")
            with tempfile.TemporaryFile() as file:
                with suppress(
                    zipfile.BadZipFile, zlib.error, EOFError
                ):  # its records tell the rest
                    shutil.copyfileobj(entry, file)
                yield file

    def _json(self, name: str) -> dict[str, Any]:
        with self.open(name) as file:
            value = json.loads(file.read(_LARGEST_MANIFEST))
        if not isinstance(value, dict):
            raise ValueError("it is no JSON object")
        return value

    def faults(self) -> Iterator[tuple[str, str]]:
        """Entries, and what is wrong with each."""
        try:
            package = self._json(MANIFEST)
            listed = {str(it["path"]): _claim_of(it) for it in package["resources"]}
        except (*ZIP_ERRORS, LookupError, TypeError, RecursionError) as error:
            yield MANIFEST, f"it is missing or cannot be read ({error})"
            return
        is_ours = str(package.get("software")).startswith(f"{_SOFTWARE} ")
        if is_ours or MANIFEST_DIGEST in self.entries:
            try:
                listed[MANIFEST] = str(self._json(MANIFEST_DIGEST)["hash"])
            except (*ZIP_ERRORS, LookupError, RecursionError) as error:
                yield MANIFEST_DIGEST, f"it is missing or cannot be read ({error})"
        for name in sorted(self.entries.keys() - listed.keys() - {MANIFEST, MANIFEST_DIGEST}):
            yield name, f"it is not listed in {MANIFEST}"
        for name, claim in listed.items():
            if fault := self._fault_of(name, claim):
                yield name, fault

    def _fault_of(self, name: str, claim: str) -> str | None:
        if name not in self.entries:
            return "it is missing"
        algorithm, _, digest = claim.rpartition(":")
        try:
            with self.open(name) as file:
                found = _hash_of(file, algorithm.replace("-", "") or "md5")
        except ZIP_ERRORS as error:
            return f"it cannot be read ({error})"
        return None if found == digest.lower() else "its checksum does not match"

    def is_seal_broken(self) -> bool:
        """One that another program has packed anew has no seal."""
        size = max(0, self._file.seek(0, 2) - _SEAL_BYTES)
        self._file.seek(size)
        if seal := _SEAL.fullmatch(self._file.read()):
            return seal[1].decode() != _hash_of(byte_range(self._file, 0, size), "sha256")
        return CATALOGUE_ENTRY in self.entries and bool(self._archive.comment)


def _claim_of(resource: Mapping[str, Any]) -> str:
    """Early versions kept the hash apart from its algorithm."""
    return str(resource.get("hash") or f"{resource['hashing']}:{resource['stats']['hash']}")


def _pieces(file: IO[bytes]) -> Iterator[bytes]:
    return iter(lambda: file.read(_STEP), b"")


def _hash_of(file: IO[bytes], algorithm: str) -> str:
    digest = hashlib.new(algorithm)
    for data in _pieces(file):
        digest.update(data)
    return digest.hexdigest()
