"""Whether two texts of a page differ, adverts and counters aside."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from hubwalk.parsing.maintext.paths import LineKind, kind_of
from hubwalk.parsing.templates import Line, Template, lines_of

_FEWEST_PAGES = 3
# The share of a host's pages on which a place must change to count as rotating.
_OF_PAGES_FOR_A_BOX, _OF_PAGES_FOR_A_NOTICE = 0.5, 0.9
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
    is_notice: bool  # the host's pages all show the same there; else it is a box of its own


class Difference(NamedTuple):
    similarity: float  # the share of the words that both have
    has_new_title: bool
    slots: frozenset[Slot]
    is_only_slots: bool


def difference(old: Version, new: Version) -> Difference | None:
    if (old.title, old.text) == (new.title, new.text):
        return None
    lines = old.lines(), new.lines()
    counts = [Counter(text for _, text in side) for side in lines]
    lost, gained = (
        [it for it in side if own[it[1]] > other[it[1]]]
        for side, own, other in zip(lines, counts, counts[::-1], strict=True)
    )
    slots = {}
    for path in {path for path, _ in lost} & {path for path, _ in gained}:
        kinds = {_kind(path, *it) for it in zip((lost, gained), lines, (old, new), strict=True)}
        if None not in kinds:
            slots[path] = Slot(path, "notice" in kinds)
    rest = (
        [text for path, text in side if path not in slots or (path, text) not in exchanged]
        for side, exchanged in zip(lines, map(set, (lost, gained)), strict=True)
    )
    words = [Counter(it.text.split()) for it in (old, new)]
    shared = 2 * (words[0] & words[1]).total() / max(1, words[0].total() + words[1].total())
    is_only_slots = old.title == new.title and next(rest) == next(rest)
    return Difference(shared, old.title != new.title, frozenset(slots.values()), is_only_slots)


def _kind(path: int, differing: list[Line], lines: list[Line], version: Version) -> str | None:
    own = [line for line in differing if line[0] == path]
    size = sum(len(text) for _, text in own)
    if not path or size > min(_MOST_CHARACTERS, _MOST_SHARE * len(version.text)):
        return None
    is_apart = sum(it == path for it, _ in lines) <= _MOST_LINES
    is_body = path == max(lines, key=lambda line: len(line[1]))[0]
    if is_apart and not is_body and kind_of(path) == LineKind.PROSE:
        return "box"
    return "notice" if version.template.issuperset(own) else None


def rotating(differences: Iterable[Difference], pages: int) -> set[Slot]:
    """The slots that change all over a host, of which so many pages were compared."""
    counts = Counter(slot for it in differences for slot in it.slots)
    return {
        slot
        for slot, count in counts.items()
        if count >= _FEWEST_PAGES
        and count >= pages * (_OF_PAGES_FOR_A_NOTICE if slot.is_notice else _OF_PAGES_FOR_A_BOX)
    }
