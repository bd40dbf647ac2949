"""What a page or a document says about itself."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from hubwalk.core.urls import Base
from hubwalk.parsing.excerpts import attribute, excerpt, tidied
from hubwalk.parsing.metadata.authors import declared_names, find_author, joined
from hubwalk.parsing.metadata.byline import Byline
from hubwalk.parsing.metadata.dates import declared_date
from hubwalk.parsing.metadata.declarations import MAX_VALUE_LENGTH, Declarations
from hubwalk.parsing.metadata.headline import logo_text, split_title
from hubwalk.parsing.metadata.jsonld import JsonObject, Schema, read_json_ld
from hubwalk.parsing.metadata.language import language_of
from hubwalk.parsing.metadata.media import Media, read_media
from hubwalk.parsing.metadata.published import find_published

MAX_KEYWORDS = 100
_LONGEST_KEYWORD = 100
_BETWEEN_KEYWORDS = re.compile(r"[,;，；、،؛]")
_TITLES = ("citation_title", "og:title", "twitter:title", "dc.title")
_DESCRIPTIONS = ("description", "og:description", "twitter:description", "dc.description")
_KEYWORDS = ("keywords", "news_keywords", "citation_keywords", "dc.subject", "article:tag")
_LANGUAGES = ("content-language", "dc.language", "citation_language", "og:locale", "language")


class Metadata(NamedTuple):
    headline: str  # the title without the site's name
    site_name: str | None
    language: str | None  # ISO 639-1
    author: str | None  # several are joined by "; "
    published: str | None  # YYYY-MM-DD
    description: str | None
    keywords: list[str]
    dublin_core: dict[str, list[str]]  # by term, without its prefix: "creator", "date.issued"
    open_graph: dict[str, list[str]]  # by property, with its prefix: "og:image", "article:tag"
    json_ld: list[JsonObject]
    media: list[Media]


def read_metadata(
    document: LexborHTMLParser, base: Base, url: str | None, title: str, text: str
) -> Metadata:
    """`title` is the page's <title>, and `text` its main text."""
    declared = Declarations(document)
    json_ld = read_json_ld(document)
    schema = Schema(json_ld)
    title = tidied(title)
    titles = list(filter(None, [*map(declared.first, _TITLES), schema.first("headline")]))
    headline, site_name = split_title(
        title,
        [*titles, *filter(None, map(excerpt, document.css("h1")[:3]))],
        declared.first("og:site_name") or schema.site_name() or declared.first("application-name"),
        url,
        logo_text(document, title, titles),
    )
    tags = _language_tags(document, declared, schema)
    language = language_of(text, tags)
    locale = next(iter(tags), "en").lower().replace("_", "-")
    month_first = language in ("en", None) and locale in ("en", "en-us")
    byline = Byline(document, headline)
    return Metadata(
        headline=headline,
        site_name=site_name,
        language=language,
        author=find_author(declared, schema, byline, site_name),
        published=find_published(declared, schema, byline, url, text, month_first=month_first),
        description=declared.first(*_DESCRIPTIONS)
        or schema.first("description")
        or declared.first("dc.abstract", "citation_abstract"),
        keywords=_keywords([*declared.each(*_KEYWORDS), *next(schema.values("keywords"), [])]),
        dublin_core=declared.dublin_core,
        open_graph=declared.open_graph,
        json_ld=json_ld,
        media=read_media(document, base, url),
    )


def document_metadata(title: str, text: str, properties: Mapping[str, str]) -> Metadata:
    """For a PDF, with the entries of its information dictionary, or for plain text, with none."""

    def entry(name: str) -> str:
        value = properties.get(name, "").replace("\0", "")
        return tidied(value.encode(errors="replace").decode(), MAX_VALUE_LENGTH)

    return Metadata(
        headline=title,
        site_name=None,
        language=language_of(text),
        author=joined(declared_names([entry("Author")])),
        published=declared_date(entry("CreationDate")),
        description=entry("Subject") or None,
        keywords=_keywords([entry("Keywords")]),
        dublin_core={},
        open_graph={},
        json_ld=[],
        media=[],
    )


def _language_tags(document: LexborHTMLParser, declared: Declarations, schema: Schema) -> list[str]:
    root = document.root
    tags = [attribute(root, name) for name in ("lang", "xml:lang")] if root else []
    return list(filter(None, [*tags, *declared.each(*_LANGUAGES), schema.first("inLanguage")]))


def _keywords(lists: Iterable[str]) -> list[str]:
    distinct: dict[str, str] = {}
    for words in lists:
        for keyword in map(str.strip, _BETWEEN_KEYWORDS.split(words)):
            if 0 < len(keyword) <= _LONGEST_KEYWORD:
                distinct.setdefault(keyword.casefold(), keyword)
    return list(distinct.values())[:MAX_KEYWORDS]
