"""What the models see of a page. Pure and light on imports: it runs in worker processes too."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from hubwalk.classifiers.embeddings import NO_ROW, Embeddings, Floats32, load_embeddings
from hubwalk.classifiers.lexicon import STEMS, Lexicon, Terms, lexicon_for, stem_number
from hubwalk.classifiers.rarity import listed
from hubwalk.core.language import STEMMERS
from hubwalk.core.records import IN_MENU, TEXT_FOR_TOPIC, ParsedPage

Ints32 = NDArray[np.int32]

# A link has three parts: its anchor with the end of its URL, the words around it, and the host
# and folders that it leads into.
NAME, CONTEXT, PLACE = range(PARTS := 3)
# Of a text whose words all have vectors, this share is their meaning, and the rest their stems.
MEANING_SHARE = 0.75
_REMOTENESS = np.array([0, 0.5, 0.6, 0.8, 1], np.float32)  # by Region
_TITLE_COUNT = 3.0
# A page says what it is about at its start: the first word counts 3.3, and a late one 0.3.
_COUNTS = (0.3 + 3 / (1 + np.arange(TEXT_FOR_TOPIC) / 18)).astype(np.float32)
_NAME_CHARACTERS, _CONTEXT_CHARACTERS = 60, 40
_LONGEST_CUT, _LIST_GAP = 15, 1  # characters
# Added to a link part's squared length, so that one common word does not fill it.
_STEM_SLACK, _MEANING_SLACK = 4.0, 1.0


class TextVector(NamedTuple):
    """`values` at `stems`, and `meaning`, are together of unit length, or all zero."""

    stems: Ints32
    values: Floats32
    meaning: Floats32
    title: Floats32  # the title's meaning, on the scale of a link's name


class LinkTerms(NamedTuple):
    """A CSR matrix with a row for each part of each link.

    A column is `PARTS * unit + part`, and a unit is a stem, or `STEMS` plus the row of a vector.
    """

    values: Floats32
    columns: Ints32
    row_starts: Ints32


class PageFeatures(NamedTuple):
    text: TextVector
    links: LinkTerms
    remoteness: Floats32  # of each link from the page's content, 0 to 1

    def __reduce__(self) -> tuple[Callable[..., "PageFeatures"], tuple[tuple[bytes, str], ...]]:
        """numpy's own pickles take three times as long."""
        arrays: list[NDArray[np.generic]] = [*self.text, *self.links, self.remoteness]
        return _unpickled, tuple([(array.tobytes(), array.dtype.char) for array in arrays])


def _unpickled(*packed: tuple[bytes, str]) -> PageFeatures:
    arrays = [np.frombuffer(data, dtype) for data, dtype in packed]
    return PageFeatures(TextVector(*arrays[:4]), LinkTerms(*arrays[4:-1]), arrays[-1])


@dataclass(frozen=True)
class Featuriser:
    embeddings: str

    def __call__(self, page: ParsedPage) -> PageFeatures:
        lexicon = lexicon_for(page.title, page.text or page.full_text, self.embeddings)
        return PageFeatures(
            self._vector(lexicon, page.title, page.text),
            _link_terms(lexicon, page),
            _REMOTENESS.take([link.region for link in page.links]),
        )

    def vector(self, title: str, text: str) -> TextVector:
        return self._vector(lexicon_for(title, text, self.embeddings), title, text)

    def words(self, words: str) -> TextVector:
        """A few words do not show their language, so they stand for their stems in any."""
        vector = self.vector(words, "")
        values = dict(zip(vector.stems.tolist(), vector.values.tolist(), strict=True))
        for word, stem, _ in lexicon_for(words, "", self.embeddings).words(words):
            for language in STEMMERS:
                if word in listed(language) or word not in listed("en"):
                    values.setdefault(stem_number(word, language), values.get(stem, 0))
        stems = sorted(values)
        weights = np.array([values[stem] for stem in stems], np.float32)
        return vector._replace(stems=np.array(stems, np.int32), values=weights)

    def _vector(self, lexicon: Lexicon, title: str, text: str) -> TextVector:
        terms, pieces = lexicon.terms([title, text[:TEXT_FOR_TOPIC]])
        return text_vector(terms, int(pieces.searchsorted(1)), load_embeddings(self.embeddings))


def text_vector(terms: Terms, in_title: int, embeddings: Embeddings) -> TextVector:
    counts = _COUNTS.take(np.arange(-in_title, len(terms) - in_title), mode="clip")
    counts[:in_title] = _TITLE_COUNT
    order, is_first = _runs(terms["stem"])
    first, places = order[is_first], np.empty_like(order)
    places[order] = is_first.cumsum() - 1
    distinct = terms.take(first)
    values = np.log1p(np.bincount(places, counts), dtype=np.float32) * distinct["rarity"]
    has_vector = distinct["row"] != NO_ROW
    # Where the vectors do not know the words, the stems take over.
    share = MEANING_SHARE * float(values @ has_vector) / max(float(values.sum()), 1e-9)
    named = distinct["rarity"] * ((first < in_title) & has_vector)
    known = has_vector.nonzero()[0]
    meaning, title = embeddings.sums(
        np.array([values[known], named[known]]), distinct["row"][known]
    )
    return TextVector(
        distinct["stem"].copy(),
        unit(values) * np.float32(np.sqrt(1 - share)),
        unit(meaning) * np.float32(np.sqrt(share)),
        title / np.sqrt(named @ named + np.float32(_MEANING_SLACK)),
    )


def _runs(keys: NDArray[np.integer]) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """The stable order of the keys, and whether each in that order is the first of its value.

    Sorting each key with its place as one number is several times as fast as a stable argsort.
    """
    bits = len(keys).bit_length()
    both = keys.astype(np.int64) << bits | np.arange(len(keys))
    both.sort()
    is_first, ranked = np.ones(len(keys), np.bool_), both >> bits
    is_first[1:] = ranked[1:] != ranked[:-1]
    return both & ((1 << bits) - 1), is_first


def unit(vector: Floats32) -> Floats32:
    return vector / np.float32(max(float(vector @ vector) ** 0.5, 1e-9))


def _link_terms(lexicon: Lexicon, page: ParsedPage) -> LinkTerms:
    pieces: list[str] = []
    text, last_end = page.full_text, IN_MENU
    for url, anchor, start, end, _, _ in page.links:
        path, _, query = url.partition("?")
        folder, _, last = path.rstrip("/").rpartition("/")
        if len(folder) < len("https://"):  # a home page
            folder, last = path[:-1], ""
        name = f"{anchor[:_NAME_CHARACTERS]} {last[-_NAME_CHARACTERS:]} {query[:_NAME_CHARACTERS]}"
        # In a menu or a list, all that stands around a link is other links.
        is_listed = start == IN_MENU or 0 <= start - last_end <= _LIST_GAP
        context = "" if is_listed else _context(text, start, end)
        pieces += unquote(name) if "%" in name else name, context, _place(folder[:200])
        last_end = end
    terms, rows = lexicon.terms(pieces)
    order, is_first = _runs(rows * STEMS + terms["stem"])
    first = order[is_first]  # each stem once a row
    terms, rows = terms.take(first), rows.take(first)

    # Each term has an entry for its stem, and one for its vector if it has one.
    rarities, has_vector = terms["rarity"], terms["row"] != NO_ROW
    squares = rarities * rarities
    values, units = np.empty((len(terms), 2), np.float32), np.empty((len(terms), 2), np.int32)
    values[:, 0] = rarities / np.sqrt(np.bincount(rows, squares) + _STEM_SLACK)[rows]
    values[:, 1] = (
        rarities / np.sqrt(np.bincount(rows, squares * has_vector) + _MEANING_SLACK)[rows]
    )
    units[:, 0], units[:, 1] = terms["stem"], terms["row"] + STEMS
    entries = (units != STEMS + NO_ROW).ravel().nonzero()[0]
    rows = rows.take(entries >> 1)
    columns = PARTS * units.take(entries) + rows % PARTS
    row_starts = rows.searchsorted(np.arange(len(pieces) + 1))
    return LinkTerms(values.take(entries), columns.astype(np.int32), row_starts.astype(np.int32))


def _context(text: str, start: int, end: int) -> str:
    """The words on each side, less those that are cut in two. Chinese has no spaces to cut at."""
    first, last = start - _CONTEXT_CHARACTERS, end + _CONTEXT_CHARACTERS
    if first > 0:
        first = text.find(" ", first, first + _LONGEST_CUT) + 1 or first
    if last < len(text):
        last = text.rfind(" ", last - _LONGEST_CUT, last) + 1 or last
    return f"{text[max(first, 0) : start]} {text[end:last]}"


@lru_cache(maxsize=4_096)
def _place(folder: str) -> str:
    """A mark that stands for the very host, the words of its name, and its first folders."""
    _, _, host, *folders = folder.split("/", 6)[:6]
    words = [label for label in host.split(".")[:-1] if not label.isdigit()]
    return unquote(" ".join([f"host{crc32(host.encode()):x}", *words, *folders]))
