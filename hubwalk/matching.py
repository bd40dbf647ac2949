"""Which captures match a query, and how well."""

import json
import math
from functools import reduce
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from hubwalk.core.sites import SiteSet, place_of
from hubwalk.parsing.query import Group, Node, Not, Query, Site, Term
from hubwalk.store.fulltext import Field, Ids, expression, near
from hubwalk.store.reader import Reader
from hubwalk.store.searchindex import OpenIndex

Mask = NDArray[np.bool_]

_TEXT, _TITLE, _ANCHORS = 1.0, 1.5, 0.5
_WHOLE_TITLE = 2.0  # times the IDF of all terms
_NEARBY, _IN_A_ROW, _MOST_BETWEEN, _MOST_PAIRS = 0.5, 0.5, 8, 3
_RANK = 0.2  # the best linked page gains this share of its score
_MOST_TELLING = 4  # of the terms that every page found has
_NEGLIGIBLE = 0.125  # a term's IDF beside the rarest one's
_ALWAYS_TELLING = math.log(2)  # the IDF of a term on half of the pages


class Matcher:
    """Masks and scores are arrays by capture id."""

    def __init__(self, reader: Reader, index: OpenIndex, *, with_anchors: bool = True) -> None:
        self._reader, self._index, self._edition = reader, index, index.edition
        self._size = len(index.edition.standing)
        self._fields = {index.titles: _TITLE, index.texts: _TEXT}
        if with_anchors:
            self._fields[index.anchors] = _ANCHORS
        self._found: dict[Term, dict[Field, Ids]] = {}
        self.telling: list[Term] = []  # after `scores`: the terms that count, the rarest first

    def mask_of(self, *ids: Ids) -> Mask:
        mask = np.zeros(self._size, np.bool_)
        for some in ids:
            mask[some[some < self._size]] = True  # the texts may be newer than the edition
        return mask

    def matching(self, node: Node | None) -> Mask:
        if isinstance(node, Term):
            return self.mask_of(*self._matches_of(node).values())
        if isinstance(node, Site):
            return self._on_site(node)
        if isinstance(node, Not):
            return ~self.matching(node.part)
        if isinstance(node, Group):
            join = np.logical_and if node.needs_all else np.logical_or
            return reduce(join, map(self.matching, node.parts))
        return np.ones(self._size, np.bool_)

    def _matches_of(self, term: Term) -> dict[Field, Ids]:
        if term not in self._found:
            fields = [self._index.titles] if term.in_title else self._fields
            self._found[term] = {field: field.matching(expression(term)) for field in fields}
        return self._found[term]

    def _on_site(self, site: Site) -> Mask:
        edition, hosts = self._edition, SiteSet([site.site])
        rows = self._reader.rows("SELECT id, name FROM hosts WHERE instr(name, ?)", site.site)
        is_there = np.isin(edition.host_ids, [key for key, name in rows if name in hosts])
        if site.path:
            urls = self._reader.rows(
                "SELECT id, url FROM urls WHERE id IN (SELECT value FROM json_each(?))",
                json.dumps(np.unique(edition.url_ids[is_there]).tolist()),
            )
            under = [key for key, url in urls if _is_under(url, site.path)]
            is_there &= np.isin(edition.url_ids, under)
        return is_there

    def _telling(self, idfs: dict[Term, float], is_found: Mask) -> list[Term]:
        """The rarest first. Weighing the commonest words of a query costs most, and moves least."""
        least = min(_NEGLIGIBLE * max(idfs.values(), default=0), _ALWAYS_TELLING)
        terms = sorted((it for it in idfs if idfs[it] >= least), key=idfs.__getitem__, reverse=True)
        optional = (it for it in terms[_MOST_TELLING:] if not self.matching(it)[is_found].all())
        return [*terms[:_MOST_TELLING], *optional]

    def scores(self, query: Query, is_searched: Mask, is_found: Mask) -> NDArray[np.float64]:
        """BM25 for each field, more for nearby terms and a whole title, and all times link rank."""
        if not query.wanted:
            return self._edition.ranks.astype(np.float64)
        scores, pages = np.zeros(self._size), np.count_nonzero(is_searched)
        counts = {it: np.count_nonzero(self.matching(it) & is_searched) for it in query.wanted}
        idfs = {it: math.log(1 + (pages - n + 0.5) / (n + 0.5)) for it, n in counts.items() if n}
        self.telling = self._telling(idfs, is_found)
        telling = [term for term in idfs if term in self.telling]
        for term, idf in idfs.items():
            for field, matching in self._matches_of(term).items():
                wanted = matching[matching < self._size]
                wanted = wanted[is_found[wanted]]
                if len(wanted) and (term in telling or field is self._index.titles):
                    ids, weights = field.weights(term, matching, wanted)
                    scores[ids] += self._fields[field] * idf * weights
        pairs = [(a, b) for a, b in pairwise(telling) if a.words[:4] != b.words[:4]]
        pairs.sort(key=lambda pair: -min(map(idfs.__getitem__, pair)))
        for first, second in pairs[:_MOST_PAIRS]:
            idf = min(idfs[first], idfs[second])
            in_a_row = expression(second._replace(words=f"{first.words} {second.words}"))
            for match, gain in (
                (near((first, second), _MOST_BETWEEN), _NEARBY),
                (in_a_row, _IN_A_ROW),
            ):
                found = (it.matching(match) for it in (self._index.titles, self._index.texts))
                scores += gain * idf * self.mask_of(*found)
        titled = self._index.titled(" ".join(term.words for term in query.wanted))
        titled_as_typed = self._index.titled(query.text)  # with words that came twice
        scores += _WHOLE_TITLE * sum(idfs.values()) * self.mask_of(titled, titled_as_typed)
        return scores * (1 + _RANK * self._edition.ranks)


def _is_under(url: str, prefix: str) -> bool:
    """A prefix ends where a step of the path does: /blog holds /blog/1, but not /blogger."""
    _, path = place_of(url) or ("", "")
    return path.startswith(prefix) and path[len(prefix) :][:1] in ("", "/", "?", "&", ".")
