"""Fitting a classifier to labelled texts, and how well it does on texts that it has not seen."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.sparse import csr_array
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import StratifiedKFold

from hubwalk.classifiers.classifier import About, Classifier, chances_of, feature_matrix
from hubwalk.classifiers.embeddings import load_embeddings
from hubwalk.classifiers.explain import word_for
from hubwalk.classifiers.features import Featuriser
from hubwalk.classifiers.lexicon import STEMS
from hubwalk.classifiers.predictors import RECIPES, Classes, Kind
from hubwalk.classifiers.space import Floats, Texts
from hubwalk.core.errors import InputError
from hubwalk.core.records import Document

MOST_CLASSES = 500
_MOST_STEMS = 30_000
_TELLING_WORDS = 10


class ClassScore(NamedTuple):
    label: str
    texts: int
    precision: float
    recall: float
    f1: float
    words: list[str]  # the most telling first


class Score(NamedTuple):
    model: Kind
    accuracy: float
    f1: float  # the mean over the classes


@dataclass(frozen=True)
class Trained:
    """All scores are cross-validated."""

    classifier: Classifier  # fitted on all the texts
    folds: int
    scores: list[Score]  # of each kind that was tried; the first is the best, and was kept
    classes: list[ClassScore]


def train(
    documents: Sequence[Document], kinds: Sequence[Kind], folds: int, embeddings: str
) -> Trained:
    names, classes = np.unique([str(it.label) for it in documents], return_inverse=True)
    sizes = np.bincount(classes)
    _check(names.tolist(), sizes.tolist())
    featurise = Featuriser(embeddings)
    texts = Texts([featurise.vector(it.title, it.text) for it in documents])
    counts = np.bincount(texts.stems.indices, minlength=STEMS)
    if not counts.any():
        raise InputError("The texts hold only the commonest words. Give longer ones.")
    stems = np.sort(np.argsort(-counts, kind="stable")[: min(_MOST_STEMS, (counts > 0).sum())])
    features = feature_matrix(texts, stems)

    folds = min(folds, int(sizes.min()))
    held_out = {kind: _held_out(kind, features, classes, len(stems), folds) for kind in kinds}
    guesses = {kind: scores.argmax(axis=1) for kind, scores in held_out.items()}
    measures = {
        kind: precision_recall_fscore_support(classes, guessed, zero_division=0)[:3]
        for kind, guessed in guesses.items()
    }
    scores = [
        Score(kind, float((guesses[kind] == classes).mean()), float(measures[kind][2].mean()))
        for kind in kinds
    ]
    scores.sort(key=lambda score: -score.f1)
    kind = scores[0].model

    means = csr_array((1 / sizes[classes], (classes, np.arange(len(classes)))), dtype=np.float32)
    centres = (means @ features).toarray()
    arrays = {"stems": stems, "centres": centres, "titles": means @ texts.titles}
    arrays["coverages"] = means @ np.square(texts.meanings).sum(axis=1)
    arrays |= RECIPES[kind].fit(features, classes, len(stems))
    sharpness, digest = _sharpness(held_out[kind], classes), load_embeddings(embeddings).digest
    by_class = []
    for place, name in enumerate(names.tolist()):
        members = (classes == place).nonzero()[0]
        rival = np.delete(centres[:, : len(stems)], place, axis=0).max(axis=0)
        lead = centres[place, : len(stems)] - rival
        telling = stems[[at for at in np.argsort(-lead)[:_TELLING_WORDS] if lead[at] > 0]]
        holders = members[texts.stems[members][:, telling].toarray().argmax(axis=0)]
        words = [
            word_for(stem, documents[holder], embeddings)
            for stem, holder in zip(telling.tolist(), holders.tolist(), strict=True)
        ]
        precision, recall, f1 = (float(measure[place]) for measure in measures[kind])
        by_class.append(ClassScore(name, len(members), precision, recall, f1, words))
    about = About(kind, names.tolist(), sharpness, embeddings, digest)
    return Trained(Classifier(about, arrays), folds, scores, by_class)


def _check(names: list[str], sizes: list[int]) -> None:
    if not 2 <= len(names) <= MOST_CLASSES:
        raise InputError(
            f"Training takes 2 to {MOST_CLASSES} classes, and these texts have {len(names):,}. "
            "For one topic alone, give its pages to `hubwalk crawl` as examples."
        )
    if lone := [
        name for name, size in Counter(dict(zip(names, sizes, strict=True))).items() if size < 2
    ]:
        raise InputError(
            f"A class needs two different texts, and {lone[0]!r} has one. "
            "Add some, or check its spelling."
        )


def _held_out(kind: Kind, features: csr_array, classes: Classes, stems: int, folds: int) -> Floats:
    """Each text's scores under a model that was fitted without it."""
    recipe, scores = RECIPES[kind], np.empty((len(classes), classes.max() + 1))
    for known, held in StratifiedKFold(folds, shuffle=True, random_state=0).split(classes, classes):
        arrays = recipe.fit(features[known], classes[known], stems)
        predict = recipe.predictor(arrays, features.shape[1])
        for some in np.array_split(held, -(-len(held) // 200)):
            scores[some] = predict(features[some])
    return scores


def _sharpness(scores: Floats, classes: Classes) -> float:
    """Temperature scaling. The targets are smoothed, or a faultless fit would claim certainty."""
    doubt = 1 / (len(classes) + 2)
    targets = np.eye(scores.shape[1])[classes] * (1 - doubt) + doubt / scores.shape[1]

    def loss(logarithm: float) -> float:
        return float(-(targets * np.log(chances_of(np.exp(logarithm) * scores) + 1e-300)).sum())

    return float(np.exp(minimize_scalar(loss, bounds=(-3, 6), method="bounded").x))
