"""A page's JSON-LD, and what it says of the page itself in the terms of schema.org."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from hubwalk.parsing.metadata.declarations import MAX_VALUE_LENGTH, plain

JsonObject = dict[str, Any]

MAX_DEPTH = 40
_MOST_SCRIPTS = 200
_MOST_SUBJECTS = 5
_MOST_VALUES = 100
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_WORK = re.compile(
    r"(?:Article|Posting|Blog[pP]ost|Report|Recipe|HowTo|Question|Thesis|Dataset|Episode)$"
)
# A page may be about one of these, or only show it beside its own work.
_ITEM = re.compile(
    r"(?:Book|Chapter|Movie|Series|Course|SourceCode|Application|Document|APIReference|Guide"
    r"|Product|ProductGroup|Event|Game|Map|Manuscript|ShortStory|Artwork|Painting|Photograph"
    r"|Legislation|LearningResource|DataCatalog|Music(?:Album|Composition|Recording))$"
)
_CLIP = re.compile(r"(?:Video|Audio)Object$")
_PAGE = re.compile(r"Page$|CreativeWork$")
_REVIEW = re.compile(r"Review$")
_SITE = re.compile(r"Web[sS]ite$")


class Name(str):
    """The name of an object, such as a Person, as against free text."""


def read_json_ld(document: LexborHTMLParser) -> list[JsonObject]:
    """The top-level objects, as written. NaN and infinities become null."""
    objects = []
    for script in document.css("script[type*='ld+json' i]")[:_MOST_SCRIPTS]:
        source = script.text()
        # Around the JSON may stand the marks of a comment or of CDATA, or a semicolon.
        source = source.replace("<![CDATA[", "", 1) if "<![CDATA[" in source[:100] else source
        start = min((at for mark in "{[" if (at := source.find(mark)) >= 0), default=0)
        try:
            parsed = _storable(json.JSONDecoder(strict=False).raw_decode(source, start)[0])
        except (ValueError, RecursionError):
            continue
        objects += [item for item in _listed(parsed) if isinstance(item, dict)]
    return objects


def _storable(value: Any, depth: int = 0) -> Any:
    if isinstance(value, str):
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if depth > MAX_DEPTH:
        raise ValueError("nested too deeply")
    if isinstance(value, dict):
        return {_storable(key): _storable(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_storable(item, depth + 1) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _listed(value: Any) -> list[Any]:
    if isinstance(value, dict) and ("@list" in value or "@set" in value):
        value = value.get("@list") or value.get("@set")
    return value if isinstance(value, list) else [value]


def _is_a(thing: JsonObject, kind: re.Pattern[str]) -> bool:
    return any(isinstance(name, str) and kind.search(name) for name in _listed(thing.get("@type")))


class Schema:
    """Answers for the page's own work, not for the reviews, comments and teasers inside it."""

    def __init__(self, objects: list[JsonObject]) -> None:
        self._named: dict[str, JsonObject] = {}
        self._index(objects)
        things = objects + [it for top in objects for it in _listed(top.get("@graph"))]
        things = [thing for thing in things if isinstance(thing, dict)]
        pages = [thing for thing in things if _is_a(thing, _PAGE)][:_MOST_SUBJECTS]
        entities = [it for page in pages if isinstance(it := page.get("mainEntity"), dict)]
        works = [thing for thing in things + entities if _is_a(thing, _WORK)]
        reviews = [thing for thing in things if _is_a(thing, _REVIEW)]
        if len(reviews) == 1:  # several are those of a shop's customers
            works += reviews
        self._own = works[:_MOST_SUBJECTS] + pages
        items = [thing for thing in things + entities if _is_a(thing, _ITEM)]
        items = items or [thing for thing in (entities if pages else things) if _is_a(thing, _CLIP)]
        is_about_item = len(items) == 1 and not works  # several make a listing
        self._subjects = self._own + items if is_about_item else self._own
        self._sites = [thing for thing in things if _is_a(thing, _SITE)]

    def values(self, key: str) -> Iterator[list[str]]:
        """A property's texts or names, for each object that has it; the most specific first."""
        return filter(None, (self._texts(subject.get(key)) for subject in self._subjects))

    def first(self, key: str) -> str | None:
        return next((str(texts[0]) for texts in self.values(key)), None)

    def site_name(self) -> str | None:
        # The publisher of a book is not the site that describes it.
        holders = (self._sites, *(subject.get("publisher") for subject in self._own))
        return next((str(name) for holder in holders for name in self._texts(holder)), None)

    def _index(self, value: Any) -> None:
        if isinstance(value, dict):
            if isinstance(name := value.get("@id"), str) and "name" in value:
                self._named.setdefault(name, value)
            value = list(value.values())
        for item in value:
            if isinstance(item, dict | list):
                self._index(item)

    def _texts(self, value: Any) -> list[str]:
        texts = (self._text(item) for item in _listed(value)[:_MOST_VALUES])
        return list(filter(None, texts))

    def _text(self, value: Any) -> str:
        reference = value.get("@id") if isinstance(value, dict) and "name" not in value else value
        if isinstance(reference, str):
            value = self._named.get(reference, value)
        if not isinstance(value, dict):
            return plain(_literal(value))
        parts = (_literal(value.get(key)) for key in ("givenName", "familyName"))
        return Name(plain(_literal(value.get("name", value)) or " ".join(parts)))


def _literal(value: Any) -> str:
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict):
        value = value.get("@value")
    return value[:MAX_VALUE_LENGTH] if isinstance(value, str) else ""
