"""Text into hashed word stems, in array operations.

A crawl tokenises every word of every page, and a Python loop over them would cost as much as
parsing the page. Here each letter becomes one byte, so a word's first letters are one integer.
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

# Thai and Lao, Khmer, kana, Han.
_SPACELESS_SCRIPTS = ((0x0E00, 0x0EFF), (0x1780, 0x17FF), (0x3040, 0x30FF), (0x3400, 0x9FFF))
_SPACELESS = 255  # the byte of all their letters
_PADDING = " " * 8
_MASKS = np.array([256**letters - 1 for letters in range(STEM_LETTERS + 1)], dtype=np.uint64)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Words(NamedTuple):
    buckets: NDArray[np.int32]  # each word's stem, hashed to below BUCKETS
    starts: NDArray[np.intp]  # where it begins in the text


@cache
def _letter_bytes() -> NDArray[np.uint8]:
    """For the basic plane: 0 for what separates words, else a byte that ignores letter case.

    Letters beyond ASCII share bytes, but seldom within one alphabet.
    """
    lower = np.array(
        [
            ord(character.lower()[0]) if unicodedata.category(character)[0] in "LMN" else 0
            for character in map(chr, range(0x10000))
        ]
    )
    table = np.where(lower < 128, lower, 128 + lower % 127).astype(np.uint8)
    for first, last in _SPACELESS_SCRIPTS:
        script = table[first : last + 1]
        script[script > 0] = _SPACELESS
    return table


def find_words(text: str) -> Words:
    """The words of a text. In scripts without spaces, each pair of neighbouring letters is one."""
    # The leading space makes the first edge a start, and shifts every place by one.
    padded = f" {text}{_PADDING}"
    codes = np.frombuffer(padded.encode("utf-32-le", "replace"), dtype="<u4")
    # Translating bytes is much faster than indexing, which is left the letters beyond ASCII.
    table = _letter_bytes()
    letters = np.frombuffer(
        bytearray(padded, "ascii", "replace").translate(table[:256].data), np.uint8
    )
    beyond = (codes > 127).nonzero()[0]
    letters[beyond] = table.take(codes[beyond], mode="clip")
    in_word = letters != 0
    spaceless = letters == _SPACELESS if letters.max() == _SPACELESS else None
    if spaceless is not None:
        in_word &= ~spaceless
    edges = (in_word[1:] != in_word[:-1]).nonzero()[0]
    starts, ends = edges[::2], edges[1::2]
    lengths = ends - starts
    lengths -= (letters[ends] == ord("s")) & (lengths > 3)
    eight_letters = np.ndarray(len(letters) - 8, "<u8", letters.data, offset=1, strides=(1,))
    stems = eight_letters[starts] & _MASKS.take(lengths, mode="clip")
    if spaceless is not None:
        pair_starts = spaceless[1:].nonzero()[0]
        seconds = codes[pair_starts + 2] * spaceless[pair_starts + 2]
        pairs = codes[pair_starts + 1].astype(np.uint64) << 32 | seconds
        starts = np.concatenate([starts, pair_starts])
        order = starts.argsort()
        starts, stems = starts[order], np.concatenate([stems, pairs])[order]
    stems *= _MIXER
    stems ^= stems >> 32
    stems *= _MIXER
    return Words((stems >> (64 - BUCKET_BITS)).astype(np.int32), starts)
