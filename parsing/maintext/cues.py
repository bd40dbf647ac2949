"""What the network sees of a page: numbers for each block and group, and their names.

It knows no word of any language, only how words are spread over the page.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hubwalk.core.steps import Steps, Stepwise
from hubwalk.parsing.layout import Ints, Layout
from hubwalk.parsing.maintext.names import names_of
from hubwalk.parsing.maintext.outline import Outline, outline_of, running, sums_around, sums_between
from hubwalk.parsing.maintext.paths import TAG_NUMBERS
from hubwalk.parsing.maintext.tokens import (
    CAPITAL,
    COMMA,
    DIGIT,
    KINDS,
    SPACE,
    STOP,
    SYMBOL,
    WIDE,
    Keys,
    slots_of,
    tokenise,
)

Floats = NDArray[np.float32]

# What is counted in a block, and summed for a group. The first are its characters of each kind.
(
    SIZE, _LINKED, _LINKS, _IMAGES, _FIELDS, _PROSE, _BLOCKS, _REPEATS, _ECHOES,
    _LONG_WORDS, _IN_TITLE, _SHARED, _ENDED,
) = range(KINDS, _COUNTS := KINDS + 13)  # fmt: skip
_ONE_OF_KIND = np.eye(KINDS, dtype=np.uint8).view(np.uint64).ravel()
_SIZE_OF_KIND = np.ones(KINDS, np.float32)
_SIZE_OF_KIND[[SPACE, WIDE]] = 0, 2.5
# Each up to a limit, so that a book looks like a long article, which the network knows.
_LARGEST = {SIZE: 20_000, _PROSE: 15_000, _LINKS: 300, _IMAGES: 100, _FIELDS: 100, _BLOCKS: 300}
_LARGEST |= {STOP: 300, COMMA: 300}
_LOGARITHMS, _LIMITS = np.array([*_LARGEST]), np.array([[*_LARGEST.values()]], np.float32).T
# Each as: what, of what, and a factor that brings it near 1.
_RATIOS = [
    (CAPITAL, SIZE, 4), (DIGIT, SIZE, 4), (SYMBOL, SIZE, 6), (STOP, SIZE, 20), (COMMA, SIZE, 30),
    (_LINKED, SIZE, 2), (_PROSE, SIZE, 2), (_REPEATS, _BLOCKS, 3), (_ECHOES, _BLOCKS, 3),
    (_ENDED, _BLOCKS, 3), (_IN_TITLE, _LONG_WORDS, 3), (_SHARED, _LONG_WORDS, 1),
]  # fmt: skip
_PARTS, _WHOLES, _FACTORS = np.array(_RATIOS).T
_RATIO_FACTORS = _FACTORS[:, None].astype(np.float32)
_SHARES = np.array([SIZE, _PROSE, _IN_TITLE])
CAPITALS_CUE = len(_LOGARITHMS)
CUES = len(_LOGARITHMS) + len(_RATIOS) + 4 * len(_SHARES) + 1
HIDDEN_WITH_OTHERS, HIDDEN_ALONE = 1, 2
_SHORT_BLOCK = 35  # a block counts as prose only for what it has beyond this size
_TALLY_SLOTS = 8_192


class Cues(NamedTuple):
    outline: Outline
    counts: Floats  # a row for each block
    sizes: Floats  # of the blocks: about their characters, without spaces
    linked: Floats  # how much of that is in links
    hidden: Ints  # 0 for a block that is shown
    comment_lists: list[int]  # boxes
    paths: Ints  # of the blocks
    kin: Ints  # the same, with the block's own names
    name_keys: Keys  # the words of each distinct name
    name_bounds: Ints
    box_names: Ints


@Stepwise
def cues_of(layout: Layout, title: str) -> Steps[Cues]:
    names = names_of(layout.nodes)  # while the tree is still in the cache
    yield None
    outline, count = outline_of(layout), layout.block_count
    # The blocks, the title and the names are all read as one text.
    rest = [title, *names.distinct]
    tokens = tokenise(layout.text + " ".join(rest))
    rest_ends = (np.fromiter(map(len, rest), np.int64) + 1).cumsum() + len(layout.text)
    bounds = tokens.starts.searchsorted(np.concatenate([layout.starts, rest_ends]))
    word_bounds, names_from = bounds[: count + 1], bounds[count + 1]
    slots = slots_of(tokens.keys[:names_from])

    counts = np.empty((count, _COUNTS), np.float32)
    _count_characters(counts, layout, tokens.kinds)
    _count_words(counts, slots, tokens.lengths[:names_from] > 3, word_bounds)
    name_keys, name_bounds = tokens.keys[names_from:], bounds[count + 1 :] - names_from
    tags = TAG_NUMBERS[layout.tags]
    signs = sums_between(name_keys.view(np.int64), name_bounds)[names.of_box] * tags
    own = sums_between(np.array([tags, signs]).T.take(outline.boxes, 0), outline.box_bounds)
    paths = own[:count, 0] + sums_around(outline, own[count:, 0])

    return Cues(
        *(outline, counts, counts[:, SIZE], counts[:, _LINKED]),
        *(_hidden_blocks(layout, names.hidden), names.comment_lists, paths, paths + own[:count, 1]),
        *(name_keys, name_bounds, names.of_box),
    )


def _hidden_blocks(layout: Layout, boxes: list[int]) -> Ints:
    hidden = np.zeros(layout.block_count, np.int64)
    for box in reversed(boxes):
        first, end = layout.firsts[box], layout.ends[box]
        hidden[first:end] = HIDDEN_ALONE if end - first == 1 else HIDDEN_WITH_OTHERS
    return hidden


def _kinds_between(kinds: NDArray[np.uint8], bounds: Ints) -> NDArray[np.int64]:
    """Eight counts are summed as the bytes of one number, over runs too short to overflow one."""
    cuts = np.concatenate([bounds[:-1], np.arange(0, bounds[-1], 255)])
    cuts.sort(kind="stable")
    runs = np.add.reduceat(_ONE_OF_KIND.take(kinds[: bounds[-1]]), cuts)
    runs[:-1] *= cuts[1:] > cuts[:-1]  # reduceat takes an empty run for its first item
    return sums_between(
        runs.view(np.uint8).reshape(-1, KINDS).astype(np.int64), cuts.searchsorted(bounds)
    )


def _count_characters(counts: Floats, layout: Layout, kinds: NDArray[np.uint8]) -> None:
    starts = layout.starts
    counts[:, :KINDS] = _kinds_between(kinds, starts)
    counts[:, SIZE] = sizes = counts[:, :KINDS] @ _SIZE_OF_KIND
    counts[:, _LINKED : _FIELDS + 1] = layout.tallies
    counts[1:, _LINKS : _FIELDS + 1] -= layout.tallies[:-1, 1:]
    characters = sizes - (_SIZE_OF_KIND[WIDE] - 1) * counts[:, WIDE]
    counts[:, _LINKED] = linked = sizes * np.minimum(counts[:, _LINKED] / (characters + 1e-3), 1)
    counts[:, _PROSE] = np.maximum(sizes - linked - _SHORT_BLOCK, 0)
    counts[:, _BLOCKS] = 1
    last = kinds.take(starts[1:] - 2)
    counts[:, _ENDED] = np.where(last, last, kinds.take(starts[1:] - 3, mode="clip")) == STOP


def _count_words(counts: Floats, slots: Ints, is_long: NDArray[np.bool_], bounds: Ints) -> None:
    """How far a block has the title's words and the page's, and whether another has its text."""
    end = bounds[-1]
    places = slots & (_TALLY_SLOTS - 1)
    in_title = np.zeros(_TALLY_SLOTS, np.bool_)
    in_title[places[end:]] = True
    places, is_long = places[:end], is_long[:end]
    uses = np.minimum(np.bincount(places)[places] - 1, 4)
    # Three sums in one: no block has a million words that count.
    packed = sums_between((1 + (in_title[places] << np.int64(21)) + (uses << 42)) * is_long, bounds)
    for column, shift in (_LONG_WORDS, 0), (_IN_TITLE, 21), (_SHARED, 42):
        counts[:, column] = (packed >> shift) & (2**21 - 1)

    texts = sums_between(slots[:end], bounds) * 1_024 + counts[:, SIZE].astype(np.int64)
    order = texts.argsort(kind="stable")
    texts = texts[order]
    is_same = texts[1:] == texts[:-1]
    counts[:, _REPEATS : _ECHOES + 1] = 0
    counts[order[1:], _REPEATS] = counts[order[:-1], _ECHOES] = is_same


def numbers_of(cues: Cues) -> Floats:
    """A row for each block, and then for each group."""
    counts, outline, count = cues.counts, cues.outline, len(cues.counts)
    before = running(counts.astype(np.float64))
    firsts = before.take(outline.firsts, 0)
    rows = np.concatenate(
        [counts, before.take(outline.ends, 0) - firsts], dtype=np.float32
    ).T.copy()
    shared = rows.take(_SHARES, 0)
    whole = shared[:, -1:] + 1
    columns = [
        np.log1p(np.minimum(rows.take(_LOGARITHMS, 0), _LIMITS)) * np.float32(0.35),
        np.minimum(rows.take(_PARTS, 0) * _RATIO_FACTORS / (rows.take(_WHOLES, 0) + 1), 4),
        2 * np.sqrt(shared / whole),
        2 * shared / (shared.take(outline.parents + count, 1) + 1),
        2 * np.concatenate([before[:-1, _SHARES], firsts[:, _SHARES]]).T / whole,
        (np.log(np.minimum(whole, _LARGEST[SIZE])) * 0.2).repeat(shared.shape[1], 1),
        np.log1p(np.minimum(outline.depths, 20), dtype=np.float32)[None],
    ]
    return np.concatenate(columns, dtype=np.float32).T
