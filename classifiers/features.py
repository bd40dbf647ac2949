"""What the models see of a page. Pure and light on imports: it runs in worker processes too."""

from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from hubwalk.core.records import ParsedPage
from hubwalk.core.words import BUCKETS, Words, find_words

NO_WORD = BUCKETS  # pads a link's row of words
NAME_WORDS = 10  # the first five of "anchor URL" and the last five
CONTEXT_WORDS = 16  # half before the link, half after
_PAGE_CHARACTERS = 6_500  # about a thousand words; later ones add cost and drift


class Bag(NamedTuple):
    """A page's distinct words, with log counts."""

    buckets: NDArray[np.int32]
    weights: NDArray[np.float32]


class PageFeatures(NamedTuple):
    bag: Bag
    link_words: NDArray[np.int32]  # a row for each link: its name words, then its context words


def featurise(page: ParsedPage) -> PageFeatures:
    # The title stands twice, to count double.
    own_words = find_words(f"{page.title} {page.title} {page.text[:_PAGE_CHARACTERS]}")
    buckets, counts = np.unique(own_words.buckets, return_counts=True)
    bag = Bag(buckets.astype(np.int32), 1 + np.log(counts, dtype=np.float32))
    return PageFeatures(bag, _link_words(page))


def _link_words(page: ParsedPage) -> NDArray[np.int32]:
    if not page.links:
        return np.empty((0, NAME_WORDS + CONTEXT_WORDS), dtype=np.int32)
    names = [
        f" {anchor} {unquote(url[7:]) if '%' in url else url[7:]}"
        for url, anchor, _, _ in page.links
    ]
    words = find_words(page.full_text + "".join(names))
    name_offsets = np.cumsum([len(page.full_text), *map(len, names)])
    name_edges = words.starts.searchsorted(name_offsets)
    first, end = name_edges[:-1, None], name_edges[1:, None]
    _, _, starts, ends = zip(*page.links, strict=True)
    anchor_first, anchor_end = words.starts.searchsorted([starts, ends])[:, :, None]

    name, context = np.arange(NAME_WORDS // 2), np.arange(CONTEXT_WORDS // 2)
    around = np.hstack([anchor_first - 1 - context, anchor_end + context])
    return np.hstack(
        [
            _pick(words, first + name, first, end),
            _pick(words, end - 1 - name, first + len(name), end),
            _pick(words, around, 0, name_edges[0]),
        ]
    )


def _pick(
    words: Words,
    places: NDArray[np.intp],
    first: NDArray[np.intp] | int,
    end: NDArray[np.intp] | int,
) -> NDArray[np.int32]:
    """The words at those places that lie from `first` up to `end`."""
    picked = words.buckets.take(places, mode="clip").view(np.int32)
    picked[(places < first) | (places >= end)] = NO_WORD
    return picked
