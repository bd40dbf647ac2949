"""Whatever is typed into a search, as a query. Nothing is a syntax error."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from hubwalk.core.errors import UsageError
from hubwalk.core.folding import search_terms
from hubwalk.core.sites import place_of, typed_site
from hubwalk.core.times import span_of

MOST_TERMS, MOST_NESTING, LONGEST_QUERY = 64, 20, 10_000
_TOKEN = re.compile(
    r"""(?P<minus>(?<![^\s(])-(?=[^\s-]))|(?P<mark>[()|])
    |(?P<title>(?i:title):(?=\())
    |(?P<field>(?i:site|title|after|since|before|until|date)):\s?(?P<value>"[^"]*"|[^\s()"]+)
    |"(?P<phrase>[^"]*)"|(?P<word>[^\s()"|]+)""",
    re.VERBOSE,
)
_OR_FOLLOWS = re.compile(r"\s*(?:OR\b|\|)").match
_PLAIN_MARKS = str.maketrans("“”„«»「」『』（）：", '"""""""""():')
_SHORTEST_STEM = 3
_ENDINGS = (  # that Porter's stemmer takes off
    "ing ed ies ation ator ization izer ize ity ility ical icate ance ence ant ent ement ment ion "
    "ism ous ive ful ness able ible ate al er ic"
).split()
log = logging.getLogger("hubwalk")


class Term(NamedTuple):
    """Words that must stand in a row."""

    words: str
    is_prefix: bool = False
    in_title: bool = False


class Site(NamedTuple):
    site: str
    path: str


class Not(NamedTuple):
    part: "Node"


class Group(NamedTuple):
    parts: "tuple[Node, ...]"
    needs_all: bool


Node = Term | Site | Not | Group
_Token = Node | str


@dataclass
class Query:
    text: str
    root: Node | None = None
    since: float | None = None
    until: float | None = None
    wanted: list[Term] = field(default_factory=list)  # the terms that are not negated, in order

    @property
    def has_dates(self) -> bool:
        return self.since is not None or self.until is not None


def parse_query(text: str) -> Query:
    query = Query(text[:LONGEST_QUERY].encode(errors="replace").decode())
    tokens = _tokens(query.text.translate(_PLAIN_MARKS), query)
    query.root = _Parser(_with_sound_operators(tokens)).sequence()
    query.wanted = list(dict.fromkeys(_wanted(query.root, is_negated=False)))
    return query


def _tokens(text: str, query: Query) -> list[_Token]:
    tokens: list[_Token] = []
    depth = ignored = terms = 0
    title_from = None  # the depth outside the brackets of a title:(...)
    for found in _TOKEN.finditer(text):
        token: _Token | None
        if found["title"]:
            title_from = depth if title_from is None else title_from
            continue
        negations = len(list(takewhile(("-", "NOT").__contains__, reversed(tokens))))
        if found["mark"] == "(" and depth == MOST_NESTING:
            token, ignored = None, ignored + 1
        elif found["mark"] == ")" and (ignored or not depth):
            token, ignored = None, max(0, ignored - 1)
        elif found["mark"]:
            token = found["mark"].replace("|", "OR")
            depth += (token == "(") - (token == ")")
            title_from = None if depth == title_from else title_from
        elif found["minus"]:
            token = "-"
        elif found["word"] in ("AND", "OR", "NOT"):
            token = found["word"]
        elif found["field"]:
            token = _field(found["field"].lower(), found["value"], query, negations % 2 == 1)
            is_joined = depth or tokens[-1:] == ["OR"] or _OR_FOLLOWS(text, found.end())
            if token is None and is_joined and query.has_dates:
                log.warning("%s holds for the whole query, whatever is around it.", found[0])
        else:
            words, in_title = found["word"] or found["phrase"], title_from is not None
            token = _words(words, is_phrase=not found["word"], in_title=in_title)
        if token is None:
            tokens = tokens if found["mark"] else tokens[: len(tokens) - negations]
        elif (terms := terms + _size(token)) > MOST_TERMS:
            log.warning("Only the first %d words of the query are used.", MOST_TERMS)
            tokens += filter(None, [_cut(token, MOST_TERMS - terms + _size(token))])
            break
        else:
            tokens.append(token)
    return tokens + [")"] * depth


def _size(token: _Token) -> int:
    if isinstance(token, Group):
        return sum(map(_size, token.parts)) if token.needs_all else 1
    return token.words.count(" ") + 1 if isinstance(token, Term) else int(isinstance(token, Site))


def _cut(token: _Token, words: int) -> Node | None:
    if isinstance(token, Term) and words:
        return token._replace(words=" ".join(token.words.split()[:words]))
    parts = []
    for part in token.parts if isinstance(token, Group) else ():
        if (words := words - _size(part)) >= 0:
            parts.append(part)
    return _group(parts, needs_all=True)


def _words(text: str, *, is_phrase: bool, in_title: bool = False) -> Node | None:
    """A run of Chinese is several words, and e-mail is a phrase."""
    terms = [Term(it, in_title=in_title) for it in search_terms(text, is_phrase=is_phrase)]
    if not (terms and text.endswith("*")):
        return _group(terms, needs_all=True)
    last = terms[-1]
    # The index holds stems, and universit* is longer than that of university.
    endings = {
        ending[length:]
        for ending in _ENDINGS * (len(last.words) > _SHORTEST_STEM)
        for length in range(1, len(ending))
        if last.words[_SHORTEST_STEM:].endswith(ending[:length])
    }
    completed = [last._replace(words=last.words + it) for it in sorted(endings)]
    any_form = _group([last._replace(is_prefix=True), *completed], needs_all=False)
    return _group([*terms[:-1], *filter(None, [any_form])], needs_all=True)


def _field(name: str, quoted: str, query: Query, is_negated: bool) -> Node | None:
    value = quoted.strip('"')
    if name == "title":
        return _words(value, is_phrase=value != quoted, in_title=True)
    try:
        if name == "site":
            site, path = place_of(value) or (typed_site(value), "")
            return Site(site, path)
        first, dots, last = value.partition("..")
        last = last if dots else first
        # Both ends are read before either is taken.
        since = span_of(first).start if first and name in ("after", "since", "date") else None
        until = span_of(last).end if last and name in ("until", "date") else None
        until = span_of(last).start - 1e-6 if name == "before" else until
    except UsageError as error:
        log.warning("%s:%s is searched for as words. %s", name, value, error)
        words = (_words(it, is_phrase=False) for it in (name, value))
        return _group([it for it in words if it], needs_all=True)
    if is_negated:
        if since is not None and until is not None:
            log.warning(
                "A range of dates cannot be left out, so %s:%s is passed over.", name, value
            )
            return None
        since, until = until and until + 1e-6, since and since - 1e-6
    query.since = max((it for it in (query.since, since) if it is not None), default=None)
    query.until = min((it for it in (query.until, until) if it is not None), default=None)
    return None


def _with_sound_operators(tokens: list[_Token]) -> list[_Token]:
    """Where nothing else is typed, they are words. The parser skips one without an operand."""
    if all(isinstance(it, str) for it in tokens):
        return [Term(it) for it in tokens if isinstance(it, str) and it.isalpha()]
    return ["NOT" if it == "-" else it for it in tokens]


def _group(parts: Sequence[Node], *, needs_all: bool) -> Node | None:
    return Group(tuple(parts), needs_all) if len(parts) > 1 else next(iter(parts), None)


class _Parser:
    """NOT binds closest, then AND, then OR. Parts that only stand side by side come last."""

    def __init__(self, tokens: list[_Token]) -> None:
        self._tokens = tokens[::-1]

    def _take(self, word: str) -> bool:
        is_next = self._tokens[-1:] == [word]
        del self._tokens[len(self._tokens) - is_next :]
        return is_next

    def sequence(self) -> Node | None:
        parts: list[Node] = []
        while self._tokens and not self._take(")"):
            parts += filter(None, [self._joined("OR")])
        # No page is on two sites, so either is meant.
        sites = _group([it for it in parts if isinstance(it, Site)], needs_all=False)
        others = [it for it in parts if not isinstance(it, Site)]
        return _group([*others, *filter(None, [sites])], needs_all=True)

    def _joined(self, operator: str) -> Node | None:
        parts: list[Node] = []
        while True:
            parts += filter(None, [self._joined("AND") if operator == "OR" else self._operand()])
            if not self._take(operator):
                return _group(parts, needs_all=operator == "AND")

    def _operand(self) -> Node | None:
        is_negated, node = False, None
        while self._take("NOT"):
            is_negated = not is_negated
        if self._take("("):
            node = self.sequence()
        elif self._tokens and not isinstance(token := self._tokens[-1], str):
            node = token
            self._tokens.pop()
        return Not(node) if node and is_negated else node


def _wanted(node: Node | None, *, is_negated: bool) -> list[Term]:
    if isinstance(node, Group):
        return [term for part in node.parts for term in _wanted(part, is_negated=is_negated)]
    if isinstance(node, Not):
        return _wanted(node.part, is_negated=not is_negated)
    return [node] if isinstance(node, Term) and not is_negated else []
