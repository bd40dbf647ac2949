"""Finding a page's records: the boxes that repeat one tag path, such as posts and products."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import numpy as np

from hubwalk.parsing.dissection import Dissection
from hubwalk.parsing.maintext.outline import running
from hubwalk.parsing.maintext.paths import HEADINGS, TAG_NUMBERS
from hubwalk.parsing.maintext.regions import Mark
from hubwalk.parsing.tags import TAGS

Span = tuple[int, int]  # a first block, and the block after the last

_RECORD_TAGS = frozenset("article blockquote dd details div dl li p section table td tr".split())
_POST_NAMES = frozenset("blogpost blog-post entry hentry message post product result story".split())
_ITEM_NAME = re.compile(r"\b(?:post|entry|item|card|result|product|comment|teaser|message)(?!\S)")
_NO_KIND = re.compile(r"[_-]*\d+|\b(?:odd|even|first|last|alt|active)\b")
_LEAST_SHARE = 0.4  # of the page's likely content
_LEAST_LIKENESS = 0.6
# A list of products or results is its page's content, even if the network prefers the prose.
_LEAST_CHANCE, _LEAST_CHANCE_MARKED = 0.15, 0.01
_LONGEST_INTRO = 80  # characters, beside records that show no other sign of being ones
_SHORTEST_ARTICLE = 800  # characters; what repeats after it only goes with it
_POST_WORTH, _BARE_LINK_WORTH = 1.5, 0.1


class _Member(NamedTuple):
    span: Span
    classes: frozenset[str]
    is_item: bool  # by its tag or its name
    is_post: bool  # by a name that leaves no doubt


class _Sums:
    """Of a number for each block, over any span."""

    def __init__(self, values: np.ndarray) -> None:
        self._before: list[float] = running(values.astype(np.float64)).tolist()
        self.total = self._before[-1]

    def __call__(self, span: Span) -> float:
        return self._before[span[1]] - self._before[span[0]]


def record_spans(page: Dissection) -> list[Span]:
    """Two or more, in order; or none, as on a page with one article."""
    return _Finder(page).best()


class _Finder:
    def __init__(self, page: Dissection) -> None:
        cues, marks, is_kept = page.choice.cues, page.place.marks, page.choice.is_kept
        least = np.where(marks == Mark.NONE, _LEAST_CHANCE, _LEAST_CHANCE_MARKED)
        may_be_text = (marks == Mark.NONE) | (marks == Mark.COMMENTS)
        chances = np.maximum(page.choice.chances * may_be_text, least * (cues.hidden == 0))
        self._layout, self._paths, self._kin = page.layout, cues.paths.tolist(), cues.kin.tolist()
        self._is_heading = HEADINGS.around(cues.paths) > 0
        self._is_linked = cues.linked > 0.5 * cues.sizes
        self._mass = _Sums(cues.sizes * chances)
        self._prose = _Sums((cues.sizes - cues.linked) * ~self._is_heading * chances)
        self._kept, self._texts = _Sums(cues.sizes * is_kept), _Sums(cues.sizes > 0)
        self._links, self._own_links = _Sums(cues.linked > 0), _Sums(self._is_linked)
        self._headings = _Sums(self._is_heading)

    def best(self) -> list[Span]:
        score, best = 0.0, list[Span]()
        for spans, are_posts in self._candidates():
            covered = self._covered(spans, are_posts)
            # Likeness looks at each block, so it is left for those that could win.
            most = covered * _more_of(spans) * (_POST_WORTH if are_posts else 1)
            if most > score and (found := most * self._worth(spans, are_posts)) > score:
                score, best = found, spans
        return best

    def _candidates(self) -> Iterator[tuple[list[Span], bool]]:
        for members in self._by_path().values():
            by_class: defaultdict[str, list[_Member]] = defaultdict(list)
            for member in members:
                for name in sorted(member.classes) or [""]:
                    by_class[name].append(member)
            for alike in dict.fromkeys(map(tuple, by_class.values())):
                if len(alike) > 1 and self._are_items(alike):
                    yield [it.span for it in alike], all(it.is_post for it in alike)
        for spans in *self._within_links(), *self._under_linked_headings():
            yield spans, False

    def _by_path(self) -> dict[int, list[_Member]]:
        """The boxes that could be records, the outer ones first."""
        layout, found = self._layout, defaultdict(list)
        numbers, around = TAG_NUMBERS.tolist(), [(0, 0)]  # first block, and path
        spans = zip(layout.tags.tolist(), layout.firsts.tolist(), layout.ends.tolist(), strict=True)
        for node, (number, first, end) in reversed(list(zip(layout.nodes, spans, strict=True))):
            while first < around[-1][0]:
                around.pop()
            around.append((first, path := around[-1][1] + numbers[number]))
            if (tag := TAGS[number]) not in _RECORD_TAGS:
                continue
            if tag == "tr" and all(cell.tag == "th" for cell in node.iter()):
                continue
            names = _NO_KIND.sub("", (node.attributes.get("class") or "")[:200].lower())
            classes, span = frozenset(names.split()[:8]), (first, end)
            is_post = not classes.isdisjoint(_POST_NAMES)
            is_named = is_post or tag == "article" or bool(_ITEM_NAME.search(names))
            is_entry = tag in ("li", "tr")
            # A paragraph is no record, unless it is named as one, or is a link and its description.
            if self._texts(span) > (not (is_named or (is_entry and self._links(span)))):
                found[path].append(_Member(span, classes, is_named or is_entry, is_post))
        return {path: members[::-1] for path, members in found.items() if len(members) > 1}

    def _are_items(self, members: tuple[_Member, ...]) -> bool:
        """The sections of an article repeat a path too, but they hold no link of their own.

        They also leave some of the article outside them.
        """
        items = sum(it.is_item or self._own_links(it.span) > 0 for it in members)
        outside = self._kept.total - sum(self._kept(it.span) for it in members)
        return items > 0.7 * len(members) or outside < _LONGEST_INTRO

    def _covered(self, spans: list[Span], are_posts: bool) -> float:
        """How much of the likely content they hold; 0 if that is too little."""
        before = self._kept((0, spans[0][0]))
        if before > _SHORTEST_ARTICLE and before > 4 * sum(map(self._kept, spans)):
            return 0
        *rest, largest = sorted(map(self._mass, spans))
        if are_posts and sum(map(self._prose, spans)) > _LEAST_SHARE * self._prose.total:
            return max(sum(rest) + largest, _LEAST_SHARE * self._mass.total)
        # Wrappers repeat a path too, but one of them holds nearly all.
        covered = sum(rest) + min(largest, 4 * rest[-1])
        return covered if covered >= _LEAST_SHARE * self._mass.total else 0

    def _worth(self, spans: list[Span], are_posts: bool) -> float:
        """Up to 1: how alike they are, and whether each has one heading."""
        shapes = [
            {self._paths[it] for it in range(*span) if self._texts((it, it + 1))} for span in spans
        ]
        counts = Counter(path for shape in shapes for path in shape)
        usual = {path for path, count in counts.items() if count > len(spans) / 2}
        likeness = fmean(len(shape & usual) / len(shape | usual) for shape in shapes)
        # Records begin alike, which the halves of one record do not.
        leads = Counter(self._kin[first] for first, _ in spans).most_common(1)[0][1] / len(spans)
        headed = fmean(self._headings(span) == 1 for span in spans)
        if are_posts:
            likeness = leads = 1
        if max(likeness, headed) < _LEAST_LIKENESS:
            return 0
        are_bare = all(self._texts(span) == self._own_links(span) == 1 for span in spans)
        worth = (0.4 + 0.3 * likeness + 0.3 * leads) * (0.77 + 0.23 * headed)
        return worth * (_BARE_LINK_WORTH if are_bare and not are_posts else 1)

    def _within_links(self) -> list[list[Span]]:
        """Cards that are one link each, around several blocks."""
        layout, found = self._layout, defaultdict[int, list[Span]](list)
        starts = np.array([link[1] for link in layout.links], np.int64)
        firsts = (layout.starts.searchsorted(starts, "right") - 1).tolist()
        for first, (_, start, *_, last) in zip(firsts, layout.links, strict=True):
            if start >= 0 and self._texts((first, last + 1)) > 1:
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
