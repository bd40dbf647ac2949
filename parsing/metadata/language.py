"""The language of a text, as an ISO 639-1 code."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any

# Stretches of the text vote, since a quotation in another script would outweigh all around it.
_STRETCHES, _STRETCH_CHARACTERS = 5, 300
# A long document has room for more quotations, so it gets more votes.
_MOST_STRETCHES, _CHARACTERS_PER_VOTE = 25, 3_000
_FEWEST_BYTES = 20
_ENOUGH_BYTES = 150  # to overrule the page, whose template often declares English by default
_SURE, _LIKELY = 0.8, 0.5
_TAG = re.compile(r"([a-z]{2,12})(?![a-z])")
_ISO_639_1 = frozenset(
    """aa ab ae af ak am an ar as av ay az ba be bg bh bi bm bn bo br bs ca ce ch co cr cs cu cv
    cy da de dv dz ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr
    ht hu hy hz ia id ie ig ii ik io is it iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw
    ky la lb lg li ln lo lt lu lv mg mh mi mk ml mn mr ms mt my na nb nd ne ng nl nn no nr nv
    ny oc oj om or os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr
    ss st su sv sw ta te tg th ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi
    yo za zh zu
    """.split()
)
_NAMES = {
    name: code
    for code, names in {
        "ar": "ara arabic ary arz",
        "cs": "ces cz cze",
        "da": "dan dk",
        "de": "deu deutsch ger german",
        "el": "ell grc gre",
        "en": "eng english pcm",
        "es": "ext spa spanish",
        "fr": "fra fre french",
        "gn": "gug",
        "he": "hbo heb iw",
        "id": "in ind",
        "it": "ita italian",
        "ja": "japanese jp jpn",
        "ki": "kik",
        "ko": "kor korean",
        "ku": "sdh",
        "lv": "ltg",
        "ff": "fuv",
        "nl": "dut dutch nld",
        "no": "nb nor",
        "pl": "pol polish",
        "pt": "por portuguese",
        "ru": "rus russian",
        "uz": "uzs",
        "zh": "chi chinese cn wuu yue zho",
    }.items()
    for name in names.split()
}


def language_of(text: str, declared: Iterable[str] = ()) -> str | None:
    """By the text. Where that is too short or too mixed to tell, by the first valid declaration."""
    votes = Counter(filter(None, map(_identified, _stretches(text))))
    fallback = next(filter(None, map(_code, declared)), None)
    return max(votes, key=lambda code: (votes[code], code == fallback), default=fallback)


def _identified(text: str) -> str | None:
    size = len("".join(filter(str.isalpha, text)).encode())
    if size < _FEWEST_BYTES:
        return None
    label, chance = _identifier().classify(text)
    return _code(label) if chance >= (_SURE if size < _ENOUGH_BYTES else _LIKELY) else None


def _code(tag: str) -> str | None:
    found = _TAG.match(tag.strip().lower())
    code = _NAMES.get(found[1], found[1]) if found else ""
    return code if code in _ISO_639_1 else None


def _stretches(text: str) -> list[str]:
    count = min(_STRETCHES, len(text) // _STRETCH_CHARACTERS)
    count = max(count, min(_MOST_STRETCHES, len(text) // _CHARACTERS_PER_VOTE))
    if count < 3:
        return [text]
    middles = (len(text) * (2 * at + 1) // (2 * count) for at in range(count))
    return [text[at - _STRETCH_CHARACTERS // 2 : at + _STRETCH_CHARACTERS // 2] for at in middles]


@cache
def _identifier() -> Any:
    """Our own instance: the library's shared one is its other users' to configure."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
