"""The words behind a score. Models know only hashes, so the words are found in the text again."""

from collections import Counter

import numpy as np

from hubwalk.classifiers.embeddings import load_embeddings
from hubwalk.classifiers.features import Featuriser
from hubwalk.classifiers.lexicon import lexicon_for
from hubwalk.classifiers.space import Direction
from hubwalk.core.records import TEXT_FOR_TOPIC, Document, WordWeight

_FOR, _AGAINST = 8, 5


def _spellings(title: str, text: str, embeddings: str) -> dict[int, tuple[str, int]]:
    """For each stem, its commonest word and the row of the first, which gives its vector."""
    words = list(lexicon_for(title, text, embeddings).words(f"{title} {text[:TEXT_FOR_TOPIC]}"))
    rows = {stem: row for _, stem, row in reversed(words)}
    commonest_last = reversed(Counter(words).most_common())
    return {stem: (word, rows[stem]) for (word, stem, _), _ in commonest_last}


def word_for(stem: int, document: Document, embeddings: str) -> str:
    return _spellings(document.title, document.text, embeddings).get(stem, ("?", 0))[0]


def deciding_words(
    direction: Direction, title: str, text: str, featurise: Featuriser
) -> list[WordWeight]:
    """The words that pull a text most towards the topic, then those that pull most away."""
    vector = featurise.vector(title, text)
    spellings = _spellings(title, text, featurise.embeddings)
    named = [spellings.get(stem, ("?", 0)) for stem in vector.stems.tolist()]
    rows = np.array([row for _, row in named], np.intp)
    meanings = vector.values[:, None] * load_embeddings(featurise.embeddings).vectors(rows)
    scale = np.linalg.norm(vector.meaning) / max(float(np.linalg.norm(meanings.sum(axis=0))), 1e-9)
    pulls = direction.stems[vector.stems] * vector.values + scale * meanings @ direction.meaning
    total = max(float(np.abs(pulls).sum()), 1e-9)
    order = np.argsort(-pulls).tolist()
    chosen = [at for at in order[:_FOR] if pulls[at] > 0]
    chosen += [at for at in order[::-1][:_AGAINST] if pulls[at] < 0]
    return [WordWeight(named[at][0], round(float(pulls[at]) / total, 4)) for at in chosen]
