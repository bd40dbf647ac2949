"""What a page's own markup calls an advert, a clock or a counter."""

import re

from selectolax.lexbor import LexborHTMLParser

_NAMED = re.compile(
    r"(?<![a-z])(?:ads?|adv|advert[a-z]*|ad(?:box|slot|unit|space|zone|wrap[a-z]*|container)"
    r"|adsbygoogle|adsense|dfp|sponsor[a-z]*|promo(?:tion|ted)?s?|banners?|werbung|anzeige"
    r"|timestamp|clock|(?:hit|visitor|view)?counter)(?![a-z])"
)
_NEGATED = re.compile(r"(?:has|with|no|without)[-_]\S*|\S*-free")  # as in class="has-ads"
_CAMEL_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")
_CANDIDATES = "body [class], body [id], body [aria-label], body a[rel]"
_LONGEST, _MOST_SHARE = 600, 0.7


def _squeezed(text: str) -> str:
    return "".join(text.split())


class Markup:
    """Texts are compared without their white space, which the main text has normalised."""

    def __init__(self, html: str) -> None:
        tree = LexborHTMLParser(html)
        tree.strip_tags(["script", "style", "template", "noscript"])
        self._text = _squeezed(tree.body.text() if tree.body else "")
        self._adverts = set()
        for node in tree.css(_CANDIDATES):
            names = " ".join(
                node.attrs.get(it) or "" for it in ("class", "id", "aria-label", "rel")
            )
            if _NAMED.search(_NEGATED.sub("", _CAMEL_HUMP.sub("-", names).lower())):
                text = _squeezed(node.text())
                if 0 < len(text) <= min(_LONGEST, _MOST_SHARE * len(self._text)):
                    self._adverts.add(text)

    def count(self, line: str) -> int:
        """How often it stands anywhere on the page."""
        return self._text.count(_squeezed(line))

    def strip(self, line: str) -> str:
        """Without the adverts in it. Empty if it lies within one."""
        rest = squeezed = _squeezed(line)
        for advert in sorted(self._adverts, key=len, reverse=True):
            if squeezed in advert:
                return ""
            rest = rest.replace(advert, "") if self._text.count(advert) == 1 else rest
        return line if rest == squeezed else rest
