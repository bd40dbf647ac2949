"""A trained multi-class model, its file, and its use as a crawl's topic."""

import io
import json
import zipfile
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from hubwalk.classifiers.embeddings import load_embeddings
from hubwalk.classifiers.features import MEANING_SHARE, Featuriser, TextVector, unit
from hubwalk.classifiers.lexicon import STEMS
from hubwalk.classifiers.predictors import RECIPES, Arrays, Kind
from hubwalk.classifiers.space import Direction, Floats, Texts
from hubwalk.core.errors import InputError, UsageError

FORMAT = 1
LARGEST_FILE = 900_000_000  # unpacked; a snapshot keeps the file in one SQLite value
_TEXTS_AT_ONCE = 200


class About(NamedTuple):
    kind: Kind
    classes: list[str]
    sharpness: float  # scores times this are log-odds; it is fitted on held-out texts
    embeddings: str
    digest: str  # of that table
    format: int = FORMAT


def feature_matrix(texts: Texts, stems: NDArray[np.integer]) -> csr_array:
    """These stems, then the meaning."""
    return csr_array(hstack([texts.stems[:, stems], csr_array(texts.meanings)], format="csr"))


def chances_of(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    chances: Floats = odds / odds.sum(axis=1, keepdims=True)
    return chances


class Classifier:
    """Beside its kind's arrays it has `stems`, and each class's mean `centres` and `titles`."""

    def __init__(self, about: About, arrays: Arrays) -> None:
        self.about, self.arrays = about, arrays
        self.featurise = Featuriser(about.embeddings)
        self._stems = arrays["stems"]
        self._predict = RECIPES[about.kind].predictor(arrays, arrays["centres"].shape[1])

    def chances(self, texts: Sequence[TextVector]) -> Floats:
        """A row for each text, and a column for each class."""
        scores = [np.empty((0, len(self.about.classes)))]
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            some = Texts(texts[start : start + _TEXTS_AT_ONCE])
            scores.append(self._predict(feature_matrix(some, self._stems)))
        return chances_of(self.about.sharpness * np.vstack(scores))

    def to_bytes(self) -> bytes:
        """A NumPy .npz file, with JSON in `about`."""
        about = np.frombuffer(json.dumps(self.about._asdict()).encode(), np.uint8)
        arrays: dict[str, Any] = {"about": about, **self.arrays}
        if sum(array.nbytes for array in arrays.values()) > LARGEST_FILE:
            raise UsageError("The model is past 900 MB. Train an svm, or on fewer texts.")
        np.savez_compressed(file := io.BytesIO(), **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> Self:
        try:
            if sum(it.file_size for it in zipfile.ZipFile(io.BytesIO(data)).filelist) > 1e9:
                raise ValueError("it is too large")
            arrays = dict(np.load(io.BytesIO(data), allow_pickle=False))
            facts = json.loads(arrays.pop("about").tobytes())
            if facts["format"] > FORMAT:
                raise InputError(f"{name} is from a later hubwalk. Upgrade hubwalk.")
            about = About(**facts)
            if load_embeddings(about.embeddings).digest != about.digest:
                raise InputError(f"{name} was trained with other word vectors. Train it again.")
            classifier = cls(about, arrays)
            classifier.chances([classifier.featurise.vector("", "")])
        except (
            *(zipfile.BadZipFile, zlib.error, EOFError, MemoryError),
            *(LookupError, ValueError, TypeError, AttributeError),
        ) as error:
            raise InputError(
                f"{name} is no model, or a damaged one ({error}). Give a file from `hubwalk train`."
            ) from None
        return classifier

    def places_of(self, names: Sequence[str]) -> list[int]:
        known = [name.casefold() for name in self.about.classes]
        wrong = [name for name in names if name.casefold() not in known]
        if wrong or not 0 < len({name.casefold() for name in names}) < len(known):
            cause = f"The model has no class {wrong[0]!r}" if wrong else "The model needs a topic"
            choices = ", ".join(self.about.classes)
            raise UsageError(f"{cause}. Give --class with some, but not all, of: {choices}.")
        return [known.index(name.casefold()) for name in names]


class ClassTopic:
    """Some of a classifier's classes as a topic. It meets `Judge`, and learns nothing."""

    def __init__(
        self, classifier: Classifier, names: Sequence[str], pages: Sequence[TextVector]
    ) -> None:
        self._classifier = classifier
        classes, arrays = np.arange(len(classifier.about.classes)), classifier.arrays
        self._is_chosen = chosen = np.isin(classes, classifier.places_of(names))
        self.relevance: Floats = classifier.chances(pages) @ chosen
        contrast = np.where(chosen, 1 / chosen.sum(), -1 / (~chosen).sum()).astype(np.float32)
        centre, stems = contrast @ arrays["centres"], arrays["stems"]
        self.direction = Direction(np.zeros(STEMS, np.float32), centre[len(stems) :])
        self.direction.stems[stems] = centre[: len(stems)]
        self.title_direction = unit(contrast @ arrays["titles"])
        self.coverage = float(arrays["coverages"][chosen].mean()) / MEANING_SHARE

    def relevance_of(self, text: TextVector) -> float:
        return float(self._classifier.chances([text])[0] @ self._is_chosen)
