"""Which of a page's blocks are its main text, and that text."""

from typing import NamedTuple

import numpy as np

from hubwalk.core.records import Region
from hubwalk.core.steps import Steps
from hubwalk.parsing.layout import LINE_BREAK, Ints, Layout, collapsed
from hubwalk.parsing.maintext.cues import Cues, Floats, cues_of
from hubwalk.parsing.maintext.network import Model, inputs_of, scores
from hubwalk.parsing.maintext.outline import running
from hubwalk.parsing.maintext.paths import CODE, HEADINGS, stored_paths, tag_table
from hubwalk.parsing.maintext.regions import Flags, Mark, marks_of, placed
from hubwalk.parsing.tags import TAGS

_H1, _ITEM, _ROW, _TABLE = map(TAGS.index, ("h1", "li", "tr", "table"))
_IS_CELL = tag_table("caption td th")
# By `Cues.hidden`. A hidden panel can be the page's text: a tab, or all of it until a script runs.
_ODDS_IF_HIDDEN = np.array([1, 0.1, 1e-5], np.float32)
_BENEFIT_OF_DOUBT = 3  # characters; on a page of a few words, any of them may be the text
_FEW_WORDS = 500  # characters
# With a longer cell, a row lays the page out and holds no data, and a table may.
_LONGEST_IN_ROW, _LONGEST_IN_TABLE = 300, 80
_SHORTEST_ARTICLE = 150  # characters
# The network takes 2 kB for each. A page with more is a table or a list, and all of it is text.
MOST_JUDGED_BLOCKS = 100_000
_SHORTEST_LINK_LIST = 6
_HEADLINE_REACH = 12  # blocks between a headline and its text


class Choice(NamedTuple):
    cues: Cues
    chances: Floats  # of each block: that it is main text
    region_odds: Floats
    is_kept: Flags
    joins_row: Flags  # a cell that follows another in a row of data


def choose(layout: Layout, title: str, model: Model) -> Steps[Choice]:
    cues = yield from cues_of.steps(layout, title)
    yield None
    if is_judged := layout.block_count <= MOST_JUDGED_BLOCKS:
        inputs = inputs_of(layout, cues, model.rows)
        yield None
        odds = scores(inputs, model.weights)
        yield None
    else:
        odds = np.zeros((layout.block_count, 1 + len(Region)), np.float32)
    chances = 0.5 + 0.5 * np.tanh(0.5 * odds[:, 0])
    chances += _BENEFIT_OF_DOUBT / ((size := cues.sizes.sum()) + 10)
    shown = _ODDS_IF_HIDDEN[cues.hidden]
    chances *= shown / (1 + (shown - 1) * np.minimum(chances, 0.999))
    _leave_out_comments(layout, cues, chances)
    joins_row = _even_out_tables(layout, cues, chances)
    is_kept = likeliest(chances, cues.sizes, joins_row)
    # The parts of a page of few words all look alike, and its markup tells more.
    if size < _FEW_WORDS or not is_judged:
        marks = marks_of(layout, cues, is_kept)
        is_in_header = (marks == Mark.HEADER) & (HEADINGS.around(cues.paths) == 0)
        chances[(marks > Mark.HEADER) | is_in_header] *= 0.01
        is_kept = likeliest(chances, cues.sizes, joins_row)
    if cues.sizes @ is_kept < _SHORTEST_ARTICLE:  # a list of links after a few words is their point
        is_listed = np.zeros_like(is_kept)
        is_listed[layout.firsts[layout.tags == _ITEM]] = True
        is_listed &= (
            placed(layout, cues, is_kept).is_inside & (cues.linked > 0) & (cues.hidden == 0)
        )
        is_kept |= is_listed & (is_listed.sum() >= _SHORTEST_LINK_LIST)
    return Choice(cues, chances, odds[:, 1:], is_kept, joins_row)


def _leave_out_comments(layout: Layout, cues: Cues, chances: Floats) -> None:
    """Under an article. Where they far outweigh it, they look like a forum's posts."""
    for box in cues.comment_lists:
        first, end = layout.firsts[box], layout.ends[box]
        if end - first > 1 and chances[first:end].max() > 0.2:
            sizes = (cues.sizes - cues.linked)[:first]
            if sizes @ ((chances[:first] > 0.2) & (sizes > 60)) >= _SHORTEST_ARTICLE:
                chances[first:end] *= 0.01


def likeliest(chances: Floats, sizes: Floats, joins_row: Flags) -> Flags:
    """The blocks that give the highest expected F1: those above half of it (Lipton et al., 2014).

    So a page with any text keeps some. A row keeps its empty cells.
    """
    chances = chances * (sizes > 0)
    order = chances.argsort()[::-1]
    found = (chances * sizes)[order].cumsum()
    half_f1 = (found / (sizes[order].cumsum() + found[-1] + 1e-6)).max()
    is_kept: Flags = (chances >= half_f1) & (sizes > 0)
    if joins_row.any():
        lines = (~joins_row).cumsum()
        is_kept = np.bincount(lines, is_kept)[lines] > 0
    return is_kept


def _even_out_tables(layout: Layout, cues: Cues, chances: Floats) -> Flags:
    """A row of data is kept or dropped whole, and so is a table of short cells."""
    joins_row = np.zeros(len(chances), np.bool_)
    if not (layout.tags == _ROW).any():
        return joins_row
    is_cell = joins_row.copy()
    is_cell[layout.firsts[_IS_CELL[layout.tags] & (layout.ends - layout.firsts == 1)]] = True
    links = np.diff(layout.tallies[:, 1], prepend=0)
    is_cell &= (cues.hidden == 0) & ((links < 3) | (cues.linked < 0.8 * cues.sizes))  # or a menu
    masses, sizes = running(chances * (cues.sizes + 1.0)), running(cues.sizes + 1.0)
    for tag, longest in (_ROW, _LONGEST_IN_ROW), (_TABLE, _LONGEST_IN_TABLE):
        others = running((~is_cell | (cues.sizes > longest)).astype(np.int64))
        boxes, done = (layout.tags == tag) & (others[layout.firsts] == others[layout.ends]), 0
        for first, end in zip(
            layout.firsts[boxes].tolist(), layout.ends[boxes].tolist(), strict=True
        ):
            if first >= done:  # or it holds another
                chances[first:end] = (masses[end] - masses[first]) / (sizes[end] - sizes[first])
                done = end
                if tag == _ROW:
                    joins_row[first + 1 : end] = True
    return joins_row


def headline_of(layout: Layout, choice: Choice) -> range:
    """The blocks of the <h1> that the main text follows, or begins with."""
    boxes, start = (layout.tags == _H1).nonzero()[0], int(choice.is_kept.argmax())
    near = [box for box in boxes.tolist() if 0 <= start - layout.firsts[box] <= _HEADLINE_REACH]
    return range(layout.firsts[near[-1]], layout.ends[near[-1]]) if near else range(0)


def kept_texts(layout: Layout, choice: Choice) -> list[str]:
    blocks = choice.is_kept.nonzero()[0]
    return block_texts(layout, blocks, CODE.around(choice.cues.paths[blocks]).tolist())


def main_text(choice: Choice, texts: list[str]) -> str:
    return joined(texts, choice.joins_row[choice.is_kept])


def joined(texts: list[str], joins_row: Flags) -> str:
    """A block a line, and the cells of a row on one, with tabs between."""
    if not joins_row.any():
        return "\n".join(texts)
    pairs = zip(joins_row.tolist(), texts, strict=True)
    return "".join([("\t" if joins else "\n") + text for joins, text in pairs])[1:]


def line_paths(choice: Choice, texts: list[str], text: str) -> bytes:
    """One for each line of the main text."""
    joins = choice.joins_row[choice.is_kept]
    joins[:1] = False
    paths = stored_paths(
        choice.cues.paths[choice.is_kept], joins | np.append(joins[1:], False)[: len(joins)]
    )
    if text.count("\n") + 1 != len(texts) or joins.any():
        paths = paths.repeat(np.array([it.count("\n") + 1 for it in texts], np.int64) - joins)
    return paths.tobytes()


def block_texts(layout: Layout, blocks: Ints, is_code: list[int] | None = None) -> list[str]:
    text = layout.text
    starts, ends = layout.starts[blocks].tolist(), layout.starts[blocks + 1].tolist()
    texts = [text[start : end - 1] for start, end in zip(starts, ends, strict=True)]
    if is_code is None or not any(is_code):
        return list(map(tidy, texts))
    return [as_code(it) if code else tidy(it) for it, code in zip(texts, is_code, strict=True)]


def as_code(text: str) -> str:
    return text.replace(LINE_BREAK, "\n").replace("\xa0", " ").lstrip("\n").rstrip()


def tidy(text: str) -> str:
    if LINE_BREAK in text:
        return "\n".join(filter(None, map(collapsed, text.split(LINE_BREAK))))
    return collapsed(text)
