"""Training a multi-class model on users' files, and applying it."""

import logging
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import normalize

from hubwalk.classifiers.classifier import Classifier
from hubwalk.classifiers.distil import prepare_embeddings
from hubwalk.classifiers.predictors import RECIPES, Kind
from hubwalk.config.settings import BUILT_IN, Settings
from hubwalk.config.values import is_url
from hubwalk.core.errors import InputError, UsageError
from hubwalk.core.paths import AnyPath, user_path
from hubwalk.core.records import Document, Outcome
from hubwalk.core.times import When, end_of
from hubwalk.core.urls import looks_like_url, typed_url
from hubwalk.store.documents import (
    class_folders,
    documents_in,
    is_table,
    read_documents,
    table_documents,
)
from hubwalk.store.exports import replacing
from hubwalk.store.material import Material
from hubwalk.store.reader import Reader
from hubwalk.store.schema import has_catalogue
from hubwalk.store.tables import read_file

if TYPE_CHECKING:
    from hubwalk.classifiers.training import Trained

_OTHER_NAMES = {"nb": "bayes", "naive-bayes": "bayes", "rf": "forest", "random-forest": "forest"}
_AT_ONCE = 200
log = logging.getLogger("hubwalk")


class Classified(NamedTuple):
    source: str  # a path, a URL, or a table's path and line
    label: str | None  # None for a text without a telling word
    chance: float | None
    title: str
    chances: dict[str, float]


def train(
    source: AnyPath | Iterable[tuple[str, str]],
    output: AnyPath | None = None,
    *,
    model: str = "svm",
    folds: int = 5,
    snapshot: AnyPath | None = None,
    embeddings: str = BUILT_IN,
) -> "Trained":
    """Fit a classifier to a folder for each class, a labelled CSV, or (text, label) pairs.

    `model` is svm, knn, bayes or forest, or "all" to try each and keep the best. A CSV that has
    URLs and no texts takes them from `snapshot`. The model is written to `output`, if given.
    """
    kinds = _kinds(model)
    if folds < 2:
        raise UsageError(f"Cross-validation takes at least 2 folds, not {folds}.")
    target = user_path(output) if output else None
    if target and target.exists() and not (target.is_file() and _is_model_file(target)):
        raise UsageError(f"{target} exists, and is no model. Name another file, such as model.npz.")
    if target and target.suffix.lower() in (".gz", ".xz", ".bz2"):
        raise UsageError(f"A model is compressed already. Name it {target.stem}.")
    if not isinstance(source, str | os.PathLike):
        documents = [Document("", "", text, str(label)) for text, label in source]
    elif (path := user_path(source)).is_dir():
        documents = list(class_folders(path))
    else:
        documents = _with_stored_texts(list(table_documents(path, labelled=True)), snapshot)
    prepare_embeddings(embeddings := _embeddings_name(embeddings))
    from hubwalk.classifiers import training  # scikit-learn takes most of a second

    trained = training.train(_tidied(documents), kinds, folds, embeddings)
    if target:
        with replacing(target) as file:
            file.buffer.write(trained.classifier.to_bytes())
    return trained


def make_embeddings(name: str) -> Path | None:
    """The folder of a sentence-transformers model's word table, which is made the first time."""
    return prepare_embeddings(_embeddings_name(name))


def _embeddings_name(typed: str) -> str:
    return Settings().updated({"embeddings": typed}).embeddings


def _is_model_file(path: Path) -> bool:
    with path.open("rb") as file:
        return b"about.npy" in file.read(64) or not path.stat().st_size


def _kinds(model: str) -> Sequence[Kind]:
    name = model.strip().lower().replace("_", "-").replace(" ", "-")
    kinds = [kind for kind in RECIPES if _OTHER_NAMES.get(name, name) in (kind, "all")]
    if not kinds:
        raise UsageError(f"{model!r} is not a model. Choose from {', '.join(RECIPES)}, or all.")
    return kinds


def _with_stored_texts(documents: list[Document], snapshot: AnyPath | None) -> list[Document]:
    urls = {it.name: typed_url(it.name) for it in documents if not it.text and _is_url(it.name)}
    if not urls or (snapshot is None and any(it.text or it.title for it in documents)):
        return documents
    if snapshot is None:
        raise UsageError("The table has URLs and no texts. Give --snapshot DIR, which holds them.")
    material = Material(Reader(user_path(snapshot)))
    places = material.locate(list(urls.values()))
    pages = {url: it.capture_id for url, it in places.items() if it.outcome == Outcome.OK}
    if missing := [url for url in urls.values() if url not in pages]:
        raise InputError(
            f"{snapshot} has no text for {len(missing):,} of the URLs, such as {missing[0]}. "
            f"Fetch them with `hubwalk crawl DIR --seeds FILE --max-depth 0`, or take them out."
        )
    texts = {text[0]: text[1:] for text in material.texts(list(pages.values()))}
    return [
        Document(it.name, *texts[pages[urls[it.name]]], it.label) if it.name in urls else it
        for it in documents
    ]


def _is_url(name: str) -> bool:
    return is_url(name) or (looks_like_url(name) and not name.rpartition(":")[2].isdigit())


def _tidied(documents: list[Document]) -> list[Document]:
    """One spelling for each class, and each text once: its copy would make the scores too good."""
    spellings: dict[str, str] = {}
    distinct: dict[tuple[str, str, str], Document] = {}
    for document in documents:
        if not (document.title or document.text):
            log.warning("Left out: %s has no text.", document.name or "a pair")
            continue
        typed = re.sub(r"^(-?\d+)\.0+$", r"\1", " ".join(str(document.label).split()))
        label = spellings.setdefault(normalize("NFKC", typed).casefold().rstrip("."), typed)
        distinct.setdefault((document.title, document.text, label), document._replace(label=label))
    if copies := sum(bool(it.title or it.text) for it in documents) - len(distinct):
        log.warning("Left out: %d of the texts repeat another in their class.", copies)
    counts = Counter(key[:2] for key in distinct)
    if torn := [it for key, it in distinct.items() if counts[key[:2]] > 1]:
        such = f", such as {torn[0].name}" if torn[0].name else ""
        log.warning("Left out: %d of the texts stand in another class too%s.", len(torn), such)
    return [document for key, document in distinct.items() if counts[key[:2]] == 1]


def classify(
    model: AnyPath | Classifier,
    sources: AnyPath | Iterable[AnyPath] = (),
    *,
    texts: Iterable[str] = (),
    as_of: When | None = None,
    on_error: Callable[[InputError], None] | None = None,
) -> Iterator[Classified]:
    """Give each text its likeliest class. A source is a file, a folder, a CSV or a snapshot.

    A source that cannot be read raises, or is handed to `on_error` while the others go on.
    """
    if not isinstance(model, Classifier):
        data = read_file(user_path(model), "a model from `hubwalk train`")
        model = Classifier.from_bytes(data, os.fspath(model))
    paths = [sources] if isinstance(sources, str | os.PathLike) else sources

    def documents() -> Iterator[Document]:
        for path in map(user_path, paths):
            try:
                yield from _documents_of(path, end_of(as_of))
            except InputError as error:
                if on_error is None:
                    raise
                on_error(error)
        for number, text in enumerate([texts] if isinstance(texts, str) else texts):
            yield Document(str(number), "", text)

    return _classified(model, documents())


def _documents_of(path: Path, as_of: float | None) -> Iterable[Document]:
    if as_of is not None and not has_catalogue(path):
        raise UsageError(f"--as-of is for a snapshot, which {path} is not. Leave it out.")
    if not path.is_dir():
        return table_documents(path, labelled=False) if is_table(path) else read_documents(path)
    if not has_catalogue(path):
        if (first := next(documents := documents_in(path), None)) is None:
            raise InputError(f"{path} holds no text. Give a folder of HTML or text files.")
        return chain([first], documents)
    pages = Reader(path, as_of).checked().pages(None, Outcome.OK, False)
    return (Document(page.url, page.title or "", page.text or "") for page in pages)


def _classified(model: Classifier, documents: Iterator[Document]) -> Iterator[Classified]:
    while some := list(islice(documents, _AT_ONCE)):
        vectors = [model.featurise.vector(it.title, it.text) for it in some]
        for document, vector, row in zip(some, vectors, model.chances(vectors), strict=True):
            chances = dict(zip(model.about.classes, row.tolist(), strict=True))
            if len(vector.stems):
                label = max(chances, key=chances.__getitem__)
                yield Classified(document.name, label, chances[label], document.title, chances)
            else:
                yield Classified(document.name, None, None, document.title, {})
