"""The link model: how promising a URL is, from the links seen to it."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hubwalk.classifiers.features import CONTEXT_WORDS, NAME_WORDS
from hubwalk.classifiers.models import Floats
from hubwalk.classifiers.tfidf import meaningful

MAX_LINKS = 100_000  # about 12 MB; older links are forgotten, and their targets keep their priority
_WORDS_WEIGHT = 80
_PARENT_WEIGHT = 2
_PARENTS_BONUS = 0.5
# Multiplying a link's row of words by this sums its name words and its context words apart.
_PARTS = np.repeat(np.eye(2, dtype=np.float32), [NAME_WORDS, CONTEXT_WORDS], axis=0)


@dataclass(slots=True)
class _PageLinks:
    page: int
    relevance: float
    targets: NDArray[np.int64]
    words: NDArray[np.int32]
    scales: NDArray[np.float32]  # for name and context, 1 / the root of its number of words

    def word_scores(self, word_weights: NDArray[np.float32]) -> NDArray[np.float32]:
        sums = word_weights.take(self.words) @ _PARTS
        scores: NDArray[np.float32] = np.einsum("ij,ij->i", sums, self.scales)
        return scores


class LinkModel:
    """A URL's priority: the mean, over links to it, of how well their words and their pages
    fit the topic, plus a bonus for having many relevant pages link to it.
    """

    def __init__(self) -> None:
        self._pages: deque[_PageLinks] = deque()
        self._links = 0

    def add(
        self,
        page: int,
        relevance: float,
        targets: NDArray[np.int64],
        words: NDArray[np.int32],
        word_weights: NDArray[np.float32],
    ) -> Floats:
        """Remember a page's links. Returns their targets' priorities on this evidence alone."""
        scales = _WORDS_WEIGHT / np.sqrt(1 + meaningful().take(words) @ _PARTS)
        links = _PageLinks(page, relevance, targets, words, scales.astype(np.float32, copy=False))
        self._pages.append(links)
        self._links += len(targets) + 1
        while self._links > MAX_LINKS and len(self._pages) > 1:
            self._links -= len(self._pages.popleft().targets) + 1
        return _priorities(links.word_scores(word_weights).astype(np.float64), relevance, 1)

    def rescore(
        self, relevance: Mapping[int, float], word_weights: NDArray[np.float32]
    ) -> tuple[NDArray[np.int64], Floats]:
        """Every remembered target and its priority, under new word weights and relevances."""
        if not self._pages:
            return np.empty(0, dtype=np.int64), np.empty(0)
        for links in self._pages:
            links.relevance = relevance.get(links.page, links.relevance)
        targets, places, counts = np.unique(
            np.concatenate([links.targets for links in self._pages]),
            return_inverse=True,
            return_counts=True,
        )
        scores = np.concatenate([links.word_scores(word_weights) for links in self._pages])
        parents = np.repeat(
            [links.relevance for links in self._pages],
            [len(links.targets) for links in self._pages],
        )
        return targets, _priorities(
            np.bincount(places, scores).astype(np.float64), np.bincount(places, parents), counts
        )


def _priorities(
    word_scores: Floats,
    parent_relevance: NDArray[np.generic] | float,
    links: NDArray[np.intp] | int,
) -> Floats:
    """From sums over each target's links."""
    parents = np.asarray(parent_relevance, dtype=np.float64)
    mean = (word_scores + _PARENT_WEIGHT * parents) / links
    priorities: Floats = mean + _PARENTS_BONUS * np.log1p(parents)
    return priorities
