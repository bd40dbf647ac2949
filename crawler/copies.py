"""Which earlier page a page repeats, found by the bands of its sketch (Broder, 1997; LSH)."""

from array import array
from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from hubwalk.core.sketches import SKETCH_BYTES, similarities
from hubwalk.store.batch import Batch
from hubwalk.store.reader import Reader
from hubwalk.store.texts import ORIGINALS

SAME_FROM = 0.8
_BANDS = SKETCH_BYTES // 8
_MIXERS = np.random.default_rng(0).integers(2**63, size=_BANDS, dtype=np.uint64) * 2 + 1
_NO_URL = -1


class Match(NamedTuple):
    capture_id: int
    similarity: float
    yields: bool  # it names the new page as its canonical one
    row: int


class Copies:
    """Holds the originals only. All bands share one table, where the first to a place keeps it:
    at most a quarter is taken, and a match needs only one of its sixteen bands.
    """

    def __init__(self) -> None:
        # Row 0 is no page, and stands for every empty place.
        self._sketches = np.zeros((256, SKETCH_BYTES), np.uint8)
        self._captures, self._canonicals = array("q", [0]), array("q", [_NO_URL])
        self._rebuild()

    @classmethod
    def of(cls, reader: Reader) -> Self:
        copies = cls()
        for originals in reader.in_slices(ORIGINALS):
            copies.restore(originals)
        return copies

    def sort_in(
        self,
        batch: Batch,
        capture_id: int,
        url_id: int,
        canonical: int | None,
        sketch: bytes,
        *,
        is_example: Callable[[int], bool],
    ) -> tuple[int | None, int | None]:
        """If the text was seen before, the capture that stands for it. That may be this one, and
        then the second is the capture that it takes over from. An example is never a duplicate.
        """
        batch.sketches.append((capture_id, sketch))
        match = self.take(capture_id, url_id, canonical, sketch)
        if match and match.yields and not is_example(match.capture_id):
            self._captures[match.row], self._canonicals[match.row] = capture_id, _NO_URL
            batch.duplicates.append((match.capture_id, capture_id, match.similarity))
            batch.replaced.append((match.capture_id, capture_id))
            return capture_id, match.capture_id
        if match is None or is_example(capture_id):
            return None, None
        batch.duplicates.append((capture_id, match.capture_id, match.similarity))
        return match.capture_id, None

    def take(
        self, capture_id: int, url_id: int, canonical: int | None, data: bytes
    ) -> Match | None:
        """What the page repeats. If nothing, it is an original from now on."""
        if match := self.find(url_id, canonical, data):
            return match
        row = self._append([(capture_id, canonical, data)])
        places = self._places(np.frombuffer(data, np.uint8))  # the table may have grown
        self._table[places[self._table[places] == 0]] = row
        return None

    def find(self, url_id: int, canonical: int | None, data: bytes) -> Match | None:
        sketch = np.frombuffer(data, np.uint8)
        rows = self._table[self._places(sketch)]
        shares = similarities(sketch, self._sketches[rows])
        if shares[best := shares.argmax()] < SAME_FROM:
            return None
        row = rows[best]
        yields = self._canonicals[row] == url_id and canonical is None
        return Match(self._captures[row], float(shares[best]), yields, row)

    def restore(self, originals: Sequence[tuple[int, int | None, bytes]]) -> None:
        self._index(self._append(originals), len(self._captures))

    def _append(self, pages: Sequence[tuple[int, int | None, bytes]]) -> int:
        first, end = len(self._captures), len(self._captures) + len(pages)
        if end > len(self._sketches):
            larger = np.zeros((1 << end.bit_length(), SKETCH_BYTES), np.uint8)
            larger[:first] = self._sketches[:first]
            self._sketches = larger
            self._rebuild()
        joined = np.frombuffer(b"".join([sketch for _, _, sketch in pages]), np.uint8)
        self._sketches[first:end] = joined.reshape(-1, SKETCH_BYTES)
        self._captures.extend([capture_id for capture_id, _, _ in pages])
        self._canonicals.extend([_NO_URL if url is None else url for _, url, _ in pages])
        return first

    def _rebuild(self) -> None:
        self._table = np.zeros(4 * _BANDS * len(self._sketches), np.uint32)
        self._shift = np.uint64(65 - len(self._table).bit_length())
        for first in range(1, len(self._captures), 20_000):
            self._index(first, min(first + 20_000, len(self._captures)))

    def _index(self, first: int, end: int) -> None:
        places = self._places(self._sketches[first:end]).ravel()
        is_free = self._table[places] == 0
        self._table[places[is_free]] = np.repeat(np.arange(first, end), _BANDS)[is_free]

    def _places(self, sketches: NDArray[np.uint8]) -> NDArray[np.intp]:
        bands: NDArray[np.uint64] = sketches.view("<u8") * _MIXERS
        return (bands >> self._shift).astype(np.intp)
