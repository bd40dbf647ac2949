"""What the models see of a page. Pure and light on imports: it runs in worker processes too."""

from itertools import accumulate
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from hubwalk.core.records import ParsedPage
from hubwalk.core.words import BUCKETS, Words, find_words

NO_WORD = BUCKETS  # pads a link's row of words
NAME_WORDS = 8  # the first of its anchor, and the last of its URL
CONTEXT_WORDS = 16  # the last before it, and the first after it
_PAGE_CHARACTERS = 6_000  # about a thousand words; later ones add cost and drift
_NAME_CHARACTERS = 48

# Each link has four pieces of text, in this order. For each column of its row: the piece, whether
# to count from the piece's end, and how many words to step from there.
_COUNTS = [NAME_WORDS // 2] * 2 + [CONTEXT_WORDS // 2] * 2
_PIECES = np.repeat(range(4), _COUNTS)
_FROM_END = np.repeat([0, 1, 1, 0], _COUNTS)
_STEPS = np.concatenate([np.arange(count) for count in _COUNTS]) * (1 - 2 * _FROM_END) - _FROM_END


class Bag(NamedTuple):
    """A page's distinct words, with log counts."""

    buckets: NDArray[np.int32]
    weights: NDArray[np.float32]


class PageFeatures(NamedTuple):
    bag: Bag
    link_words: NDArray[np.int32]  # a row for each link: its name words, then its context words


def featurise(page: ParsedPage) -> PageFeatures:
    # The title stands twice, to count double.
    pieces = [f"{page.title} {page.title} {page.text[:_PAGE_CHARACTERS]}"]
    for link in page.links:
        tail = unquote(link.url[7:]) if "%" in link.url else link.url[7:]
        pieces += link.anchor[:_NAME_CHARACTERS], tail[-_NAME_CHARACTERS:]
        pieces += page.surroundings(link)
    # All are tokenised in one call, and then told apart by where their words start.
    words = find_words(" ".join(pieces))
    piece_ends = np.fromiter(accumulate(map(len, pieces)), np.intp) + np.arange(len(pieces))
    edges = words.starts.searchsorted(piece_ends)
    return PageFeatures(_bag(np.sort(words.buckets[: edges[0]])), _link_words(words, edges))


def _bag(sorted_words: NDArray[np.int32]) -> Bag:
    is_edge = np.ones(len(sorted_words) + 1, dtype=np.bool_)
    np.not_equal(sorted_words[1:], sorted_words[:-1], out=is_edge[1:-1])
    edges = is_edge.nonzero()[0]
    return Bag(sorted_words[edges[:-1]], 1 + np.log(edges[1:] - edges[:-1], dtype=np.float32))


def _link_words(words: Words, edges: NDArray[np.intp]) -> NDArray[np.int32]:
    first, end = edges[:-1].reshape(-1, 4)[:, _PIECES], edges[1:].reshape(-1, 4)[:, _PIECES]
    places = np.where(_FROM_END, end, first) + _STEPS
    picked = np.append(words.buckets, np.int32(NO_WORD))
    return picked[np.where((places >= first) & (places < end), places, -1)]
