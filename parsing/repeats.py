"""Finding a page's records: the boxes that repeat one tag path, such as posts and products."""

import re
from collections import Counter, defaultdict
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np

from hubwalk.parsing.dissection import Dissection
from hubwalk.parsing.layout import TAGS
from hubwalk.parsing.maintext.outline import running
from hubwalk.parsing.maintext.paths import HEADINGS, TAG_NUMBERS
from hubwalk.parsing.maintext.regions import Mark

Span = tuple[int, int]  # a first block, and the block after the last

_RECORD_TAGS = frozenset("article blockquote dd details div dl li p section table td tr".split())
_RECORD_NAME = re.compile(
    r"\b(?:post|h?entry|item|card|result|product|comment|teaser|story|message)(?!\S)"
)
_NO_KIND = re.compile(r"[_-]*\d+|\b(?:odd|even|first|last|alt|active)\b")
_LEAST_SHARE = 0.4  # of the page's likely content
# A list of products or results is its page's content, even if the network prefers the prose.
_LEAST_CHANCE, _LEAST_CHANCE_MARKED = 0.15, 0.01
_LONGEST_INTRO = 80  # characters, beside records that show no other sign of being ones
_LEAST_LIKENESS = 0.6


class _Member(NamedTuple):
    span: Span
    classes: frozenset[str]
    is_item: bool  # by its tag or its name


def record_spans(page: Dissection) -> list[Span]:
    """Two or more, in order; or none, as on a page with one article."""
    return _Finder(page).best()


class _Finder:
    def __init__(self, page: Dissection) -> None:
        self._layout, cues = page.layout, page.choice.cues
        is_free = page.place.marks == Mark.NONE
        least = np.where(is_free, _LEAST_CHANCE, _LEAST_CHANCE_MARKED) * (cues.hidden == 0)
        self._mass = running(cues.sizes * np.maximum(page.choice.chances, least)).tolist()
        self._texts: list[int] = running((cues.sizes > 0).astype(np.int64)).tolist()
        self._links = running((cues.linked > 0).astype(np.int64)).tolist()
        self._is_heading = HEADINGS.around(cues.paths) > 0
        self._headings = running(self._is_heading.astype(np.int64)).tolist()
        self._is_linked = cues.linked > 0.5 * cues.sizes
        self._own_links = running(self._is_linked.astype(np.int64)).tolist()
        self._kept: list[float] = running(cues.sizes * page.choice.is_kept).tolist()
        self._paths, self._kin = cues.paths.tolist(), cues.kin.tolist()

    def best(self) -> list[Span]:
        best: tuple[float, list[Span]] = 0.0, []
        for members in self._by_path().values():
            # Each block is looked at once for each box around it, so only for promising ones.
            if not self._may_beat([it.span for it in members], best[0]):
                continue
            by_class: defaultdict[str, list[_Member]] = defaultdict(list)
            for member in members:
                for name in member.classes or [""]:
                    by_class[name].append(member)
            for alike in dict.fromkeys(map(tuple, by_class.values())):
                spans = [member.span for member in alike]
                if self._may_beat(spans, best[0]) and self._are_items(alike):
                    best = max(best, self._scored(spans), key=lambda it: it[0])
        for spans in *self._within_links(), *self._under_linked_headings():
            best = max(best, self._scored(spans), key=lambda it: it[0])
        return best[1]

    def _by_path(self) -> dict[int, list[_Member]]:
        """The boxes that could be records, the outer ones first."""
        layout, found = self._layout, defaultdict(list)
        numbers, around = TAG_NUMBERS.tolist(), [(0, 0)]  # first block, and path
        spans = zip(layout.tags.tolist(), layout.firsts.tolist(), layout.ends.tolist(), strict=True)
        for node, (tag, first, end) in reversed(list(zip(layout.nodes, spans, strict=True))):
            while first < around[-1][0]:
                around.pop()
            around.append((first, path := around[-1][1] + numbers[tag]))
            if TAGS[tag] in _RECORD_TAGS:
                names = _NO_KIND.sub("", (node.attributes.get("class") or "")[:200].lower())
                is_named = TAGS[tag] == "article" or bool(_RECORD_NAME.search(names))
                is_entry = TAGS[tag] in ("li", "tr")
                if self._is_whole(first, end, is_named=is_named, is_entry=is_entry):
                    classes = frozenset(names.split()[:8])
                    found[path].append(_Member((first, end), classes, is_named or is_entry))
        return {path: members[::-1] for path, members in found.items() if len(members) > 1}

    def _is_whole(self, first: int, end: int, *, is_named: bool, is_entry: bool) -> bool:
        """A paragraph is no record, unless it is a link with its description, or a post by name."""
        if (texts := self._texts[end] - self._texts[first]) != 1:
            return texts > 1
        return is_named or (is_entry and self._links[end] > self._links[first])

    def _are_items(self, members: tuple[_Member, ...]) -> bool:
        """The sections of an article repeat a path too, but they hold no link of their own.

        They also leave some of the article outside them.
        """
        own = self._own_links
        items = sum(it.is_item or own[it.span[1]] > own[it.span[0]] for it in members)
        inside = sum(self._kept[it.span[1]] - self._kept[it.span[0]] for it in members)
        return items > 0.7 * len(members) or self._kept[-1] - inside < _LONGEST_INTRO

    def _covered(self, spans: list[Span]) -> float:
        """Wrappers repeat a path too, but one of them holds nearly all."""
        *rest, largest = sorted(self._mass[end] - self._mass[first] for first, end in spans)
        return sum(rest) + min(largest, 4 * rest[-1]) if rest else 0.0

    def _may_beat(self, spans: list[Span], score: float) -> bool:
        covered = self._covered(spans)
        is_enough = covered > 0 and covered >= _LEAST_SHARE * self._mass[-1]
        return is_enough and covered * 1.3 * _more_of(spans) > score

    def _scored(self, spans: list[Span]) -> tuple[float, list[Span]]:
        shapes = [
            {self._paths[it] for it in range(*span) if self._texts[it + 1] > self._texts[it]}
            for span in spans
        ]
        counts = Counter(path for shape in shapes for path in shape)
        usual = {path for path, count in counts.items() if count > len(spans) / 2}
        likeness = fmean(len(shape & usual) / len(shape | usual) for shape in shapes)
        # Records begin alike, which the halves of one record do not.
        leads = Counter(self._kin[first] for first, _ in spans).most_common(1)[0][1] / len(spans)
        headed = fmean(self._headings[end] - self._headings[first] == 1 for first, end in spans)
        if max(likeness, headed) < _LEAST_LIKENESS or not self._may_beat(spans, 0):
            return 0.0, []
        worth = (0.4 + 0.3 * likeness + 0.3 * leads) * (1 + 0.3 * headed)
        return self._covered(spans) * worth * _more_of(spans), spans

    def _within_links(self) -> list[list[Span]]:
        """Cards that are one link each, around several blocks."""
        layout, found = self._layout, defaultdict[int, list[Span]](list)
        starts = np.array([link[1] for link in layout.links], np.int64)
        firsts = (layout.starts.searchsorted(starts, "right") - 1).tolist()
        for first, (_, start, *_, last) in zip(firsts, layout.links, strict=True):
            if start >= 0 and self._texts[last + 1] - self._texts[first] > 1:
                cards = found[self._paths[last]]
                if not cards or cards[-1][1] <= first:
                    cards.append((first, last + 1))
        return [cards for cards in found.values() if len(cards) > 1]

    def _under_linked_headings(self) -> list[list[Span]]:
        """Records without a box of their own: each runs from its heading, or <dt>, to the next."""
        layout, starts = self._layout, defaultdict(list)
        is_title = self._is_heading.copy()
        is_title[layout.firsts[layout.tags == TAGS.index("dt")]] = True
        for block in (is_title & self._is_linked).nonzero()[0].tolist():
            starts[self._paths[block]].append(block)
        found = []
        for blocks in starts.values():
            if len(blocks) > 1:
                spans = list(pairwise(blocks))
                usual, end = set(self._kin[blocks[-2] + 1 : blocks[-1]]), blocks[-1] + 1
                longest = max(after - first for first, after in spans)
                while end < min(len(self._kin), blocks[-1] + longest) and self._kin[end] in usual:
                    end += 1
                found.append([*spans, (blocks[-1], end)])
        return found


def _more_of(spans: list[Span]) -> float:
    """The cards of a grid are its records, and not its rows."""
    return float(len(spans) ** 0.1)
