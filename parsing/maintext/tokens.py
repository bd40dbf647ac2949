"""A whole page's characters and words as numbers, with no Python object for any of them."""

import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hubwalk.parsing.layout import Ints

Keys = NDArray[np.uint64]

# A wide character is a syllable or a word, as in Chinese, Japanese and Korean.
SPACE, DIGIT, STOP, COMMA, SYMBOL, SMALL, CAPITAL, WIDE = range(KINDS := 8)
SLOT_BITS = 16
_STOPS, _COMMAS = ".!?…。！？।؟۔։።", ",;，、；،"
_WIDE_RANGES = ((0x3040, 0x30FF), (0x3400, 0x9FFF), (0xAC00, 0xD7AF))
_KEY_LETTERS, _STEM_MASK = 8, np.uint64(2**48 - 1)
_MASKS = np.array([2 ** (8 * length) - 1 for length in range(_KEY_LETTERS + 1)], np.uint64)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Tokens(NamedTuple):
    kinds: NDArray[np.uint8]  # of each character
    starts: Ints  # of the words
    lengths: Ints
    keys: Keys  # a word's first eight letters, a byte each


def _kind_of(character: str) -> int:
    category = unicodedata.category(character)
    if category[0] in "LM":
        return CAPITAL if category == "Lu" else SMALL
    if category[0] in "ZC":
        return SPACE
    if category == "Nd":
        return DIGIT
    return STOP if character in _STOPS else COMMA if character in _COMMAS else SYMBOL


@cache
def _characters() -> NDArray[np.uint16]:
    """By code point: its kind, and above that its byte in a key. The last is for all later ones."""
    kinds, codes = np.full(0x10001, SYMBOL, np.uint16), np.arange(0x10001)
    for code in (*range(0x2070), *range(0x3000, 0x3040), *range(0xFEFF, 0xFF66)):
        kinds[code] = _kind_of(chr(code))
        if kinds[code] == CAPITAL:
            codes[code] = ord(chr(code).lower()[0])
    for first, last in _WIDE_RANGES:
        kinds[first : last + 1] = WIDE
    letters = np.where(codes < 128, codes, 128 + codes % 127)
    return (kinds | letters << 8).astype("<u2")


def tokenise(text: str) -> Tokens:
    """A word is a run of letters. A capital after a small letter begins one, as in `sideBar`."""
    padded = f" {text}{' ' * _KEY_LETTERS}".encode("utf-32-le", "replace")
    both = _characters().take(np.frombuffer(padded, "<u4"), mode="clip")
    kinds, letters = both.astype(np.uint8), (both >> 8).astype(np.uint8)
    is_letter = kinds >= SMALL
    goes_on = is_letter[:-1] & is_letter[1:] & (kinds[1:] <= kinds[:-1]) & (kinds[:-1] != WIDE)
    starts = (is_letter[1:] > goes_on).nonzero()[0]
    lengths = (is_letter[:-1] > goes_on).nonzero()[0] - starts
    eights = np.ndarray(len(text), "<u8", letters, offset=1, strides=1)
    keys = eights[starts] & _MASKS.take(lengths, mode="clip")
    return Tokens(kinds[1 : len(text) + 1], starts, lengths, keys)


def slots_of(keys: Keys) -> Ints:
    """A hash of each word's first six letters, which stand for its stem."""
    return (((keys & _STEM_MASK) * _MIXER) >> np.uint64(64 - SLOT_BITS)).view(np.int64)
