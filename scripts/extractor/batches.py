"""Examples made harder, and several of them as one input."""

import numpy as np

from hubwalk.parsing.maintext.cues import CAPITALS_CUE, CUES
from hubwalk.parsing.maintext.network import Inputs
from hubwalk.parsing.maintext.regions import MARK_TAGS, MARK_WORDS
from hubwalk.parsing.maintext.tokens import slots_of, tokenise
from hubwalk.parsing.tags import TAGS

_MARK_SLOTS = slots_of(tokenise(" ".join(MARK_WORDS.values())).keys)
_PLAIN_TAGS = np.array([TAGS.index("div" if tag in MARK_TAGS else tag) for tag in TAGS])
_OF_BLOCKS = ("firsts", "ends", "previous", "following", "kin", "kin_starts", "kin_ends")
_OF_GROUPS = ("opening", "opened", "closed")


def unmarked(page: Inputs) -> Inputs:
    """Without the tags and names that give a region away. Names are still slots."""
    names = np.where(np.isin(page.names, _MARK_SLOTS), 0, page.names)
    return page._replace(names=names, box_tags=_PLAIN_TAGS[page.box_tags])


def disturbed(page: Inputs, rows: np.ndarray, chance: np.random.Generator) -> Inputs:
    """As if from a site with other names or none, or in a script without capitals."""
    is_known = chance.random(len(rows), np.float32) > (1 if chance.random() < 0.12 else 0.2)
    numbers = page.numbers + 0.05 * chance.standard_normal(CUES, np.float32)
    if chance.random() < 0.06:
        numbers[:, CAPITALS_CUE] = 0
    return page._replace(names=rows[page.names] * is_known[page.names], numbers=numbers)


def stacked(pages: list[Inputs]) -> Inputs:
    """All their blocks, and then all their groups."""
    blocks = [len(page.weights) for page in pages]
    groups = [len(page.firsts) for page in pages]
    in_blocks = [page.box_bounds[count] for page, count in zip(pages, blocks, strict=True)]
    name_counts = [len(page.name_bounds) - 1 for page in pages]

    def each(field: str) -> list[np.ndarray]:
        return [getattr(page, field) for page in pages]

    def shifted(parts: list[np.ndarray], sizes: list[int]) -> list[np.ndarray]:
        return [part + shift for part, shift in zip(parts, np.cumsum([0, *sizes]), strict=False)]

    def blocks_first(parts: list[np.ndarray], cuts: list[int]) -> np.ndarray:
        pairs = list(zip(parts, cuts, strict=True))
        return np.concatenate([it[:at] for it, at in pairs] + [it[at:] for it, at in pairs])

    def bounds(sizes: np.ndarray) -> np.ndarray:
        return np.append(0, sizes.cumsum())

    last_groups = np.cumsum(groups) - 1
    return Inputs(
        numbers=blocks_first(each("numbers"), blocks),
        weights=np.concatenate(each("weights")),
        names=np.concatenate(each("names")),
        name_bounds=bounds(np.concatenate([np.diff(it) for it in each("name_bounds")])),
        box_names=blocks_first(shifted(each("box_names"), name_counts), in_blocks),
        box_tags=blocks_first(each("box_tags"), in_blocks),
        box_bounds=bounds(blocks_first([np.diff(it) for it in each("box_bounds")], blocks)),
        parents=blocks_first(shifted(each("parents"), groups), blocks),
        block_pages=last_groups.repeat(blocks),
        group_pages=last_groups.repeat(groups),
        **{field: np.concatenate(shifted(each(field), blocks)) for field in _OF_BLOCKS},
        **{field: np.concatenate(shifted(each(field), groups)) for field in _OF_GROUPS},
    )
