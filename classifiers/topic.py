"""The topic model: relevance from a few examples and the unlabelled pages around them."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from hubwalk.classifiers.features import Bag
from hubwalk.classifiers.models import Floats, Knn, MeanSimilarity, Model, Svm
from hubwalk.classifiers.tfidf import TfIdf

# A page's likeness is its score over that of a typical positive page.
_POSITIVE_ABOVE = 1.0
_NEGATIVE_BELOW = 0.8
_HALF_RELEVANT_AT = 0.55
_STEEPNESS = 8
_GUESSED_POSITIVE_WEIGHT = 0.1
_ROUNDS = 2
# Bounds on the examples' mean cosine. Examples with nothing in common would make every page
# look like them, and near copies of one another would make none.
_TYPICAL_COSINE = (0.03, 0.3)


class Topic:
    """Self-training, anchored: each fit starts again from the examples, so it cannot drift."""

    def __init__(
        self,
        examples: Sequence[Bag],
        counter_examples: Sequence[Bag],
        pages: Sequence[Bag],
        model: Literal["svm", "knn"],
    ) -> None:
        self._tfidf = TfIdf([*examples, *counter_examples, *pages])
        sizes = [len(examples), len(counter_examples), len(pages)]
        given = np.repeat(np.array([1, -1, 0], dtype=np.int8), sizes)
        self._model: Model = MeanSimilarity(self._tfidf.matrix, given)
        self._typical = _typical_cosine(self._model.scores, given)
        for _ in range(_ROUNDS):
            self._self_train(given, model)

        relevance = np.where(given == 0, self._calibrate(self._model.scores), given > 0)
        self.relevance: Floats = relevance[given == 0]  # of `pages`, each as if left out
        self.word_weights = self._word_weights(relevance, given)

    def relevance_of(self, bag: Bag) -> float:
        return float(self._calibrate(self._model.score(*self._tfidf.vector(bag))))

    def _calibrate(self, scores: Floats | float) -> Floats:
        relevance: Floats = expit(_STEEPNESS * (scores / self._typical - _HALF_RELEVANT_AT))
        return relevance

    def _self_train(self, given: NDArray[np.int8], kind: Literal["svm", "knn"]) -> None:
        likeness = self._model.scores / self._typical
        guessed = (likeness > _POSITIVE_ABOVE).astype(np.int8) - (likeness < _NEGATIVE_BELOW)
        labels = np.where(given == 0, guessed, given)
        positive = labels > 0
        if positive.sum() < 2 or not (labels < 0).any():
            return
        weights = np.where(positive & (given == 0), _GUESSED_POSITIVE_WEIGHT, 1.0)
        pages = self._tfidf.matrix
        model = Svm(pages, labels, weights) if kind == "svm" else Knn(pages, labels, given < 0)
        typical = float(np.average(model.scores[positive], weights=weights[positive]))
        if typical > 1e-6:
            self._model, self._typical = model, typical

    def _word_weights(self, relevance: Floats, given: NDArray[np.int8]) -> NDArray[np.float32]:
        """For each bucket, how far it points to the topic: Rocchio's difference of two means."""
        toward = np.where(given > 0, 1, 0.3 * relevance)
        away = 1 - relevance
        direction = self._tfidf.matrix.T @ (toward / toward.sum() - away / (away.sum() + 5))
        direction /= max(float(np.sqrt(np.square(direction).sum())), 1e-9)
        idf = self._tfidf.idf
        weights: NDArray[np.float32] = self._tfidf.by_bucket(direction) * (idf / idf.max())
        return weights


def _typical_cosine(scores: Floats, given: NDArray[np.int8]) -> float:
    alike = scores[given > 0]
    if len(alike) == 1:  # it has no fellow to be like, so take the pages most like it
        alike = np.sort(np.append(scores[given == 0], 0))[-max(5, len(scores) // 4) :]
    return float(np.clip(alike.mean(), *_TYPICAL_COSINE))
