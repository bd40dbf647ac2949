"""URLs and DOIs that are written out in text: where they end, and whether a line break cuts one.

Every pattern here is possessive or bounded, so that any text takes linear time.
"""

import re
from collections.abc import Iterator
from enum import Enum
from urllib.parse import quote

from hubwalk.parsing.layout import FoundLink

# Chinese and Japanese letters. These scripts put no space between words, nor around a URL.
HAN_AND_KANA = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
WIDE_PUNCTUATION = "\u3001-\u303f\uff01-\uff65"

_PLAIN = rf"""[^\s<>"`|\\^(){{}}\[\]“”‘’„«»…—،{WIDE_PUNCTUATION}{HAN_AND_KANA}]"""
_ADDRESS = re.compile(
    rf"""
    (?=[hw1]) (?: https?:// | (?<![a-z0-9@./-]) www\. | (?<![0-9.]) (?P<doi> 10\.[0-9]{{4,9}}/ ) )
    (?: {_PLAIN}++
      | \( (?!https?:) {_PLAIN}{{0,200}}+ \)
      | (?<![.,]) \[ {_PLAIN}{{0,200}}+ \] (?={_PLAIN})  # at the end it is a footnote mark
      | < [0-9a-z]{{0,20}}+ : [\w:.-]{{1,60}}+ > (?=[0-9])  # in the DOIs of the 1990s
      | (?<=[/=_\#]) (?![\u3040-\u309f]) [{HAN_AND_KANA}]++  # hiragana starts a particle
    )++
    """,
    re.IGNORECASE | re.VERBOSE,
)
_MARKDOWN_LINK = re.compile(
    r"\[([^\[\]\n]{0,300}+)\]\(<?((?:[^\s()<>\[\]]++|\([^\s()]{0,200}+\))++)[ >)]"
)
# Tells a relative reference from code such as `handlers[name](event)`.
_PATH = re.compile(r"/|\.(?:md|html?|txt|pdf|rst)\b")
_TRAILING = ".,;:!?'*"

_START = re.compile(r"https?:|\bwww\.|\bdoi:10\.|(?<![0-9.])10\.[0-9]{4,9}(?:/|$)", re.IGNORECASE)
_UNFINISHED = re.compile(
    r"https?:/{0,2}(?:[\w-]++\.?)?|www\.(?:[\w-]++\.?)?|https?://www\.[\w-]++\.?"
    r"|(?:doi:|https?://(?:dx\.)?doi\.org/)(?:10(?:\.[0-9]*+/?)?)?|10\.[0-9]++/",
    re.IGNORECASE,
)
_STARTS_ANEW = re.compile(r"[(<\[]?(?:https?:|www\.|doi:|10\.[0-9]{4,9}/)", re.IGNORECASE)
_NUMBERING = re.compile(r"\[\w++\]|\(\w++\)[.,;:]?|[0-9]{1,3}[.)]|(?:[^\W\d]\.-?)++,?")
_LEADING_JOINT = re.compile(r"/.|[._?#&=%~-][a-zA-Z0-9]")
_INNER_JOINT = re.compile(r"\w[/_=?&%]|\w\.\w|[a-zA-Z][0-9]|[0-9]-\w|-\w++-")
_ENDINGS = frozenset("com org net edu gov io html htm php aspx pdf txt".split())


class Cut(Enum):
    """Whether an address at the end of a line goes on in the next."""

    NO = 0
    IF_LINE_IS_FULL = 1
    SURELY = 2


def written_links(text: str) -> Iterator[FoundLink]:
    """URLs, DOIs as https://doi.org/..., and Markdown links with their words as the anchor."""
    targets = set()
    for match in _MARKDOWN_LINK.finditer(text) if "](" in text else ():
        targets.add(match.start(2))
        is_image = text.endswith("!", 0, match.start())
        if not is_image and _PATH.search(match[2]):
            yield with_scheme(match[2]), *match.span(1), None, None, 0
    for match in _ADDRESS.finditer(text):
        start, address = match.start(), match[0].rstrip(_TRAILING)
        if start in targets or _is_stub(address):
            continue
        if match["doi"]:
            reference = "https://doi.org/" + quote(address, safe="/:;()%,+=@")
        else:
            reference = with_scheme(address)
        yield reference, start, start + len(address), None, None, 0


def _is_stub(address: str) -> bool:
    return address.endswith("://") or address.lower() == "www"


def with_scheme(reference: str) -> str:
    return f"http://{reference}" if reference[:4].lower() == "www." else reference


def address_in(word: str) -> str:
    """From where a URL or DOI starts in a word to the word's end, or nothing."""
    match = _START.search(word)
    return word[match.start() :] if match else ""


def cut_between(address: str, word: str, *, is_alone: bool) -> Cut:
    """Judge by spelling whether `word` is more of `address`. It may be alone on its line."""
    if address.lower().endswith("doi.org/") and word.startswith("10."):
        return Cut.SURELY
    if _STARTS_ANEW.match(word) or not word.isascii() or not word.strip("-*+>#|"):
        return Cut.NO
    if address.endswith((":", "/", ".")) and _UNFINISHED.fullmatch(address):
        return Cut.SURELY
    last, bare = address[-1], word.rstrip(_TRAILING + ")>")
    if last in "-_=&?%#~+(" or _LEADING_JOINT.match(word):
        return Cut.IF_LINE_IS_FULL
    if last in ",;>\"'" or address.count(")") > address.count("(") or not bare:
        return Cut.NO
    if _NUMBERING.fullmatch(word) and not is_alone:
        return Cut.NO
    is_doi = "doi" in address[:20].lower() or address.startswith("10.")
    if _INNER_JOINT.search(word) or (last == "." and bare in _ENDINGS):
        goes_on = True
    elif last in "./":
        is_fragment = bare[0].isdigit() or (is_alone and bare.islower())
        goes_on = is_fragment or (last == "/" and is_doi and is_alone)
    else:  # word processors break anywhere
        goes_on = is_alone and is_doi and bare.isdigit()
    return Cut.IF_LINE_IS_FULL if goes_on else Cut.NO
