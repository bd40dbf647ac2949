"""What a page declares in <meta> and <link>: plain names, Dublin Core and OpenGraph."""

import html
import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser

from hubwalk.parsing.excerpts import tidied

MAX_VALUE_LENGTH = 5_000
_MOST_TAGS = 5_000
_MOST_NAMES = 8  # in one attribute, as RDFa and microdata allow
# The namespaces of https://ogp.me, and that of shops.
_OPEN_GRAPH = ("og:", "article:", "book:", "music:", "profile:", "video:", "product:")
_DUBLIN_CORE_SCHEMAS = ("purl.org/dc/elements/", "purl.org/dc/terms")
_PREFIXED = re.compile(r"([\w-]++)[.:](.+)")
# Only with its semicolon: the "&copy=" of a URL is no character reference.
_REFERENCE = re.compile(r"&(?:#\d{1,7}|#x[\da-fA-F]{1,6}|[a-zA-Z]{2,8});")
_TAG = re.compile(r"</?(?:a|b|br|div|em|i|p|span|strong)\b[^<>]*+>")
# Without one of these, angle brackets are part of the text: "the <a> element", "a<b and c>d".
_MARKUP = re.compile(r"</[a-z]++>|<br ?/?>|^<p>|<[a-z]++ [a-z-]++=")


def plain(value: str) -> str:
    """Templates escape twice, or leave markup in a value."""
    value = _REFERENCE.sub(lambda found: html.unescape(found[0]), value[:MAX_VALUE_LENGTH])
    return tidied(_TAG.sub(" ", value) if _MARKUP.search(value) else value, MAX_VALUE_LENGTH)


class Declarations:
    """Names are in lower case. Each has a list of values, in the order of the page."""

    def __init__(self, document: LexborHTMLParser) -> None:
        self._values: dict[str, list[str]] = {}
        self._dublin_core_prefixes = {"dc", "dct", "dcterms"}
        for node in document.css("meta[content], link[rel*='.']")[:_MOST_TAGS]:
            attributes = node.attributes
            if node.tag == "link":
                self._add_link((attributes.get("rel") or "").lower(), attributes.get("href") or "")
            elif content := plain(attributes.get("content") or ""):
                names = [(attributes.get(key) or "").strip() for key in ("name", "http-equiv")]
                names += (attributes.get("property") or "").split()[:_MOST_NAMES]
                if node.parent and node.parent.tag == "head":  # elsewhere, of some other item
                    names += (attributes.get("itemprop") or "").split()[:_MOST_NAMES]
                for name in dict.fromkeys(name.lower() for name in names if name):
                    self._values.setdefault(name, []).append(content)
        self.open_graph = {
            name: values for name, values in self._values.items() if name.startswith(_OPEN_GRAPH)
        }
        self.dublin_core = self._dublin_core()

    def all(self, name: str) -> list[str]:
        """`dc.title` stands for the term under any Dublin Core prefix."""
        if name.startswith("dc."):
            return self.dublin_core.get(name[3:], [])
        return self._values.get(name, [])

    def each(self, *names: str) -> Iterator[str]:
        return (value for name in names for value in self.all(name))

    def first(self, *names: str) -> str | None:
        return next(self.each(*names), None)

    def _add_link(self, rel: str, reference: str) -> None:
        """DC-HTML lets a page choose its prefix, and gives values that are URIs as links."""
        for name in rel.split()[:_MOST_NAMES]:
            if name.startswith("schema."):
                if any(schema in reference.lower() for schema in _DUBLIN_CORE_SCHEMAS):
                    self._dublin_core_prefixes.add(name.removeprefix("schema."))
            elif "." in name and (value := tidied(reference, MAX_VALUE_LENGTH)):
                self._values.setdefault(name, []).append(value)

    def _dublin_core(self) -> dict[str, list[str]]:
        terms: dict[str, dict[str, None]] = {}
        for name, values in self._values.items():
            if (found := _PREFIXED.match(name)) and found[1] in self._dublin_core_prefixes:
                terms.setdefault(found[2], {}).update(dict.fromkeys(values))
        return {term: list(values) for term, values in terms.items()}
