"""Telling adverts, clocks and counters, by a page's markup and by their own words.

A real edit that is missed is worse than an advert that is reported, so every rule is narrow.
"""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

_KINDS = frozenset(
    "ad ads adv advert adverts advertisement advertisements advertising adbox adslot "
    "adunit adspace adzone adwrap adwrapper adcontainer adsbygoogle adsense dfp gpt "
    "sponsor sponsored promo promoted banner werbung anzeige timestamp clock counter "
    "hitcounter".split()
)
# A name is an advert's only if all its other parts are these: top-ad is one, and job-ad is not.
_PLACES = frozenset(
    "top bottom left right mid middle side sidebar header footer inline in article post "
    "content page box block slot unit space zone area wrap wrapper container holder div "
    "js c is google text link label native display leaderboard rotating rotator random "
    "mobile desktop main hit visitor view".split()
)
_PARTS = re.compile("[A-Z]?[a-z]+|[A-Z]+")
_CANDIDATES = "body [class], body [id], body [aria-label], body a[rel]"
_LONGEST, _MOST_SHARE, _LONGEST_LABELLED, _LONGEST_STAMP = 600, 0.7, 300, 160

_LABEL = re.compile(
    r"\W*(?:advert(?:isement)?s?|ads?|sponsored(?: content| links?| post)?|promoted|anzeige|werbung"
    r"|publicité|publicidad|реклама|广告|廣告|広告)(?:\s*[:：|\]】]|\s+[–—-]\s|\s*$)",
    re.IGNORECASE,
)
FIGURES = re.compile(
    r"\d[\d,.:]*(?:st|nd|rd|th|[tz]\b|t(?=\d))?|\b(?:january|february|march|april|may|june|july"
    r"|august|september|october|november|december|(?:mon|tues|wednes|thurs|fri|satur|sun)day|jan|feb"
    r"|mar|apr|jun|jul|aug|sept?|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun"
    r"|(?:second|minute|hour|day|week)s?|[ap]m|utc|gmt)\b",
    re.IGNORECASE,
)
_STAMP_WORDS = frozenset(
    "generated rendered served updated modified retrieved visitor visitors visits views "
    "viewed hits online today time now ago 访问量 浏览量 阅读量 点击量 访问次数 浏览次数".split()
)
_FILLING = frozenset(
    "this the page site was last on at in by server you are number no is it current local "
    "date has been times total users readers since ms s our and of".split()
)
_CLOCK = re.compile(r"(?<!\d)\d\d?:\d\d:\d\d")


def calls_itself_advert(line: str) -> bool:
    return len(line) <= _LONGEST_LABELLED and bool(_LABEL.match(line))


def is_stamp(line: str) -> bool:
    """Whether it says nothing but when the page was made, or how often it was seen."""
    if len(line) > _LONGEST_STAMP:
        return False
    words = set(re.findall(r"[^\W\d_]+", FIGURES.sub(" ", line).lower()))
    others = words - _STAMP_WORDS - _FILLING
    return len(others) <= 1 if _CLOCK.search(line) else not others and bool(words & _STAMP_WORDS)


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _is_named_advert(node: LexborNode) -> bool:
    for key in "class", "id", "aria-label", "rel":
        for name in (node.attrs.get(key) or "").split():
            parts = {part.lower() for part in _PARTS.findall(name)}
            if parts & _KINDS and parts <= _KINDS | _PLACES:
                return node.tag != "section"  # as in a privacy policy's "Advertising"
    return False


class Markup:
    """Texts are compared without their white space, which the main text has normalised."""

    def __init__(self, html: str) -> None:
        tree = LexborHTMLParser(html)
        tree.strip_tags(["script", "style", "template", "noscript"])
        self._text = _squeezed(tree.body.text() if tree.body else "")
        texts = [_squeezed(it.text()) for it in tree.css(_CANDIDATES) if _is_named_advert(it)]
        longest = min(_LONGEST, _MOST_SHARE * len(self._text))
        self._adverts = sorted((it for it in texts if 0 < len(it) <= longest), key=len)[::-1]

    def count(self, line: str) -> int:
        """How often it stands anywhere on the page."""
        return self._text.count(_squeezed(line))

    def strip(self, line: str) -> str:
        """Without the adverts in it. Empty if it stands only within them."""
        rest = squeezed = _squeezed(line)
        if 0 < self._text.count(squeezed) <= sum(it.count(squeezed) for it in self._adverts):
            return ""
        for advert in self._adverts:
            rest = rest.replace(advert, "") if self._text.count(advert) == 1 else rest
        return line if rest == squeezed else rest
