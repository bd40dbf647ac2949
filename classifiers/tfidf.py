"""Bags of words as unit TF-IDF vectors."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from hubwalk.classifiers.features import NO_WORD, Bag
from hubwalk.core.words import find_words

_UNSEEN_PAGES = 20


@cache
def meaningful() -> NDArray[np.bool_]:
    """For each bucket, whether it can tell anything: it is no stop word and no padding."""
    mask = np.ones(NO_WORD + 1, dtype=np.bool_)
    mask[find_words(" ".join([*ENGLISH_STOP_WORDS, "www com org html htm php"])).buckets] = False
    mask[NO_WORD] = False
    return mask


class TfIdf:
    """Weights learned from some pages, whose vectors are the rows of `matrix`.

    Its columns are only the buckets that occur, which keeps the models small.
    """

    def __init__(self, bags: Sequence[Bag]) -> None:
        buckets = np.concatenate([bag.buckets for bag in bags])
        page_counts = np.bincount(buckets, minlength=NO_WORD + 1)
        # A focused crawl makes its topic's words look common. So count as many pages again
        # that hold none of the words: a word on every page then still has some weight.
        idf = np.log((2 * len(bags) + _UNSEEN_PAGES) / (page_counts + 0.5)) * meaningful()
        self.idf = idf.astype(np.float32)
        self._buckets = np.flatnonzero(page_counts)
        columns = np.cumsum(page_counts > 0, dtype=np.int32) - 1

        sizes = [len(bag.buckets) for bag in bags]
        values = np.concatenate([bag.weights for bag in bags]) * idf[buckets]
        rows = np.repeat(np.arange(len(bags)), sizes)
        norms = np.sqrt(np.bincount(rows, values**2, len(bags)))
        values /= np.maximum(norms, 1e-9)[rows]
        self.matrix = csr_array(
            (values, columns[buckets], np.cumsum([0, *sizes], dtype=np.int32)),
            shape=(len(bags), max(1, len(self._buckets))),
        )
        self.matrix.eliminate_zeros()
        self._columns = np.where(page_counts > 0, columns, -1)

    def vector(self, bag: Bag) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
        """Another page's columns and values. Words without a column count only in its length."""
        values = bag.weights * self.idf[bag.buckets]
        values /= max(float(np.sqrt(values @ values)), 1e-9)
        columns = self._columns[bag.buckets]
        known = columns >= 0
        return columns[known], values[known]

    def by_bucket(self, by_column: NDArray[np.float64]) -> NDArray[np.float32]:
        spread = np.zeros(NO_WORD + 1, dtype=np.float32)
        spread[self._buckets] = by_column[: len(self._buckets)]
        return spread
