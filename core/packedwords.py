"""Many words in one string, at a third of the memory of a list."""

from collections.abc import Callable, Iterator, Sequence
from typing import overload

import numpy as np
from numpy.typing import NDArray

_AT_ONCE = 1 << 22


class LazyNames(Sequence[str]):
    """Compares and pickles as the list that it stands in for."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | type(self)) and self[:] == other[:]

    def __repr__(self) -> str:
        return f"<{len(self):,} names, from {self[:2]} on>"

    def __reduce__(self) -> tuple[type[list[str]], tuple[Sequence[str]]]:
        return list, (self[:],)


class PackedWords(LazyNames):
    def __init__(self, text: str, is_kept: NDArray[np.bool_]) -> None:
        """`text` is ASCII, with a space after each word. `is_kept` is for its first words."""
        spaces = [
            at + np.flatnonzero(np.frombuffer(text[at : at + _AT_ONCE].encode(), np.uint8) == 32)
            for at in range(0, len(text), _AT_ONCE)
        ]
        ends = np.concatenate([[-1], *spaces])[: len(is_kept) + 1]
        ends = ends.astype(np.int32 if len(text) < 2**31 else np.int64)
        self._text, self._is_kept = text, is_kept
        self._starts, self._ends = (ends[:-1][is_kept] + 1).data, ends[1:][is_kept].data

    def changed(self, change: Callable[[str], str]) -> "PackedWords":
        """By a change of the whole text that leaves its spaces alone."""
        text = change(self._text)
        return self if text == self._text else PackedWords(text, self._is_kept)

    def __len__(self) -> int:
        return len(self._starts)

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> list[str]: ...
    def __getitem__(self, at: int | slice) -> str | list[str]:
        if isinstance(at, slice):
            return list(self._between(at))
        return self._text[self._starts[at] : self._ends[at]]

    def __iter__(self) -> Iterator[str]:
        return self._between(slice(None))

    def _between(self, part: slice) -> Iterator[str]:
        return map(self._text.__getitem__, map(slice, self._starts[part], self._ends[part]))
