"""Text into hashed word stems, in array operations.

A crawl tokenises every word of every page, and a Python loop over them would cost as much as
parsing the page.
"""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

BUCKET_BITS = 18
BUCKETS = 1 << BUCKET_BITS
# A stem is a word's first letters, less a plural s: crude, but the same for every language.
STEM_LETTERS = 7

_SPACELESS_SCRIPTS = ((0x0E00, 0x0EFF), (0x1780, 0x17FF), (0x3040, 0x30FF), (0x3400, 0x9FFF))
_SPACELESS = 1 << 24  # marks their letters in the table
_PADDING = " " * STEM_LETTERS
_PRIME = 0x9E3779B1
# Row n hashes the first n letters of a window and ignores the rest.
_HASH_ROWS = np.tri(STEM_LETTERS + 1, STEM_LETTERS, -1, dtype=np.uint32) * np.array(
    [pow(_PRIME, place + 1, 2**32) for place in range(STEM_LETTERS)], dtype=np.uint32
)


class Words(NamedTuple):
    buckets: NDArray[np.uint32]  # each word's stem, hashed to below BUCKETS
    starts: NDArray[np.intp]  # where it begins in the text
    lengths: NDArray[np.intp]


@cache
def _letter_table() -> NDArray[np.uint32]:
    """Each character of the basic plane in lower case, and 0 for what separates words."""
    table = np.array(
        [
            ord(character.lower()[0]) if unicodedata.category(character)[0] in "LMN" else 0
            for character in map(chr, range(0x10000))
        ],
        dtype=np.uint32,
    )
    for first, last in _SPACELESS_SCRIPTS:
        script = table[first : last + 1]
        script[script > 0] |= _SPACELESS
    return table


def find_words(text: str) -> Words:
    """The words of a text. In scripts without spaces, each pair of neighbouring letters is one."""
    codes = np.frombuffer(f" {text}{_PADDING}".encode("utf-32-le", "replace"), dtype=np.uint32)
    letters = _letter_table().take(codes, mode="clip")
    in_word = letters != 0
    edges = np.flatnonzero(in_word[1:] != in_word[:-1])
    starts, lengths = edges[::2], edges[1::2] - edges[::2]
    if letters.max() >= _SPACELESS:
        starts, lengths = _split_spaceless(letters)
    kept = lengths - ((letters[starts + lengths] == ord("s")) & (lengths > 3))
    windows = np.lib.stride_tricks.sliding_window_view(letters, STEM_LETTERS)[starts + 1]
    hashes = np.einsum("ij,ij->i", windows, _HASH_ROWS.take(kept, axis=0, mode="clip"))
    hashes ^= hashes >> 15
    hashes *= np.uint32(_PRIME)
    return Words(hashes >> (32 - BUCKET_BITS), starts, lengths)


def _split_spaceless(letters: NDArray[np.uint32]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    spaceless = letters >= _SPACELESS
    spaced = (letters != 0) & ~spaceless
    edges = np.flatnonzero(spaced[1:] != spaced[:-1])
    pairs = np.flatnonzero(spaceless[1:])
    starts = np.concatenate([edges[::2], pairs])
    lengths = np.concatenate([edges[1::2] - edges[::2], 1 + spaceless[pairs + 2]])
    order = starts.argsort()
    return starts[order], lengths[order]
