"""Four kinds of multi-class model behind one interface.

scikit-learn fits them. What it learned is then kept as plain arrays, which any later version can
read without unpickling, and which score one page without its millisecond of checks.
"""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hubwalk.classifiers.space import Floats

Kind = Literal["svm", "knn", "bayes", "forest"]
Arrays = Mapping[str, NDArray[Any]]
Classes = NDArray[np.intp]
Predict = Callable[[csr_array], Floats]  # a score for each class, on the scale of log-odds

_NEIGHBOURS, _TREES = 10, 200
_FLOOR = 0.01  # under a share of votes, so that its logarithm is finite


class Recipe(NamedTuple):
    # Takes the features, their classes, and how many of the columns are stems: the first.
    fit: Callable[[csr_array, Classes, int], Arrays]
    # Takes the arrays and the number of columns. Raises ValueError if they do not fit together.
    predictor: Callable[[Arrays, int], Predict]


def _fit_svm(features: csr_array, classes: Classes, stems: int) -> Arrays:
    from sklearn.svm import LinearSVC

    svm = LinearSVC(class_weight="balanced", random_state=0).fit(features, classes)
    weights, bias = svm.coef_, svm.intercept_
    if len(weights) == 1:  # of two classes, it scores the second
        weights, bias = np.vstack([-weights, weights]), np.append(-bias, bias)
    return {"weights": weights.T.astype(np.float32), "bias": bias}


def _fit_bayes(features: csr_array, classes: Classes, stems: int) -> Arrays:
    """On the stems alone, as a meaning has negative numbers. This form suits uneven classes."""
    from sklearn.naive_bayes import ComplementNB

    bayes = ComplementNB(alpha=0.05).fit(features[:, :stems], classes)
    weights = np.zeros((features.shape[1], len(bayes.classes_)), np.float32)
    weights[:stems] = bayes.feature_log_prob_.T
    return {"weights": weights, "bias": np.zeros(len(bayes.classes_))}


def _linear(arrays: Arrays, columns: int) -> Predict:
    weights, bias = np.ascontiguousarray(arrays["weights"]), arrays["bias"]
    return lambda features: features @ weights + bias


def _fit_knn(features: csr_array, classes: Classes, stems: int) -> Arrays:
    by_stem = features[:, :stems].T.tocsr()
    arrays = {"values": by_stem.data, "texts": by_stem.indices, "starts": by_stem.indptr}
    return arrays | {"meanings": features[:, stems:].toarray(), "classes": classes}


def _knn(arrays: Arrays, columns: int) -> Predict:
    classes, meanings = arrays["classes"], arrays["meanings"]
    stems = columns - meanings.shape[1]
    by_stem = csr_array(
        (arrays["values"], arrays["texts"], arrays["starts"]), shape=(stems, len(classes))
    )
    by_stem.check_format()
    count = min(_NEIGHBOURS, max(1, len(classes) // 4))
    ballots = np.unique(classes)[None, :] == classes[:, None]

    def predict(features: csr_array) -> Floats:
        cosines = (features[:, :stems] @ by_stem).toarray()
        cosines += features[:, stems:].toarray() @ meanings.T
        nearest = np.argpartition(-cosines, count - 1, axis=1)[:, :count]
        weights = np.take_along_axis(cosines, nearest, axis=1).clip(1e-6) ** 2
        votes = (weights[:, :, None] * ballots[nearest]).sum(axis=1)
        scores: Floats = np.log(votes / votes.sum(axis=1, keepdims=True) + _FLOOR)
        return scores

    return predict


def _fit_forest(features: csr_array, classes: Classes, stems: int) -> Arrays:
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(_TREES, class_weight="balanced", n_jobs=-1, random_state=0)
    return forest_arrays([it.tree_ for it in forest.fit(features, classes).estimators_])


def forest_arrays(trees: list[Any]) -> Arrays:
    """All nodes in one numbering. A leaf is its own child."""
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children = []
    for tree, root in zip(trees, roots, strict=True):
        pairs = np.column_stack([tree.children_left, tree.children_right])
        children.append(root + np.where(pairs < 0, np.arange(tree.node_count)[:, None], pairs))
    return {
        "roots": roots,
        "children": np.concatenate(children).astype(np.int32),
        "columns": np.concatenate([tree.feature.clip(0) for tree in trees]).astype(np.int32),
        "thresholds": np.concatenate([tree.threshold for tree in trees]),
        "shares": np.concatenate([tree.value[:, 0] for tree in trees]).astype(np.float16),
    }


def _forest(arrays: Arrays, columns: int) -> Predict:
    roots, children, shares = arrays["roots"], arrays["children"], arrays["shares"]
    tested, thresholds = arrays["columns"], arrays["thresholds"]
    if (children < np.arange(len(children))[:, None]).any():
        raise ValueError("a tree has a loop")

    def predict(features: csr_array) -> Floats:
        values, nodes = features.toarray(), np.tile(roots, (features.shape[0], 1))
        while True:
            goes_right = np.take_along_axis(values, tested[nodes], axis=1) > thresholds[nodes]
            nodes, before = children[nodes, goes_right.astype(np.intp)], nodes
            if (nodes == before).all():
                scores: Floats = np.log(shares[nodes].mean(axis=1, dtype=np.float64) + _FLOOR)
                return scores

    return predict


RECIPES: dict[Kind, Recipe] = {
    "svm": Recipe(_fit_svm, _linear),
    "knn": Recipe(_fit_knn, _knn),
    "bayes": Recipe(_fit_bayes, _linear),
    "forest": Recipe(_fit_forest, _forest),
}
