"""What the models see of a page. Pure and light on imports: it runs in worker processes too."""

from itertools import accumulate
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

# A link's words lie at steps from four places: the start and the end of its name, and the start
# and the end of its anchor in the page. The columns of a row, as the place and the step:
_PLACES = np.repeat(range(4), [NAME_WORDS // 2] * 2 + [CONTEXT_WORDS // 2] * 2)
_NAME, _CONTEXT = np.arange(NAME_WORDS // 2), np.arange(CONTEXT_WORDS // 2)
_STEPS = np.concatenate([_NAME, -1 - _NAME, -1 - _CONTEXT, _CONTEXT])


class Bag(NamedTuple):
    """A page's distinct words, with log counts."""

    buckets: NDArray[np.int32]
    weights: NDArray[np.float32]


class PageFeatures(NamedTuple):
    bag: Bag
    link_words: NDArray[np.int32]  # a row for each link: its name words, then its context words


def featurise(page: ParsedPage) -> PageFeatures:
    # The title stands twice, to count double.
    own = f" {page.title} {page.title} {page.text[:_PAGE_CHARACTERS]}"
    names = [
        f" {anchor} {unquote(url[7:]) if '%' in url else url[7:]}"
        for url, anchor, _, _ in page.links
    ]
    # All are tokenised in one call, and then told apart by where their words start.
    parts = [page.full_text if names else "", own, *names]
    words = find_words("".join(parts))
    ends = words.starts.searchsorted(list(accumulate(map(len, parts))))
    own_words = np.sort(words.buckets[ends[0] : ends[1]])
    return PageFeatures(_bag(own_words), _link_words(page, words, ends))


def _bag(sorted_words: NDArray[np.int32]) -> Bag:
    is_edge = np.ones(len(sorted_words) + 1, dtype=np.bool_)
    np.not_equal(sorted_words[1:], sorted_words[:-1], out=is_edge[1:-1])
    edges = is_edge.nonzero()[0]
    return Bag(sorted_words[edges[:-1]], 1 + np.log(edges[1:] - edges[:-1], dtype=np.float32))


def _link_words(page: ParsedPage, words: Words, ends: NDArray[np.intp]) -> NDArray[np.int32]:
    if not page.links:
        return np.empty((0, len(_STEPS)), dtype=np.int32)
    _, _, anchor_starts, anchor_ends = zip(*page.links, strict=True)
    first, end = ends[1:-1], ends[2:]
    anchors = words.starts.searchsorted([anchor_starts, anchor_ends])
    places = np.array([first, end, *anchors])[_PLACES] + _STEPS[:, None]
    picked = words.buckets.take(places, mode="clip")
    head, tail = slice(len(_NAME)), slice(len(_NAME), NAME_WORDS)
    context = slice(NAME_WORDS, None)
    picked[head][places[head] >= end] = NO_WORD
    picked[tail][places[tail] < first + len(_NAME)] = NO_WORD
    picked[context][(places[context] < 0) | (places[context] >= ends[0])] = NO_WORD
    return np.ascontiguousarray(picked.T)
