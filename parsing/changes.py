"""Whether two texts of a page differ, adverts, clocks and counters aside."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from hubwalk.parsing.adverts import Markup
from hubwalk.parsing.maintext.paths import LineKind, kind_of
from hubwalk.parsing.templates import Line, Template, lines_of

_MOST_LOOKED_UP = (
    3_000  # characters that differ; more are no advert, and need no look at the markup
)
_LONGEST_STAMP = 160
_LABEL = re.compile(
    r"\W*(?:advert(?:isement)?s?|ads?|sponsored(?: \w+)?|promoted|anzeige|werbung|publicité"
    r"|publicidad|реклама|广告|廣告|広告)\s*(?:[:：|\]】–—-]|$)",
    re.IGNORECASE,
)
_COUNTS = re.compile(
    r"\b(?:generated|rendered|served|visitors?|visits|views|viewed|hits|online|today is|"
    r"(?:server|current|local) time|\d+ \w+ ago)\b|(?<!\d)\d\d?:\d\d:\d\d|访问|浏览|阅读",
    re.IGNORECASE,
)
_DATED = re.compile(r"\b(?:updated|modified|retrieved)\b.*(?:19|20)\d\d", re.IGNORECASE)
_FIGURES = re.compile(
    r"(?:\d[\d,.:]*|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun"
    r"|second|minute|hour|day|week)[a-z]*\b|\b[ap]m\b)+",
    re.IGNORECASE,
)
_FEWEST_PAGES = 3
# The share of a host's pages on which a place must change to count as rotating.
_OF_PAGES_FOR_A_BOX, _OF_NEARLY_ALL = 0.5, 0.9
_MOST_LINES, _MOST_CHARACTERS, _MOST_SHARE = 3, 300, 0.35


class Version(NamedTuple):
    title: str
    text: str
    paths: bytes
    template: Template

    def lines(self) -> list[Line]:
        return lines_of(self.text, self.paths) or [(0, line) for line in self.text.split("\n")]


class Slot(NamedTuple):
    """A place in the page's tree whose few words were exchanged for others."""

    path: int
    is_box: bool  # it stands apart from the text; else the host's pages all show the same there
    lines: frozenset[str]  # the old and the new
    is_figures: bool  # only those differ


class Difference(NamedTuple):
    similarity: float  # the share of the words that both have
    has_new_title: bool
    slots: list[Slot]
    is_only_slots: bool  # also if nothing differs but adverts and stamps


def difference(
    old: Version, new: Version, markups: Callable[[], tuple[Markup, Markup] | None]
) -> Difference | None:
    if (old.title, old.text) == (new.title, new.text):
        return None
    words = [Counter(it.text.split()) for it in (old, new)]
    shared = 2 * (words[0] & words[1]).total() / max(1, words[0].total() + words[1].total())
    if old.title != new.title:
        return Difference(shared, True, [], False)
    lines = [_without_stamps(it.lines()) for it in (old, new)]
    lost, gained = _exchanged(lines)
    size = sum(len(text) for _, text in (*lost, *gained))
    if 0 < size <= _MOST_LOOKED_UP and (found := markups()):
        # The choice of main text can tip when an advert does, so some lines only seem to differ.
        steady = {it for _, it in (*lost, *gained) if found[0].count(it) == found[1].count(it) > 0}
        lines = [
            [(path, it) for path, text in side if text not in steady and (it := markup.strip(text))]
            for side, markup in zip(lines, found, strict=True)
        ]
        lost, gained = _exchanged(lines)
    slots = {}
    for path in {path for path, _ in lost} & {path for path, _ in gained}:
        sides = [[line for line in side if line[0] == path] for side in (lost, gained)]
        kinds = {_kind(*it) for it in zip(sides, lines, (old, new), strict=True)}
        if None not in kinds:
            before, after = ([_FIGURES.sub("0", text) for _, text in side] for side in sides)
            texts = frozenset(text for side in sides for _, text in side)
            slots[path] = Slot(path, kinds == {"box"}, texts, before == after)
    rest = [
        [text for path, text in side if path not in slots or text not in slots[path].lines]
        for side in lines
    ]
    return Difference(shared, False, list(slots.values()), rest[0] == rest[1])


def _without_stamps(lines: list[Line]) -> list[Line]:
    """Lines that call themselves adverts go, and clocks and counters lose their figures."""
    return [
        (path, _FIGURES.sub("0", text) if _is_stamp(text) else text)
        for path, text in lines
        if not (len(text) <= _MOST_CHARACTERS and _LABEL.match(text))
    ]


def _is_stamp(text: str) -> bool:
    return len(text) <= _LONGEST_STAMP and bool(_COUNTS.search(text) or _DATED.search(text))


def _exchanged(lines: list[list[Line]]) -> list[list[Line]]:
    """Those that only the old has, and those that only the new has."""
    counts = [Counter(text for _, text in side) for side in lines]
    return [
        [it for it in side if own[it[1]] > other[it[1]]]
        for side, own, other in zip(lines, counts, counts[::-1], strict=True)
    ]


def _kind(own: list[Line], lines: list[Line], version: Version) -> str | None:
    path, size = own[0][0], sum(len(text) for _, text in own)
    if not path or size > min(_MOST_CHARACTERS, _MOST_SHARE * len(version.text)):
        return None
    is_apart = sum(it == path for it, _ in lines) <= _MOST_LINES
    is_body = path == max(lines, key=lambda line: len(line[1]))[0]
    if is_apart and not is_body and kind_of(path) == LineKind.PROSE:
        return "box"
    return "notice" if version.template.issuperset(own) else None


def rotating(differences: Iterable[Difference], pages: int) -> set[Slot]:
    """The slots that change all over a host, of which so many pages were compared.

    A box must also show words that other pages have too, or be a mere figure on nearly all.
    """
    slots = [slot for it in differences for slot in it.slots]
    places = Counter((slot.path, slot.is_box) for slot in slots)
    lines = Counter(line for slot in slots for line in slot.lines)

    def rotates(slot: Slot) -> bool:
        count, is_shared = places[slot.path, slot.is_box], any(lines[it] > 1 for it in slot.lines)
        share = _OF_PAGES_FOR_A_BOX if slot.is_box and is_shared else _OF_NEARLY_ALL
        return (is_shared or slot.is_figures) and count >= max(_FEWEST_PAGES, share * pages)

    return set(filter(rotates, slots))
