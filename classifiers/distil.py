"""A table of word vectors from any sentence-transformers model.

Each word is encoded once, on its own. A crawl then only adds vectors up, thousands of times faster
than the model would run, and whole words keep what the model knows of species, places and people.
"""

import logging
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from hubwalk.classifiers import rarity
from hubwalk.classifiers.embeddings import Floats32, is_table, save_table, table_folder
from hubwalk.core.errors import InputError, UsageError
from hubwalk.core.language import is_han, words_of

WIDTH = 256
# Full whitening would make every direction count alike; none lets a few broad ones decide.
_WHITENING = 0.7
# A model knows a language if its vocabulary holds this share of the common words whole.
_COMMON_WORDS, _KNOWN_SHARE = 1_000, 0.45
log = logging.getLogger("hubwalk")


def prepare_embeddings(name: str) -> Path | None:
    """The folder of the table for a value of the `embeddings` setting, made if there is none."""
    folder = table_folder(name)
    if folder and not is_table(folder):
        model = load_model(name)
        words, languages = vocabulary_of(model)
        if not languages:
            raise InputError(f"{name} knows none of hubwalk's languages. Name another model.")
        log.warning(
            "Encoding %s words with %s, for %s. This takes minutes, once; the table goes to %s.",
            *(f"{len(words):,}", name, ", ".join(languages), folder),
        )
        distil([model], words, languages, folder, name)
    return folder


def load_model(name: str, **options: Any) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise UsageError(
            f"Making a word table from {name} needs the extra `embeddings`. "
            "In hubwalk's folder, run: pip install '.[embeddings]'"
        ) from None
    try:
        return SentenceTransformer(name, **options)
    except Exception as error:  # the hub, the loaders and the formats each have their own
        cause = " ".join(str(error).split())[:200]
        raise InputError(
            f"Cannot load the embedding model {name}: {cause} "
            "Give a sentence-transformers model, by its name on the hub or as a folder."
        ) from None


def vocabulary_of(model: Any) -> tuple[list[str], list[str]]:
    """The words to encode, and the languages that the model knows."""
    pieces = model.tokenizer.get_vocab()
    # SentencePiece and byte-level BPE mark a word's start; WordPiece marks what is not one.
    marked = [piece[1:] for piece in pieces if piece[0] in "▁Ġ"]
    starts = [*marked, *filter(is_han, pieces)] if len(marked) > 100 else pieces
    words = {word for piece in starts if (word := piece.casefold()).isalpha() or not word.isascii()}
    words = {word for word in words if list(words_of(word)) == [word]}
    lists = {language: rarity.listed(language) for language in rarity.languages()}
    known = []
    for language, listed in lists.items():
        common = [word for word in islice(listed, _COMMON_WORDS) if len(word) > 1]
        if len(listed) >= _COMMON_WORDS and len(words.intersection(common)) >= _KNOWN_SHARE * len(
            common
        ):
            known.append(language)
    if len(known) > len(lists) // 2:  # a few function words cannot show it for the others
        known = list(lists)
    return sorted(words.union(*(lists[language] for language in known))), known


def distil(
    models: Sequence[Any], words: Sequence[str], languages: Sequence[str], folder: Path, name: str
) -> None:
    """Several models give one table, of what they know together."""
    options = {"batch_size": 512, "normalize_embeddings": True, "show_progress_bar": False}
    encoded = np.hstack([model.encode(list(words), **options) for model in models])
    rarities = dict.fromkeys(words, rarity.RAREST)
    for language in languages:
        for word, listed in rarity.listed(language).items():
            if word in rarities:
                rarities[word] = min(rarities[word], listed)
    vectors = _reduced(np.asarray(encoded, np.float32), np.fromiter(rarities.values(), np.float32))
    save_table(folder, words, vectors, languages, name)


def _reduced(vectors: Floats32, rarities: Floats32) -> Floats32:
    """Centred on an average text, so that unrelated texts have a cosine near 0; then PCA."""
    shares = np.exp(-rarities) * rarities
    shares /= shares.sum()
    centred = vectors - shares @ vectors
    variances, axes = np.linalg.eigh((centred.T * shares) @ centred)
    width = min(WIDTH, int((variances > 1e-6 * variances[-1]).sum())) // 2 * 2
    reduced = centred @ (axes[:, -width:] / variances[-width:] ** (_WHITENING / 2))
    unit: Floats32 = reduced / np.maximum(np.linalg.norm(reduced, axis=1, keepdims=True), 1e-9)
    return unit
