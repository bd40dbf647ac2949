"""What the links to good pages had in common: ridge regression on the fetched URLs."""

import numpy as np
from scipy.sparse import csr_array

from hubwalk.classifiers.embeddings import Embeddings, Floats32
from hubwalk.classifiers.features import NAME, PARTS
from hubwalk.classifiers.lexicon import STEMS
from hubwalk.classifiers.links import Links, Lookup
from hubwalk.classifiers.space import Floats
from hubwalk.classifiers.trail import Fetched, places_of_targets

# How much two URLs count as alike for each thing that their links share.
_STEM_SHARES = np.array([0.4, 0.3, 0.3])  # name, context, place
_MEANING_SHARES = np.array([0.7, 0.45, 0.0])
_SOURCE_SHARE = 0.35  # this is what favours a hub's other links
_POPULARITY_SHARE = 0.03
_RIDGE = 1.6
_CENTRING = 0.55  # the fetched pages are better than most, so their mean is not taken off whole


def popularity(counts: Floats) -> Floats:
    return np.log(np.maximum(counts, 1)) - 1


class Experience:
    """Weights for stems, meanings and pages, from the `links` to `pages` and the pages' `worth`."""

    def __init__(
        self, pages: list[Fetched], worth: Floats, links: Links, embeddings: Embeddings
    ) -> None:
        owners = places_of_targets(pages, links)
        counts = np.bincount(owners, minlength=len(pages)).astype(np.float64)
        # A URL is the mean of its links.
        rows = owners.repeat(np.diff(links.terms.row_starts[::PARTS]))
        columns, places = np.unique(links.terms.columns, return_inverse=True)
        values = (links.terms.values / counts[rows]).astype(np.float32)
        terms = csr_array((values, (rows, places)), shape=(len(pages), len(columns)))
        units, parts = np.divmod(columns, PARTS)

        is_stem = units < STEMS
        stems, stem_shares = terms[:, : is_stem.sum()], _STEM_SHARES[parts[is_stem]]
        kernel = (stems.multiply(stem_shares.astype(np.float32)) @ stems.T).toarray().astype(float)
        meanings: dict[int, Floats32] = {}
        for part in _MEANING_SHARES.nonzero()[0].tolist():
            chosen = (~is_stem & (parts == part)).nonzero()[0]
            meanings[part] = embeddings.sums(terms[:, chosen], units[chosen] - STEMS)
        for place in (counts == 0).nonzero()[0].tolist():  # an example: its title is its name
            if text := pages[place].text:
                meanings[NAME][place] = text.title
        for part, vectors in meanings.items():
            kernel += _MEANING_SHARES[part] * (vectors @ vectors.T)
        source_ids, places = np.unique(links.sources, return_inverse=True)
        shape = len(pages), len(source_ids)
        sources = csr_array((counts[owners] ** -0.5, (owners, places)), shape=shape)
        kernel += _SOURCE_SHARE * (sources @ sources.T).toarray()
        kernel += _POPULARITY_SHARE * np.outer(popularity(counts), popularity(counts))

        residuals = worth - _CENTRING * worth.sum() / max(1, len(worth))
        dual = np.linalg.solve(kernel + _RIDGE * np.eye(len(pages)), residuals)
        self.stem_columns = columns[is_stem]
        self.stem_weights: Floats = stem_shares * (dual @ stems)
        self.meanings = np.zeros((PARTS, embeddings.width), np.float32)
        for part, vectors in meanings.items():
            self.meanings[part] = _MEANING_SHARES[part] * (dual @ vectors)
        self.sources = Lookup(source_ids, _SOURCE_SHARE * (dual @ sources), 0)
        self.popularity = float(_POPULARITY_SHARE * dual @ popularity(counts))
