"""How rare a word is in general use, and which language some words are in.

A focused crawl makes its topic's words look common, so rarity is not counted on the crawl. It comes
from word lists that `scripts/build_word_data.py` writes: a line is a rarity, then its words.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from zipfile import ZipFile

from hubwalk.core.language import is_han, words_of

LISTS = Path(__file__).parent / "data" / "rarity.zip"
SIMPLIFIED = LISTS.with_name("simplified.txt")  # a line of traditional characters, and theirs
RAREST = 8.0  # rarity is -ln(1,000 x a stem's share of running text), from 0 to this
_NUMBER = 2.3
_TELLING_BELOW = 2.0  # about a language's thousand commonest words
_LEAST_EVIDENCE = 0.15  # for each word of the text; prose gives about 1
_PLAINLY_ENGLISH = frozenset(
    [b"the", b"and", b"of", b"to", b"with", b"that", b"this", b"you", b"from", b"are", b"was"]
)


def _bands(lists: ZipFile, language: str) -> Iterator[tuple[float, list[str]]]:
    with lists.open(f"{language}.txt") as lines:
        for line in lines:
            rarity, *words = line.decode().split()
            yield float(rarity), words


@cache
def listed(language: str) -> dict[str, float]:
    """A language's common words with their rarity, the commonest first."""
    with ZipFile(LISTS) as lists:
        return {word: rarity for rarity, words in _bands(lists, language) for word in words}


def languages() -> list[str]:
    with ZipFile(LISTS) as lists:
        return [name.removesuffix(".txt") for name in lists.namelist()]


@cache
def _simplified() -> dict[int, int]:
    return str.maketrans(*SIMPLIFIED.read_text("utf-8").split())


def simplified_words(text: str) -> Iterator[str]:
    """The segmenter and the word list know Chinese in simplified characters only."""
    return words_of(text.translate(_simplified()))


def rarity_of(word: str, language: str) -> float:
    """Where the list is silent, length speaks: short words are the common ones."""
    if word.isdigit():
        return _NUMBER
    if is_han(word):
        return listed("zh").get(word, 4.0 if len(word) == 1 else RAREST)
    return listed(language).get(word, min(1.0 + len(word), RAREST))


@cache
def _evidence() -> dict[str, list[tuple[str, float]]]:
    evidence: dict[str, list[tuple[str, float]]] = {}
    with ZipFile(LISTS) as lists:
        for language in languages():
            for rarity, words in _bands(lists, language):
                if rarity >= _TELLING_BELOW:
                    break
                vote = language, _TELLING_BELOW - rarity
                for word in words:
                    evidence.setdefault(word, []).append(vote)
    return evidence


def language_of(tokens: Iterable[bytes]) -> str:
    """The list that explains most of these words. English, where none explains much.

    A language identifier always names some language, and so would give a page of names or jargon
    another stemmer than its neighbours. Chinese words are known by their script instead.
    """
    tokens = list(tokens)
    plain = [token for token in tokens if token in _PLAINLY_ENGLISH]
    if len(plain) > len(tokens) / 12 and len(set(plain)) > 2:
        return "en"
    evidence, votes = _evidence(), {"en": _LEAST_EVIDENCE * len(tokens) + 3}
    for token, count in Counter(tokens).items():
        # Initials and list marks are words in too many languages.
        if len(token) > 1 and (said := evidence.get(token.decode(errors="replace").casefold())):
            weight = min(count, 3)
            for language, vote in said:
                votes[language] = votes.get(language, 0) + vote * weight
    return max(votes, key=votes.__getitem__)
