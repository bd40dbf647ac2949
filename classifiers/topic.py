"""The topic model: relevance from a few examples and the unlabelled pages around them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from hubwalk.classifiers.calibration import expit, logistic_fit
from hubwalk.classifiers.embeddings import Floats32
from hubwalk.classifiers.features import MEANING_SHARE, TextVector, unit
from hubwalk.classifiers.models import Knn, MeanSimilarity, Model, Svm
from hubwalk.classifiers.sample import FIRST
from hubwalk.classifiers.space import Direction, Floats, Texts
from hubwalk.config.settings import Model as Kind

MOST_GIVEN = 500  # examples, and labels; the fit is cubic in its pages

# A page's likeness is its score over that of a typical positive page. In each round of
# self-training, a page is as much positive as negative at this likeness:
_GUESS_FROM = (1.0, 0.9)
_GUESS_STEEPNESS = 7.0
_GUESSED_POSITIVE, _GUESSED_NEGATIVE = 0.09, 0.46  # weights, where an example has _GIVEN
_GIVEN, _GIVEN_NEGATIVE = 0.8, 1.6
_WORDS = 0.8
_GUESSES_IN_TYPICAL = 0.7
# Few examples say little about how alike the topic's pages are, so their mean cosine is drawn to
# the usual one.
_USUAL_COSINE = (0.07, 0.25)  # by stems alone, and with word vectors
_USUAL_COUNTS_AS = 2.7
# Where all pages share much of their wording, cosines are far above the usual. The examples' own
# then stands, if the nearest pages come close to it; if not, the examples are near copies.
_OWN_COSINE, _OVER_NEAREST = 0.9, 1.3
_LONE_EXAMPLE = 0.45  # it has no fellow, so this share of its nearest pages' cosine may stand in
# Guesses that only agree with each other must not pass for typical. So a typical score is at least
# this share of what the SVM would give a page at the usual cosine to each example.
_LEAST_TYPICAL = {"svm": 0.7, "knn": 0.3}
# The log-odds of being relevant are slope x (likeness - middle), until labels say otherwise.
_SLOPE, _MIDDLE = 5.0, 0.72


class Judge(Protocol):
    """What steering needs of a topic, however it was learned."""

    relevance: Floats  # of the unlabelled pages that it was given, each as if left out
    direction: Direction  # towards the topic
    title_direction: Floats32
    coverage: float  # how much of the topic's wording has word vectors, from 0 to 1

    def relevance_of(self, text: TextVector) -> float: ...


@dataclass
class Teaching:
    """What the user has said. Examples and labels are (text, whether it is on the topic)."""

    words: TextVector | None = None
    examples: list[tuple[TextVector, bool]] = field(default_factory=list)
    labels: dict[int, tuple[TextVector, bool]] = field(default_factory=dict)
    background: list[TextVector] = field(default_factory=list)  # another snapshot's pages
    is_trained: bool = False  # a fixed model stands in for all this

    @property
    def has_topic(self) -> bool:
        return self.is_trained or bool(self.words) or any(it for _, it in self.examples)


class Topic:
    """Self-training, anchored: each fit starts again from the teaching, so it cannot drift."""

    def __init__(self, teaching: Teaching, pages: Sequence[TextVector], kind: Kind) -> None:
        words = [(teaching.words, True)] if teaching.words else []
        labels = _spread(list(teaching.labels.values()))
        given = [*words, *_spread(teaching.examples), *labels]
        unlabelled = [*teaching.background[: max(0, FIRST - len(pages) // 2)], *pages]
        texts = Texts([*(text for text, _ in given), *unlabelled])
        self._cosines = texts.cosines()
        signs = np.array([1 if relevant else -1 for _, relevant in given] + [0] * len(unlabelled))
        self._positive: Floats = np.where(signs > 0, _GIVEN, 0.0)
        self._negative: Floats = np.where(signs < 0, _GIVEN_NEGATIVE, 0.0)
        self._is_typical = signs > 0  # a few words are no typical page
        self._is_typical[: len(words)], self._positive[: len(words)] = False, _WORDS
        self._is_open = signs == 0
        on_topic = self._is_typical if self._is_typical.any() else slice(None)
        meanings = np.square(texts.meanings[on_topic]).sum(axis=1)
        self.coverage = float(meanings.mean()) / MEANING_SHARE

        self._model: Model = MeanSimilarity(self._cosines, self._positive)
        self._usual = float(np.interp(self.coverage, (0, 0.75), _USUAL_COSINE))
        self._typical = self._typical_cosine()
        for guess_from in _GUESS_FROM if len(signs) > 1 else ():
            self._self_train(guess_from, kind)
        self._score = self._model.scorer(texts)

        likeness = self._model.scores / self._typical
        labelled = slice(len(given) - len(labels), len(given))
        self._slope, self._shift = _calibration(likeness[labelled], signs[labelled].clip(0.0))
        self.relevance = self._calibrated(likeness[len(likeness) - len(pages) :])
        self.direction = texts.direction(self._model.coefficients)
        self.title_direction = unit(self._model.coefficients.astype(np.float32) @ texts.titles)

    def relevance_of(self, text: TextVector) -> float:
        return float(self._calibrated(np.array(self._score(text) / self._typical)))

    def _calibrated(self, likeness: Floats) -> Floats:
        return expit(self._slope * (likeness - _MIDDLE) + self._shift)

    def _typical_cosine(self) -> float:
        scores = self._model.scores
        alike = scores[self._is_typical & (self._positive.sum() > self._positive)]
        nearest = float(np.sort(scores[self._is_open])[-3:].mean()) if self._is_open.any() else 0.0
        if not len(alike):
            return max(self._usual, _LONE_EXAMPLE * nearest)
        drawn = (alike.sum() + _USUAL_COUNTS_AS * self._usual) / (len(alike) + _USUAL_COUNTS_AS)
        return float(max(drawn, _OWN_COSINE * min(alike.mean(), _OVER_NEAREST * nearest)))

    def _self_train(self, guess_from: float, kind: Kind) -> None:
        guess = expit(_GUESS_STEEPNESS * (self._model.scores / self._typical - guess_from))
        positive = np.where(self._is_open, _GUESSED_POSITIVE * guess, self._positive)
        negative = np.where(self._is_open, _GUESSED_NEGATIVE * (1 - guess), self._negative)
        model = (Svm if kind == "svm" else Knn)(self._cosines, positive, negative)
        has_fellow = self._positive.sum() > self._positive
        weights = np.where(
            self._is_open, _GUESSES_IN_TYPICAL * guess, self._is_typical & has_fellow
        )
        if weights.sum() > 0.5:
            typical = float(weights @ model.scores / weights.sum())
            given = self._positive.sum() * self._usual
            least = _LEAST_TYPICAL[kind] * given / (1 + _GIVEN * (1 - self._usual) + given)
            self._model, self._typical = model, max(typical, least, 1e-3)


def _spread(given: list[tuple[TextVector, bool]]) -> list[tuple[TextVector, bool]]:
    """At most MOST_GIVEN, evenly, with room for the rarer kind."""
    kinds = sorted(([it for it in given if it[1] is kind] for kind in (True, False)), key=len)
    kept: list[tuple[TextVector, bool]] = []
    for texts, room in zip(kinds, (MOST_GIVEN // 2, MOST_GIVEN), strict=True):
        count = min(len(texts), room - len(kept))
        kept += [texts[at * len(texts) // count] for at in range(count)]
    return kept


def _calibration(likeness: Floats, relevant: Floats) -> tuple[float, float]:
    """Platt's scaling on the labels' left-out scores, drawn towards the usual curve."""
    features = np.column_stack([likeness - _MIDDLE, np.ones(len(likeness))])
    slope, shift = logistic_fit(features, relevant, np.array([_SLOPE, 0]), np.array([0.5, 1.0]))
    return max(float(slope), _SLOPE / 4), float(shift)
