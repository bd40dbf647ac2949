"""A block's path: the tags around it, as one number.

It is the sum of a number for each tag. Its low bits count tags of a few kinds, and the rest is a
hash.
"""

from enum import IntEnum
from typing import NamedTuple
from zlib import crc32

import numpy as np

from hubwalk.parsing.layout import Ints
from hubwalk.parsing.tags import CODE_TAGS, TAGS

HEADING_TAGS = [f"h{level}" for level in range(1, 7)]
_FLOWING = [*HEADING_TAGS, *CODE_TAGS, *"blockquote dd dir dl dt li ol p ul".split()]
_HASH_SHIFT = 34
PATH_DTYPE = "<u4"  # of a line of text, as snapshots store it: the hash, and its kind below


class LineKind(IntEnum):
    PROSE = 0
    HEADING = 1
    DATA = 2  # code, or a row of a table


class Counted(NamedTuple):
    tags: list[str]
    shift: int
    bits: int

    def around(self, paths: Ints) -> Ints:
        """How many of these tags are around each block."""
        counts: Ints = (paths >> self.shift) & (2**self.bits - 1)
        return counts


# What divides a page, as paragraphs and lists do not.
CONTAINERS = Counted([tag for tag in TAGS if tag not in _FLOWING], 0, 16)
CODE = Counted(CODE_TAGS, 16, 6)
HEADINGS = Counted(HEADING_TAGS, 22, 6)
CONTROLS = Counted(["button", "label"], 28, 6)

TAG_NUMBERS = np.array(
    [
        (crc32(tag.encode()) >> 3 << _HASH_SHIFT)
        + sum(1 << it.shift for it in (CONTAINERS, CODE, HEADINGS, CONTROLS) if tag in it.tags)
        for tag in TAGS
    ]
)


def stored_paths(paths: Ints, is_row: np.ndarray) -> np.ndarray:
    is_data = (CODE.around(paths) > 0) | is_row
    kinds = np.where(is_data, int(LineKind.DATA), HEADINGS.around(paths) > 0)
    return np.array(paths >> _HASH_SHIFT << 2 | kinds, PATH_DTYPE)


def kind_of(stored_path: int) -> int:
    return stored_path & 3


def tag_table(tags: str) -> np.ndarray:
    """Whether each of TAGS is one of these."""
    return np.isin(TAGS, tags.split())
