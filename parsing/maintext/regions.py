"""The region that each block lies in: by the page's own markup, and else by the network."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hubwalk.core.records import Region
from hubwalk.parsing.layout import Ints, Layout
from hubwalk.parsing.maintext.cues import Cues, Floats
from hubwalk.parsing.maintext.outline import running
from hubwalk.parsing.maintext.paths import CONTAINERS
from hubwalk.parsing.maintext.tokens import tokenise
from hubwalk.parsing.tags import TAGS

Flags = NDArray[np.bool_]


class Mark(IntEnum):
    """What a box calls itself. Of several, the last here counts."""

    NONE = 0
    HEADER = 1
    NAVIGATION = 2
    SIDEBAR = 3
    COMMENTS = 4
    FOOTER = 5


# Only a word's first eight letters are compared.
MARK_WORDS = {
    Mark.HEADER: "header masthead topbar siteheader kopf cabecera",
    Mark.NAVIGATION: "nav navi navbar navigation navlist navlinks navmenu mainnav topnav subnav "
    "menu menue menubar mainmenu topmenu submenu megamenu breadcrumb crumbs pagination pager",
    Mark.SIDEBAR: "sidebar aside complementary sidenav sidemenu leftbar rightbar rail related "
    "blogroll seitenleiste",
    Mark.COMMENTS: "comment comments commentlist respond disqus kommentar comentario",
    Mark.FOOTER: "footer foot contentinfo colophon sitefooter pagefooter copyright",
}
# These also name topics: a restaurant's menu, related work, rail travel.
_DOUBTFUL_WORDS = "foot menu menue rail related"
# After these, a word tells what a box has or is about: "has-comments", "tag-navigation".
_QUALIFIERS = "category has no tag with without"
MARK_TAGS = {
    "header": Mark.HEADER,
    "nav": Mark.NAVIGATION,
    "aside": Mark.SIDEBAR,
    "footer": Mark.FOOTER,
}
REGION_OF_MARK = np.array(
    [Region.CONTENT, Region.NAVIGATION, *(Region[it.name] for it in [*Mark][2:])]
)
_OF_TAG = np.array([2 * MARK_TAGS[tag] + 1 if tag in MARK_TAGS else 0 for tag in TAGS])
# A body's or an article's classes tell what it has or is about, not what it is.
_MEANS_ITS_NAME = np.array([tag not in ("html", "body", "main", "article") for tag in TAGS])
_MAIN, _ARTICLE = TAGS.index("main"), TAGS.index("article")
_WORDS = {key: mark for mark, words in MARK_WORDS.items() for key in tokenise(words).keys.tolist()}
_KEYS = np.array(sorted(_WORDS), np.uint64)
_OF_KEY = 2 * np.array([_WORDS[key] for key in sorted(_WORDS)])
_OF_KEY += ~np.isin(_KEYS, tokenise(_DOUBTFUL_WORDS).keys)
_QUALIFYING = tokenise(_QUALIFIERS).keys
# numpy takes microseconds to find out that an enum's member is a number.
_NONE, _HEADER = map(int, (Mark.NONE, Mark.HEADER))
_CONTENT, _SIDEBAR, _FOOTER = map(int, (Region.CONTENT, Region.SIDEBAR, Region.FOOTER))
_PROSE_FROM, _WRAPPED_FROM = 40, 150  # sizes


class Placed(NamedTuple):
    marks: Ints  # of the outermost marked box around each block
    is_inside: Flags  # unmarked, and amid the main text


def placed(layout: Layout, cues: Cues, is_kept: Flags) -> Placed:
    marks = marks_of(layout, cues, is_kept)
    is_free = marks == _NONE
    is_inside = np.zeros(len(marks), np.bool_)
    is_text = is_kept & is_free
    prose = (is_text & (cues.sizes >= _PROSE_FROM)).nonzero()[0]
    if len(prose := prose if len(prose) else is_text.nonzero()[0]):
        first, last, outline = prose[0], prose[-1], cues.outline
        # Lists and paragraphs that go on in the text's own container, such as further reading.
        end = outline.ends[((outline.firsts <= first) & (outline.ends > last)).argmax()]
        depths = CONTAINERS.around(cues.paths)
        is_inside[first:end] = depths[first:end] <= depths[prose].min()
        is_inside[first:last] = True
    for box in (layout.tags == _MAIN).nonzero()[0][-1:]:
        is_inside[layout.firsts[box] : layout.ends[box]] = True
    return Placed(marks, is_inside & is_free)


def regions_of(place: Placed, is_kept: Flags, region_odds: Floats) -> Ints:
    guesses, start = region_odds.argmax(1), is_kept.argmax()
    # What stands before the text is a menu or a sidebar.
    guesses[:start] = region_odds[:start, _SIDEBAR:_FOOTER].argmax(1) + _SIDEBAR
    regions = np.where(place.marks, REGION_OF_MARK[place.marks], guesses)
    regions[(is_kept & (place.marks <= _HEADER)) | place.is_inside] = _CONTENT
    return regions


def marks_of(layout: Layout, cues: Cues, is_kept: Flags) -> Ints:
    places = _KEYS.searchsorted(cues.name_keys)
    words = (_KEYS.take(places, mode="clip") == cues.name_keys).nonzero()[0]
    names = cues.name_bounds.searchsorted(words, "right") - 1
    is_qualified = (cues.name_keys[words - 1, None] == _QUALIFYING).any(1)
    is_meant = ~is_qualified | (cues.name_bounds[names] == words)
    # Twice the mark, and one more if its word leaves no doubt.
    of_name = np.zeros(len(cues.name_bounds), np.int64)
    np.maximum.at(of_name, names, _OF_KEY[places[words]] * is_meant)
    of_box = of_name[cues.box_names] * _MEANS_ITS_NAME[layout.tags]
    of_box = np.maximum(of_box, _OF_TAG[layout.tags])

    boxes = of_box.nonzero()[0]
    firsts, ends = layout.firsts[boxes], layout.ends[boxes]
    marks, is_sure = np.divmod(of_box[boxes], 2)
    before = running(cues.sizes * is_kept)
    prose = running((cues.sizes - cues.linked) * is_kept)
    # <div class="has-sidebar"> wraps the article, and a header after its start is a section's.
    is_true = before[ends] - before[firsts] <= max(before[-1] / 2, _WRAPPED_FROM)
    is_true &= (is_sure == 1) | (prose[ends] - prose[firsts] < _PROSE_FROM)
    article = layout.firsts[layout.tags == _ARTICLE].min(initial=len(is_kept))
    is_true &= (marks != _HEADER) | ((before[firsts] < _PROSE_FROM) & (firsts < article))
    firsts, ends, marks = firsts[is_true], ends[is_true], marks[is_true]
    is_outermost = np.ones(len(firsts), np.bool_)
    is_outermost[:-1] = firsts[:-1] < np.minimum.accumulate(firsts[:0:-1])[::-1]
    steps = np.zeros(len(is_kept) + 1, np.int64)
    steps[firsts[is_outermost]] = marks[is_outermost]
    steps[ends[is_outermost]] -= marks[is_outermost]
    return steps[:-1].cumsum()
