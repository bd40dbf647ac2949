"""Text as the search index sees it, letter by letter, so that a match can be traced back."""

import re
import unicodedata
from bisect import bisect_right
from itertools import accumulate

from hubwalk.core.language import HAN, SPACELESS, only_words

# A word that no query can ask for by itself. It keeps a phrase from running across a border.
BORDER = "\ue000"
# Hangul has spaces, but particles cling to its words.
is_a_word_itself = re.compile(f"[{SPACELESS}\uac00-\ud7a3]").search
_HAN_RUN = re.compile(f"([{HAN}]+)")
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")
# Accents, the vowel points of Hebrew and Arabic, and variation selectors. Indic marks are letters.
_OPTIONAL_MARKS = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670\ufe00-\ufe0f]"
)
_STROKED = str.maketrans(dict(zip("łøđðħıæœ", [*"loddhi", "ae", "oe"], strict=True)))
_FULL_STOPS = "。，、；：！？"


class _Folded(dict[int, str]):
    def __missing__(self, code: int) -> str:
        letter = chr(code)
        category, plain = unicodedata.category(letter), unicodedata.normalize("NFKD", letter)
        is_subscript = unicodedata.decomposition(letter).startswith("<sub>")  # as in CO₂
        if letter in _FULL_STOPS:
            folded = f" {BORDER} "
        elif category == "Cf":
            folded = " " * (letter == "\u200b")
        elif category[0] in "LM" or category in ("Nd", "Nl") or is_subscript:
            plain = _OPTIONAL_MARKS.sub("", plain.casefold().lower()).translate(_STROKED)
            folded = unicodedata.normalize("NFC", plain)
            folded = f" {' '.join(folded)} " if is_a_word_itself(folded) else folded
        else:
            folded = " "
        self[code] = folded
        return folded


_FOLDED = _Folded()


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def folded(text: str) -> str:
    """Without accents, and where a script has no spaces, with each letter as a word.

    A word is then a phrase, and is found however a segmenter would have cut the text around it.
    """
    if text.isascii():
        return text
    return _BEYOND_ASCII.sub(lambda run: run[0].translate(_FOLDED), composed(text))


def traced(text: str, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """From places in a composed text's folded form to places in the text."""
    if text.isascii():
        return spans
    # Only the runs that were folded shift anything.
    starts, folded_starts, shift = [0], [0], 0
    for run in _BEYOND_ASCII.finditer(text):
        if run.start() + shift > max(end for _, end in spans):
            break
        lengths = [len(_FOLDED[ord(letter)]) for letter in run[0]]
        starts += range(run.start(), run.end() + 1)
        folded_starts += accumulate(lengths, initial=run.start() + shift)
        shift += sum(lengths) - len(lengths)

    def place(at: int, *, is_end: bool) -> int:
        mark = bisect_right(folded_starts, at) - 1
        if mark + 1 < len(starts) and starts[mark + 1] == starts[mark] + 1:  # within a letter
            return starts[mark] + (is_end and at > folded_starts[mark])
        return starts[mark] + at - folded_starts[mark]

    return [(place(start, is_end=False), place(end, is_end=True)) for start, end in spans]


def search_terms(text: str, *, is_phrase: bool) -> list[str]:
    """Each is words with a space between, as the index has them. Chinese is segmented."""
    pieces = [text]
    if not is_phrase and _HAN_RUN.search(text):
        import rjieba

        runs = enumerate(_HAN_RUN.split(text))
        pieces = [it for at, run in runs for it in (rjieba.cut(run) if at % 2 else [run])]
    terms: list[str] = []
    for piece in pieces:
        parts = filter(None, map(only_words, folded(piece).lower().split(BORDER)))
        terms += [f" {BORDER} ".join(parts)] if is_phrase else parts
    return list(filter(None, terms))
