"""Printed or hard-wrapped lines back into running text."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from urllib.parse import unquote

from hubwalk.parsing.printed.addresses import (
    HAN_AND_KANA,
    WIDE_PUNCTUATION,
    Cut,
    address_in,
    cut_between,
)

SOFT_HYPHEN = "\xad"
# Scripts that break lines inside a sentence without a space: also Thai and Lao, but not Korean.
UNSPACED = re.compile(f"[{HAN_AND_KANA}{WIDE_PUNCTUATION}\u0e00-\u0eff]")
# Symbol fonts put their bullets in the private use area.
LIST_MARK = re.compile(
    r"[•◦▪▫■□●○‣⁃▶►➢✓・\uf000-\uf0ff]|[-*+–·] |\(?(?:[0-9]{1,3}|[a-z])[.)] |\[[0-9]{1,4}\] "
)

_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u200b\ufeff\ufffe\uffff\ud800-\udfff]|\xad(?=[^\r\n])"
)
# Latin ligatures, the joined shapes of Arabic letters, and radicals that fonts give for Han.
_PRESENTATION_FORMS = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]+")
_PUNCTUATION = ".,;:!?()[]<>\"'“”‘’"
_CONJUNCTIONS = frozenset({"and", "und", "oder", "bzw"})  # as in "pre- and post-war"
_LONGEST_WORD = 2_000  # how far back a seam is read, which keeps the joining linear


def legible(text: str) -> str:
    """Ligatures spelled out, and nothing invisible but white space and a line's soft hyphen."""
    text = _INVISIBLE.sub("", text)
    if text.isascii():
        return text
    return _PRESENTATION_FORMS.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)


def ends_sentence(line: str) -> bool:
    return line.rstrip("\"'”’)»」").endswith((".", "!", "?", ":", "。", "！", "？", "؟", "।"))


def goes_on(line: str) -> bool:
    """Whether a line starts as the middle of a sentence can: with a letter that is no capital."""
    return line[0].isalpha() and not line[0].isupper()


class Joiner:
    """Joins the lines of one document, whose spelling elsewhere settles the doubtful hyphens.

    `targets` are URLs that the document is known to link to. `is_typeset` says that a hyphen at
    the end of a line is more often the typesetter's than the word's.
    """

    def __init__(self, text: str, targets: Iterable[str] = (), *, is_typeset: bool) -> None:
        self._text = text
        self._targets = sorted({_comparable(target) for target in targets})
        self._is_typeset = is_typeset

    def join(self, lines: Sequence[str]) -> tuple[str, list[int]]:
        """One paragraph from lines that are not empty, and where each starts in it."""
        parts: list[str] = []
        starts = []
        length, word = 0, ""
        for line in lines:
            if parts:
                drops_hyphen, space = self._seam(word, line)
                if drops_hyphen:
                    parts[-1], word, length = parts[-1][:-1], word[:-1], length - 1
                parts.append(space)
                word, length = word + space, length + len(space)
            starts.append(length)
            parts.append(line)
            length += len(line)
            word = (word + line)[-_LONGEST_WORD:].rpartition(" ")[2]
        return "".join(parts).removesuffix(SOFT_HYPHEN), starts

    def cut(self, before: str, line: str) -> Cut:
        """Whether `line` continues a URL or DOI that ends `before`."""
        if not (address := address_in(before[-_LONGEST_WORD:].rpartition(" ")[2])):
            return Cut.NO
        word, _, rest = line[:_LONGEST_WORD].partition(" ")
        if self._targets and (bare := word.rstrip(_PUNCTUATION)):
            if self._starts_target(address + bare):
                return Cut.SURELY
            if address[-1] != "-" and self._is_whole_target(address.rstrip(_PUNCTUATION)):
                return Cut.NO
        return cut_between(address, word, is_alone=not rest)

    def _seam(self, word: str, line: str) -> tuple[bool, str]:
        """Whether the hyphen that ends `word` goes, and what comes before `line`."""
        last, following = word[-1], line[:_LONGEST_WORD].partition(" ")[0]
        if last == SOFT_HYPHEN:
            return True, ""
        if address := address_in(word):
            if last == "-" and self._starts_target(address[:-1] + following.rstrip(_PUNCTUATION)):
                return True, ""
            return False, " " if self.cut(word, line) is Cut.NO else ""
        if last in "-‐" and word[-2:-1].isalnum():
            following = following.strip(_PUNCTUATION)
            if following in _CONJUNCTIONS:
                return False, " "
            return self._is_one_word(word[:-1].strip(_PUNCTUATION), following), ""
        if last in "–—/" and word[-2:-1].isalnum():
            return False, ""
        if word.endswith("10.") and re.match(r"[0-9]{4,9}/", line):  # a DOI without its label
            return False, ""
        return False, "" if UNSPACED.match(last) and UNSPACED.match(line) else " "

    def _is_one_word(self, first: str, second: str) -> bool:
        if not (first[-1:].isalpha() and second[:1].isalpha()):
            return False
        if (first + second).lower() in self._words:
            return True
        if f"{first}-{second}".lower() in self._words:
            return False
        return self._is_typeset and first[-1].isupper() == second[0].isupper()

    @cached_property
    def _words(self) -> set[str]:
        return {word.strip(_PUNCTUATION) for word in set(self._text.lower().split())}

    def _target_from(self, address: str) -> str:
        place = bisect_left(self._targets, address)
        return self._targets[place] if place < len(self._targets) else ""

    def _starts_target(self, address: str) -> bool:
        address = _comparable(address)
        return bool(address) and self._target_from(address).startswith(address)

    def _is_whole_target(self, address: str) -> bool:
        address = _comparable(address)
        return bool(address) and self._target_from(address) == address


def _comparable(address: str) -> str:
    """Without what differs between a printed address and the link that lies on it."""
    address = unquote(address).lower()
    for prefix in ("https://", "http://", "dx.", "doi.org/", "doi:"):
        address = address.removeprefix(prefix)
    return address
