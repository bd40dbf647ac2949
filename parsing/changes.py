"""Whether two texts of a page differ, adverts, clocks and counters aside."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from hubwalk.parsing.adverts import FIGURES, Markup, calls_itself_advert, is_stamp
from hubwalk.parsing.maintext.paths import LineKind, kind_of
from hubwalk.parsing.templates import Line, Template, lines_of

_MOST_LOOKED_UP = (
    3_000  # characters that differ; more are no advert, and need no look at the markup
)
_MONEY = re.compile("[$€£¥%]")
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
    old: frozenset[str]
    new: frozenset[str]
    is_count: bool  # only figures differ, and they are no prices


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
            before, after = ([FIGURES.sub("0", text) for _, text in side] for side in sides)
            texts = [frozenset(text for _, text in side) for side in sides]
            is_count = before == after and not _MONEY.search("".join(after))
            slots[path] = Slot(path, kinds == {"box"}, texts[0], texts[1], is_count)
    rest = [
        [
            text
            for path, text in side
            if path not in slots or text not in slots[path].old | slots[path].new
        ]
        for side in lines
    ]
    return Difference(shared, False, list(slots.values()), rest[0] == rest[1])


def _without_stamps(lines: list[Line]) -> list[Line]:
    """Lines that call themselves adverts go, and clocks and counters lose their figures."""
    return [
        (path, FIGURES.sub("0", text) if is_stamp(text) else text)
        for path, text in lines
        if not calls_itself_advert(text)
    ]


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

    Nearly all must show the same there, or a mere count. Half will do for a box if what one page
    has lost turns up on another.
    """
    slots = [slot for it in differences for slot in it.slots]
    places = Counter((slot.path, slot.is_box) for slot in slots)
    lines = Counter(line for slot in slots for line in slot.old | slot.new)
    gained = {(slot.path, line) for slot in slots for line in slot.new}
    revolving = {it.path for it in slots if any((it.path, line) in gained for line in it.old)}

    def rotates(slot: Slot) -> bool:
        count = places[slot.path, slot.is_box]
        if count < _FEWEST_PAGES:
            return False
        if slot.is_box and slot.path in revolving:
            return count >= _OF_PAGES_FOR_A_BOX * pages
        is_shared = any(lines[it] > 1 for it in slot.old | slot.new)
        return (is_shared or slot.is_count) and count >= _OF_NEARLY_ALL * pages

    return set(filter(rotates, slots))
