"""A text in 128 bytes, of which alike texts share many (one-permutation MinHash; Li et al., 2012).

It is built on our own array tokeniser: a library's MinHash wants a Python string for each shingle.
"""

from hashlib import shake_128

import numpy as np
from numpy.typing import NDArray

from hubwalk.core.words import BUCKET_BITS, find_words

SKETCH_BYTES = 128
_FEWEST_WORDS = 50  # a shorter text is like another only if it and its title are the same
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_EMPTY = np.iinfo(np.uint64).max


def sketch_of(title: str, text: str) -> bytes:
    """Each three words in a row go to one of 128 bins, which keeps a byte of its smallest hash."""
    words = find_words(text).buckets.astype(np.uint64)
    if len(words) < _FEWEST_WORDS:
        return shake_128(f"{title}\n{text}".encode(errors="replace")).digest(SKETCH_BYTES)
    hashes = (words[:-2] << 2 * BUCKET_BITS) | (words[1:-1] << BUCKET_BITS) | words[2:]
    hashes *= _MIXER
    hashes ^= hashes >> 29
    hashes *= _MIXER
    smallest = np.full(SKETCH_BYTES, _EMPTY, np.uint64)
    np.minimum.at(smallest, (hashes >> 57).astype(np.intp), hashes)
    marks = 1 + (smallest >> 16) % 255
    marks[smallest == _EMPTY] = 0
    return marks.astype(np.uint8).tobytes()


def is_brief(text: str) -> bool:
    return len(find_words(text).buckets) < _FEWEST_WORDS


def similarities(sketch: NDArray[np.uint8], others: NDArray[np.uint8]) -> NDArray[np.float64]:
    """Estimates of the share of all their shingles that two texts have in common (Jaccard)."""
    is_used = (others | sketch) != 0
    shares: NDArray[np.float64] = ((others == sketch) & is_used).sum(-1) / is_used.sum(-1)
    return shares
