"""Who wrote a page."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from selectolax.lexbor import LexborNode

from hubwalk.parsing.excerpts import attribute, lines_of, nodes_inside, tidied
from hubwalk.parsing.metadata.byline import Byline, role_of
from hubwalk.parsing.metadata.dates import before_date
from hubwalk.parsing.metadata.declarations import Declarations
from hubwalk.parsing.metadata.headline import letters
from hubwalk.parsing.metadata.jsonld import Name, Schema

_META_NAMES = (
    "author dc.creator parsely-author sailthru.author article:author og:article:author og:author "
    "byl cxenseparse:author article_author authors dc.creator.personalname"
).split()
_BY = (
    r"(?:(?:written|posted|published|submitted|story|words|text|article|geschrieben|verfasst"
    r"|veröffentlicht|erstellt|(?:ein )?(?:beitrag|artikel)|pressemitteilung|"
    r"écrit|publié|escrito|publicado|scritto"
    r"|geschreven) )?(?:by|von|par|por|door)(?::| |$)"
    r"|(?:authors?|autor(?:in|en|a|e)?|auteur|автор|text|作者|著者) ?[:：]"
)
_LABEL = re.compile(
    rf"(?:{_BY}|(?:(?:about the )?author|autor(?:in)?)(?: |$)|(?-i:di) ) ?", re.IGNORECASE
)
_CREDIT = re.compile(rf"(?:^|[|·•–] |(?<=\d\d),? )(?:{_BY}) ?(.+)", re.IGNORECASE)
_AFTER_NAME = re.compile(
    r" ?[|·•(]| [-–—/@] ?| (?:on|am|in|at|for|le(?! [A-Z])|is|ist|für)(?: |$)"
    r"| ?(?:[Ll]ast )?(?:[Uu]pdated|[Pp]ublished|[Pp]osted|[Rr]eviewed|[Aa]ktualisiert|Follow)\b"
)
_BETWEEN_NAMES = re.compile(r" ?[;、] ?|,? (?:and|und|et|with|&) ")
_JOB = re.compile(
    r"\b(?:editor|writer|reporter|correspondent|director|manager|founder|contributor|specialist"
    r"|analyst|expert|head|president|redakteur(?:in)?|ceo|cto|vp)\b|^from ",
    re.IGNORECASE,
)
_SUFFIX = re.compile(r"(?:Ph\.?D|[JS]r|Inc|Ltd|[A-Z]{2,6})[.®]?|M\.D\.")
_ADDRESS = re.compile(r"://|^www\.|^[/@#]|\S@\S|[{}<>=]")
_ORGANIZATION = re.compile(
    r"\b(?:Academy|Administration|Agency|Association|Bureau|Cent(?:er|re)s?|College|Commission"
    r"|Committee|Council|Department|Foundation|Institutes?|Ministry|Museum|Office|Organi[sz]ation"
    r"|Services?|Society|Survey|Trust|Union|University)\b|(?:amt|institut|ministerium) für "
)
_PUNCTUATED = re.compile(r"[,|·•(]| [-–—/] ")
# A byline would be cut or split here: "Smith, JK", "Von Miller", "Marks & Spencer".
_ONE_NAME = re.compile(r"[\w'-]++, [\w. -]++|Von [\w-]++(?:, [\w. -]++)?|\w++ (?:&|and) \w++")
_AFFILIATION = re.compile(r" [|–—-] ")
_INVERTED = re.compile(r"[\w' -]++, ([\w.-]++)")
_NOBODY = frozenset(
    "admin administrator anonymous author authors autor by editor false guest home more name none "
    "null staff undefined unknown user webmaster share follow superuser "
    "posted published written updated veröffentlicht geschrieben verfasst unbenannt unbekannt "
    "cancel close reply".split()
)
_WEEKDAYS = frozenset(
    "mon tue wed thu fri sat sun monday tuesday wednesday thursday friday saturday sunday".split()
)
_PARTICLES = frozenset("al bin da de del della den der di do dos du el la le van von y zu".split())
_NOT_THE_NAME = re.compile(r"bio\b|descr|avatar|image|photo|job|role|position|social|label")
_MOST_AUTHORS = 100
_LONGEST_NAME, _LONGEST_DECLARED_NAME = 80, 200


def find_author(
    declared: Declarations, schema: Schema, byline: Byline, site_name: str | None
) -> str | None:
    """By the first source that names someone; the site itself only if none names another."""
    site_only = None
    for names in _sources(declared, schema, byline):
        if others := [name for name in names if letters(name) != letters(site_name or "")]:
            return joined(others)
        site_only = site_only or joined(names)
    return site_only


def joined(names: Iterable[str]) -> str | None:
    distinct: dict[str, str] = {}
    for name in names:
        distinct.setdefault(letters(name), name)
    return "; ".join(list(distinct.values())[:_MOST_AUTHORS]) or None


def declared_names(values: Iterable[str]) -> list[str]:
    """From fields of free text, which may hold one name, a list or a whole byline."""
    names = []
    for value in list(values)[:_MOST_AUTHORS]:
        for part in map(str.strip, tidied(value).split(";")):
            names += _whole_names([part]) if _is_one_name(part) else _names_in([part])
    return names


def _is_one_name(text: str) -> bool:
    if _ORGANIZATION.search(text):
        return not _PUNCTUATED.search(text)
    if _JOB.search(text):
        return False
    inverted = _INVERTED.fullmatch(text)
    return bool(_ONE_NAME.fullmatch(text) or (inverted and not _SUFFIX.fullmatch(inverted[1])))


def _whole_names(values: Iterable[str]) -> list[str]:
    """From fields that hold one name each, whatever words and commas are in it."""
    names = (_AFFILIATION.split(value, 1)[0].strip(" ,;") for value in values)
    names = (name.removeprefix("By ").removeprefix("by ") for name in names)
    return list(filter(_names_someone, names))


def _names_someone(name: str) -> bool:
    return (
        1 < len(name) <= _LONGEST_DECLARED_NAME
        and any(map(str.isalpha, name))
        and letters(name) not in _NOBODY
        and not _ADDRESS.search(name)
    )


def _names_in(values: Iterable[str]) -> list[str]:
    """From bylines, without labels, job titles and addresses. "Curie, Marie" stays one name."""
    names = []
    for value in list(values)[:_MOST_AUTHORS]:
        value = tidied(value)
        if label := _LABEL.match(value):
            value = value[label.end() :]
        for part in _BETWEEN_NAMES.split(value):
            names += _split_at_commas(name := _AFTER_NAME.split(part, 1)[0])
            if name != part and "(" not in part:
                break
    names = [name.strip(" ,:;-–—|") for name in names]
    return [
        name
        for name in names
        if len(name) <= _LONGEST_NAME
        and name.count(" ") < 8
        and letters(name) not in _WEEKDAYS
        and _names_someone(name)
    ]


def _split_at_commas(text: str) -> list[str]:
    first, *rest = [part.strip() for part in text.split(",")]
    # After a job title comes the employer; after a degree, perhaps the next author.
    rest = list(takewhile(lambda part: not _JOB.search(part), rest))
    rest = [part for part in rest if part and not _SUFFIX.fullmatch(part) and "@" not in part]
    if len(rest) == 1 and (" " not in first or first.split()[0] in _PARTICLES):
        return [f"{first}, {rest[0]}"]
    return [first, *(part for part in rest if _looks_like_name(part))]


def _sources(declared: Declarations, schema: Schema, byline: Byline) -> Iterator[list[str]]:
    yield _whole_names(declared.all("citation_author"))
    yield declared_names(declared.all("citation_authors"))
    yield from _credited(schema, "author")
    for name in _META_NAMES:
        yield declared_names(declared.all(name))
    yield from _credited(schema, "creator")
    for node in byline.author_nodes():
        yield _shown_names(node)
    for line in byline.lines:
        if credit := _CREDIT.search(line):
            yield list(filter(_looks_like_name, _names_in([before_date(credit[1])])))
    for selector in ("[itemprop~=author]", "a[rel~=author i]"):
        credits = [names for node in byline.items(selector) if (names := _shown_names(node))]
        if len({names[0] for names in credits}) <= 2:  # with more, the page lists others' work
            yield from credits
    if declared.first("twitter:label1") == "Written by":
        yield declared_names(declared.all("twitter:data1"))


def _credited(schema: Schema, key: str) -> Iterator[list[str]]:
    for texts in schema.values(key):
        yield [
            name
            for text in texts
            for name in (_whole_names if isinstance(text, Name) else declared_names)([text])
        ]


def _shown_names(node: LexborNode) -> list[str]:
    """Prefers the links or marked names inside, which come without the words around them."""
    if _NOT_THE_NAME.search(role := role_of(node)) and "byline" not in role:
        return []
    inside = [it for it in nodes_inside(node, 60) if it.is_element_node]
    marked = [it for it in inside if attribute(it, "itemprop") == "name"] or [
        it for it in inside if it.tag == "a" and "author" in role_of(it) + attribute(it, "href")
    ]
    if marked:
        texts = [attribute(it, "content") or _first_line(it) for it in marked]
    else:
        line = tidied(attribute(node, "content")) or _first_line(node)
        texts = [credit[1] if (credit := _CREDIT.search(line)) else line]
    names = _names_in(map(before_date, texts))
    if marked or node.tag == "a":  # a link to a profile, where people spell names as they like
        return [name for name in names if _looks_like_name(name) or _is_handle(name)]
    return [name for name in names if _looks_like_name(name) or name.replace("_", "").isalnum()]


def _first_line(node: LexborNode) -> str:
    lines = lines_of(nodes_inside(node), 200)
    return next((line for line in lines if not _LABEL.fullmatch(line)), "")


def _looks_like_name(text: str) -> bool:
    words = [word for word in text.split() if word not in _PARTICLES]
    if len(words) == 1:  # only where a script has neither spaces nor capitals
        return len(text) <= 8 and text.isalpha() and text.lower() == text.upper()
    return 1 < len(words) <= 5 and all(it[0].isalpha() and not it[0].islower() for it in words)


def _is_handle(text: str) -> bool:
    return " " not in text or (text.islower() and text.count(" ") == 1)
