"""Names in mapped files, with a hash table from each to its number."""

from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import Any, NamedTuple, Self, overload

import numpy as np
from numpy.typing import NDArray

from hubwalk.core.errors import InputError, UsageError
from hubwalk.core.graph import MOST_NODES
from hubwalk.core.packedwords import LazyNames
from hubwalk.store import hashing
from hubwalk.store.diskarrays import DiskArray, on_disk
from hubwalk.store.hashing import ABSENT

_AT_ONCE = 50_000
_FULLEST = 0.7


class Words(NamedTuple):
    """Word i is `text[ends[i] : ends[i + 1]]`, in UTF-8, as Arrow has it."""

    text: NDArray[np.uint8]
    ends: NDArray[np.int64]

    @classmethod
    def of(cls, words: Iterable[str]) -> Self:
        encoded = [word.encode(errors="backslashreplace") for word in words]
        ends = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
        return cls(np.frombuffer(b"".join(encoded), np.uint8), ends)

    def frozen(self) -> "Words":
        """numba would compile a kernel again for arrays that can be written to."""
        text, ends = self.text.view(), self.ends.view()
        text.flags.writeable = ends.flags.writeable = False
        return Words(text, ends)


class MappedNames(LazyNames):
    def __init__(self, words: Words, slots: NDArray[np.int32]) -> None:
        self.words, self.slots = words, slots

    def __len__(self) -> int:
        return len(self.words.ends) - 1

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> list[str]: ...
    def __getitem__(self, at: int | slice) -> str | list[str]:
        text, ends = self.words
        if not isinstance(at, slice):
            at = range(len(self))[at]
            return str(text.data[ends[at] : ends[at + 1]], "utf-8", "replace")
        chosen = range(len(self))[at]
        if chosen.step != 1 or not chosen:
            return [self[it] for it in chosen]
        ends = ends[chosen.start : chosen.stop + 1]
        data = text[ends[0] : ends[-1]].tobytes()
        return [data[a:b].decode(errors="replace") for a, b in pairwise((ends - ends[0]).tolist())]

    def __iter__(self) -> Iterator[str]:
        for at in range(0, len(self), _AT_ONCE):
            yield from self[at : at + _AT_ONCE]

    def __contains__(self, name: object) -> bool:
        return self.find(name) is not None

    def index(self, name: object, start: int = 0, stop: int | None = None) -> int:
        if (number := self.find(name)) is None or number not in range(len(self))[start:stop]:
            raise ValueError(f"{name!r} is not a name")
        return number

    def find(self, name: object) -> int | None:
        number = int(self.numbers(Words.of([name]))[0]) if isinstance(name, str) else ABSENT
        return None if number == ABSENT else number

    def numbers(self, words: Words) -> NDArray[np.int32]:
        """ABSENT for those that are none of the names."""
        slots = self.slots.view()
        slots.flags.writeable = False
        return hashing.find(slots, *self.words.frozen(), *words.frozen())


class NameTable:
    """Numbers names as they first appear. Only the slots are in memory: 6 to 11 bytes a name."""

    def __init__(self) -> None:
        self._text, self._ends = DiskArray(np.uint8), DiskArray(np.int64, [0])
        self._slots = np.full(16, ABSENT, np.int32)

    def __len__(self) -> int:
        return len(self._ends) - 1

    @property
    def names(self) -> MappedNames:
        """Valid until more are added."""
        return MappedNames(Words(self._text.array, self._ends.array), self._slots)

    def add(self, words: Words) -> NDArray[np.int32]:
        """Returns each word's number."""
        numbers, count = self.names.numbers(words), len(self)
        if not len(unknown := np.flatnonzero(numbers == ABSENT)):
            return numbers
        among_new, text, ends = hashing.distinct(*words.frozen(), unknown)
        if count + len(ends) - 1 > MOST_NODES:
            raise InputError(f"A graph has at most {MOST_NODES:,} nodes. Give a part of this one.")
        numbers[unknown] = count + among_new
        self._ends.add(ends[1:] + len(self._text))
        self._text.add(text)
        if len(self) > _FULLEST * len(self._slots):
            del self._slots  # before the larger ones take memory
            self._slots = np.full(1 << int(len(self) / _FULLEST).bit_length(), ABSENT, np.int32)
            count = 0
        hashing.enter(self._slots, *self.names.words, count)
        return numbers

    def finished(self) -> MappedNames:
        self._slots = on_disk(self._slots)
        return self.names


def in_batches(items: Iterable[Any]) -> Iterator[list[Any]]:
    items = iter(items)
    return iter(lambda: list(islice(items, _AT_ONCE)), [])


def mapped_names(names: Iterable[object]) -> MappedNames:
    table, count = NameTable(), 0
    for batch in in_batches(names):
        table.add(Words.of(map(str, batch)))
        if len(table) != (count := count + len(batch)):
            raise UsageError("Two nodes have the same name. Give each its own.")
    return table.finished()
