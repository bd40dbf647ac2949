"""Several texts as the rows of one matrix, and directions among them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hubwalk.classifiers.embeddings import Floats32
from hubwalk.classifiers.features import TextVector
from hubwalk.classifiers.lexicon import STEMS

Floats = NDArray[np.float64]


class Direction(NamedTuple):
    """A linear model of text."""

    stems: Floats32  # a weight for each
    meaning: Floats32

    def score(self, text: TextVector) -> float:
        return float(self.stems.take(text.stems) @ text.values + self.meaning @ text.meaning)


class Texts:
    def __init__(self, texts: Sequence[TextVector]) -> None:
        row_starts = np.cumsum([0, *(len(text.stems) for text in texts)], dtype=np.int32)
        values = np.concatenate([text.values for text in texts])
        stems = np.concatenate([text.stems for text in texts])
        self.stems = csr_array((values, stems, row_starts), shape=(len(texts), STEMS))
        self.meanings = np.array([text.meaning for text in texts])
        self.titles = np.array([text.title for text in texts])

    def cosines(self) -> Floats:
        """Of each text with each."""
        cosines = (self.stems @ self.stems.T).toarray() + self.meanings @ self.meanings.T
        return np.asarray(cosines, np.float64)

    def direction(self, coefficients: Floats) -> Direction:
        """The weighted sum of the texts."""
        weights = coefficients.astype(np.float32)
        return Direction(weights @ self.stems, weights @ self.meanings)


class Index:
    """Texts by their stems, for their cosines with one more text."""

    def __init__(self, stems: csr_array, meanings: Floats32) -> None:
        self._by_stem = stems.T.tocsr()
        self._meanings = meanings

    def cosines(self, text: TextVector) -> Floats32:
        cosines: Floats32 = text.values @ self._by_stem[text.stems] + self._meanings @ text.meaning
        return cosines
