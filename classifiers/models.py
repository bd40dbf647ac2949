"""Models that score how like the positive pages a page is.

Each takes the cosines among its training pages, and what each page weighs as a positive and as a
negative. It leaves `scores` for those pages *as if each had been left out*: self-training would
otherwise only confirm the labels that it had made up.
"""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from hubwalk.classifiers.features import TextVector
from hubwalk.classifiers.space import Floats, Index, Texts

Scorer = Callable[[TextVector], float]


class Model(Protocol):
    scores: Floats
    coefficients: Floats  # of the training pages, in the linear model nearest to this one

    def scorer(self, texts: Texts) -> Scorer:
        """For other pages, given the training pages."""


class _Linear:
    scores: Floats
    coefficients: Floats

    def scorer(self, texts: Texts) -> Scorer:
        return texts.direction(self.coefficients).score


class MeanSimilarity(_Linear):
    """The mean cosine to the positives. Needs no negatives, so every fit starts from it."""

    def __init__(self, cosines: Floats, positive: Floats) -> None:
        total = positive.sum()
        self.coefficients = positive / total
        sums = cosines @ positive - positive * cosines.diagonal()
        self.scores = sums / np.maximum(total - positive, 1e-9)


class Ridge(_Linear):
    """Kernel ridge regression without an intercept. Its left-out scores are exact."""

    def __init__(self, cosines: Floats, targets: Floats, weights: Floats) -> None:
        inverse = np.linalg.inv(cosines + np.diag(1 / weights))
        self.coefficients = inverse @ targets
        self.scores = targets - self.coefficients / inverse.diagonal()


class Svm(Ridge):
    """A least-squares SVM with targets 1 and 0, so that an unrelated page scores about 0."""

    def __init__(self, cosines: Floats, positive: Floats, negative: Floats) -> None:
        weights = positive + negative + 1e-9
        super().__init__(cosines, positive / weights, weights)


class Knn:
    """The mean cosine to the nearest positives, less a part of that to the nearest negatives.

    A neighbour counts by its weight, so it takes many guessed positives to equal one example.
    """

    _POSITIVES, _NEGATIVES = 3.0, 5.0  # of weight
    _REPULSION = 0.5

    def __init__(self, cosines: Floats, positive: Floats, negative: Floats) -> None:
        self._positive, self._negative = positive, negative
        self.coefficients = positive / positive.sum() - negative / (negative.sum() + 3)
        # What even unrelated pages share. Without negatives, none is known to be unrelated.
        doubt = negative.sum() / (negative.sum() + self._NEGATIVES)
        self._floor = doubt * float(np.quantile(cosines, 0.1))
        self.scores = self._vote(cosines, 1 - np.eye(len(cosines)))

    def _vote(self, cosines: Floats, may_vote: Floats) -> Floats:
        order = np.argsort(-cosines, axis=1)
        ranked = np.take_along_axis(cosines, order, axis=1) - self._floor
        may_vote = np.take_along_axis(may_vote, order, axis=1)

        def nearest(weights: Floats, count: float) -> tuple[Floats, Floats]:
            reached = np.minimum((weights[order] * may_vote).cumsum(axis=1), count)
            return (np.diff(reached, axis=1, prepend=0) * ranked).sum(axis=1), reached[:, -1]

        toward, weight = nearest(self._positive, self._POSITIVES)
        away, _ = nearest(self._negative, self._NEGATIVES)
        return toward / np.maximum(weight, 1e-9) - self._REPULSION * away / self._NEGATIVES

    def scorer(self, texts: Texts) -> Scorer:
        index, everyone = Index(texts.stems, texts.meanings), np.ones((1, len(self.scores)))
        return lambda text: float(self._vote(index.cosines(text)[None].astype(float), everyone)[0])
