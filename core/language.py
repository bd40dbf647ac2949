"""Text into words and words into stems, in any script."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache

import Stemmer

# Snowball's stemmers, by ISO 639 code. "sh" is Serbian, Croatian and Bosnian.
STEMMERS = {
    "ar": "arabic",
    "ca": "catalan",
    "cs": "czech",
    "da": "danish",
    "de": "german",
    "el": "greek",
    "en": "english",
    "eo": "esperanto",
    "es": "spanish",
    "et": "estonian",
    "eu": "basque",
    "fa": "persian",
    "fi": "finnish",
    "fr": "french",
    "ga": "irish",
    "hi": "hindi",
    "hu": "hungarian",
    "hy": "armenian",
    "id": "indonesian",
    "it": "italian",
    "lt": "lithuanian",
    "nb": "norwegian",
    "ne": "nepali",
    "nl": "dutch",
    "pl": "polish",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sh": "serbian",
    "st": "sesotho",
    "sv": "swedish",
    "ta": "tamil",
    "tr": "turkish",
    "yi": "yiddish",
}
_HAN = "\u3400-\u9fff\U00020000-\U0003134f"
# Thai and Lao, Myanmar, Khmer, hiragana and katakana: no spaces, and no segmenter here.
_OTHER_SPACELESS = ("\u0e00-\u0eff", "\u1000-\u109f", "\u1780-\u17ff", "\u3040-\u309f")
_KATAKANA = "\u30a0-\u30ff"  # a run of it is one word
_RUN = re.compile(
    f"([{_HAN}]+)|({'|'.join(f'[{script}]+' for script in _OTHER_SPACELESS)})"
    f"|[{_KATAKANA}]+|[^ {_HAN}{''.join(_OTHER_SPACELESS)}{_KATAKANA}]+"
)
SPACER = "\x1f"
_HANGUL = "\uac00-\ud7a3"  # it has spaces, but particles cling to its words
_SPACELESS_RUN = re.compile(f"[{_HAN}{''.join(_OTHER_SPACELESS)}{_KATAKANA}{_HANGUL}]+")
_HAN_RUN = re.compile(f"([{_HAN}]+)")
_INVISIBLE = re.compile("[\xad\u200c-\u200f\u2060\ufe00-\ufe0f\ufeff]")
is_han = re.compile(f"[{_HAN}]").match


class _Letters(dict[int, int | None]):
    """For `str.translate`. Marks stay, as `\\w` would cut a Hindi word at each vowel."""

    def __missing__(self, code: int) -> int | None:
        category = unicodedata.category(chr(code))
        is_invisible = category == "Cf" and code != 0x200B  # a soft hyphen, or a joiner
        self[code] = kept = None if is_invisible else code if category[0] in "LMN" else ord(" ")
        return kept


_LETTERS = _Letters()


def words_of(text: str) -> Iterator[str]:
    """In lower case. Chinese is segmented, and other scripts without spaces give letter pairs."""
    folded = unicodedata.normalize("NFKC", text).replace("İ", "i").casefold()
    for run in _RUN.finditer(folded.translate(_LETTERS)):
        if run[1]:
            import rjieba  # loads its dictionary

            yield from rjieba.cut(run[1])
        elif letters := run[2]:
            yield from (letters[at : at + 2] for at in range(max(1, len(letters) - 1)))
        else:
            yield run[0]


@cache
def stemmer_of(language: str) -> Callable[[str], str]:
    """For a language without a stemmer, a word is its own stem."""
    if language not in STEMMERS:
        return str
    stem: Callable[[str], str] = Stemmer.Stemmer(STEMMERS[language], 0).stemWord
    return stem


def spaced(text: str) -> str:
    """For a search index: where a script has no spaces, each letter becomes a word.

    A word is then a phrase, and is found however a segmenter would have cut the text around it.
    """
    if text.isascii():
        return text
    text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))
    return _SPACELESS_RUN.sub(lambda run: f"{SPACER}{SPACER.join(run[0])}{SPACER}", text)


def search_terms(text: str, *, is_phrase: bool) -> list[str]:
    """Each is words with a space between, as `spaced` gives them. Chinese is segmented."""
    pieces = [text]
    if not is_phrase and _HAN_RUN.search(text):
        import rjieba

        runs = _HAN_RUN.split(text)
        pieces = [
            it for at, run in enumerate(runs) for it in (rjieba.cut(run) if at % 2 else [run])
        ]
    return list(filter(None, (" ".join(spaced(it).translate(_LETTERS).split()) for it in pieces)))
