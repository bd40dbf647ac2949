"""Models that score how like the positive pages a page is.

Each takes unit vectors and labels (1, -1, or 0 for none), and leaves `scores` for its own
training pages *as if each had been left out*: self-training would otherwise only confirm the
labels that it had made up.
"""

import warnings
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

Floats = NDArray[np.float64]
Labels = NDArray[np.int8]


class Model(Protocol):
    scores: Floats

    def score(self, columns: NDArray[np.int32], values: NDArray[np.float32]) -> float: ...


class _Linear:
    scores: Floats
    _coefficients: Floats

    def score(self, columns: NDArray[np.int32], values: NDArray[np.float32]) -> float:
        return float(self._coefficients[columns] @ values)


class MeanSimilarity(_Linear):
    """The mean cosine to the positives. Needs no negatives, so every fit starts from it."""

    def __init__(self, pages: csr_array, labels: Labels) -> None:
        positive = labels > 0
        count = int(positive.sum())
        total = pages.T @ positive.astype(np.float64)
        self._coefficients = total / count
        self.scores = (pages @ total - positive) / np.maximum(count - positive, 1)


class Svm(_Linear):
    """A linear SVM. The score leaves out the intercept, so an unrelated page scores about 0."""

    _COST = 0.5

    def __init__(self, pages: csr_array, labels: Labels, weights: Floats) -> None:
        known = labels != 0
        svm = LinearSVC(C=self._COST, dual=True, tol=0.05, intercept_scaling=3, random_state=0)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # a rough fit ranks as well
            svm.fit(pages[known], labels[known], sample_weight=weights[known])
        self._coefficients = svm.coef_[0]
        fitted = pages @ self._coefficients
        # Take out each page's own pull: its dual variable under the squared hinge loss. This is
        # exact for a page unlike all others, and errs against its label otherwise.
        slack = np.maximum(0, 1 - labels * (fitted + svm.intercept_[0]))
        self.scores = fitted - labels * 2 * self._COST * weights * slack


class Knn:
    """The mean cosine to the nearest positives, less that to nearer counter-examples."""

    _NEIGHBOURS = 5

    def __init__(self, pages: csr_array, labels: Labels, counter: NDArray[np.bool_]) -> None:
        from sklearn.neighbors import NearestNeighbors  # slow to import, and not the default

        voters = np.flatnonzero((labels > 0) | counter)
        self._votes = labels[voters]
        self._count = min(self._NEIGHBOURS, int((labels > 0).sum()) - 1)
        self._by_word = pages[voters].T.tocsr()
        search = NearestNeighbors(n_neighbors=self._count, metric="cosine").fit(pages[voters])
        distances, nearest = search.kneighbors(pages)
        distances[voters], nearest[voters] = search.kneighbors()  # these without themselves
        self.scores: Floats = ((1 - distances) * self._votes[nearest]).mean(axis=1)

    def score(self, columns: NDArray[np.int32], values: NDArray[np.float32]) -> float:
        # The same search as above: scikit-learn spends a millisecond on checking a single query.
        cosines = values @ self._by_word[columns]
        nearest = np.argpartition(-cosines, self._count - 1)[: self._count]
        return float((cosines * self._votes)[nearest].mean())
