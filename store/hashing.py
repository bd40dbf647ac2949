"""The inner loops of a hash table of words, with linear probing.

A slot holds a word's number. The count of slots is a power of two. Graph folders store them, so
the hash is part of that format.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hubwalk.core.compiling import compiled, prefetch

Text = NDArray[np.uint8]
Ends = NDArray[np.int64]
Numbers = NDArray[np.int32]

ABSENT = -1
_GROUP = 32  # words whose places in memory are fetched together


@compiled
def find(slots: Numbers, known: Text, known_ends: Ends, text: Text, ends: Ends) -> Numbers:
    numbers, mask = np.full(len(ends) - 1, ABSENT, np.int32), len(slots) - 1
    places = np.empty(_GROUP, np.int64)
    for first in range(0, len(numbers), _GROUP):
        count = min(_GROUP, len(numbers) - first)
        for at in range(count):
            places[at] = _hash(text, ends, first + at) & mask
            prefetch(slots, places[at])
        for at in range(count):
            prefetch(known_ends, max(0, slots[places[at]]))
            prefetch(known_ends, max(0, slots[(places[at] + 1) & mask]))
        for at in range(count):
            prefetch(known, known_ends[max(0, slots[places[at]])])
            prefetch(known, known_ends[max(0, slots[(places[at] + 1) & mask])])
        for at in range(count):
            for step in range(len(slots)):
                number = slots[(places[at] + step) & mask]
                if number == ABSENT or _are_equal(
                    known, known_ends, number, text, ends, first + at
                ):
                    numbers[first + at] = number
                    break
    return numbers


@compiled
def enter(slots: Numbers, text: Text, ends: Ends, first: int) -> None:
    """The words from the `first` on. They must be new, and there must be room."""
    mask = len(slots) - 1
    for number in range(first, len(ends) - 1):
        prefetch(slots, _hash(text, ends, min(number + _GROUP, len(ends) - 2)) & mask)
        place = _hash(text, ends, number) & mask
        while slots[place] != ABSENT:
            place = (place + 1) & mask
        slots[place] = number


@compiled
def distinct(text: Text, ends: Ends, chosen: NDArray[np.intp]) -> tuple[Numbers, Text, Ends]:
    """The chosen words each once, as they first appear; and before that, each one's number."""
    size = 2
    while size < 2 * len(chosen):
        size *= 2
    slots, numbers = np.full(size, ABSENT, np.int32), np.empty(len(chosen), np.int32)
    kept, kept_ends = np.empty(ends[-1] - ends[0], np.uint8), np.zeros(len(chosen) + 1, np.int64)
    count = 0
    for at, word in enumerate(chosen):
        place = _hash(text, ends, word) & (size - 1)
        while slots[place] != ABSENT and not _are_equal(
            kept, kept_ends, slots[place], text, ends, word
        ):
            place = (place + 1) & (size - 1)
        if slots[place] == ABSENT:
            length = ends[word + 1] - ends[word]
            for letter in range(length):
                kept[kept_ends[count] + letter] = text[ends[word] + letter]
            slots[place], kept_ends[count + 1] = count, kept_ends[count] + length
            count += 1
        numbers[at] = slots[place]
    return numbers, kept[: kept_ends[count]], kept_ends[: count + 1]


@compiled
def interleaved(text: Text, ends: Ends, other: Text, other_ends: Ends) -> tuple[Text, Ends]:
    """A word of each in turn."""
    both = np.empty(ends[-1] - ends[0] + other_ends[-1] - other_ends[0], np.uint8)
    both_ends, size = np.zeros(2 * len(ends) - 1, np.int64), 0
    for word in range(len(ends) - 1):
        for at in range(ends[word], ends[word + 1]):
            both[size], size = text[at], size + 1
        both_ends[2 * word + 1] = size
        for at in range(other_ends[word], other_ends[word + 1]):
            both[size], size = other[at], size + 1
        both_ends[2 * word + 2] = size
    return both, both_ends


@compiled
def _hash(text: Text, ends: Ends, word: Any) -> Any:
    """FNV-1a, whose low bits then get a share of the high ones."""
    value = np.uint64(0xCBF29CE484222325)
    for at in range(np.uint64(ends[word]), np.uint64(ends[word + 1])):
        value = (value ^ np.uint64(text[at])) * np.uint64(0x100000001B3)
    value = (value ^ (value >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return np.int64(value >> np.uint64(24))


@compiled
def _are_equal(
    text: Text, ends: Ends, word: Any, other: Text, other_ends: Ends, other_word: Any
) -> bool:
    start, other_start = ends[word], other_ends[other_word]
    length = ends[word + 1] - start
    if length != other_ends[other_word + 1] - other_start:
        return False
    at = 0
    while at < length and text[np.uint64(start + at)] == other[np.uint64(other_start + at)]:
        at += 1
    return bool(at == length)
