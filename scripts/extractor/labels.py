"""From a set's answer for a page to a label for each block: the share of it that is main text."""

import re
from collections import defaultdict

import numpy as np

WORD = re.compile(r"\w+")
_SHINGLE = 4
_NEARNESS = [1, 2, 3, 4, 0, 4, 3, 2, 1]


def by_text(texts: list[str], wanted: str) -> np.ndarray:
    """A block's words count if they lie in a run of four that the wanted text has too."""
    blocks, words = [WORD.findall(text.lower()) for text in texts], WORD.findall(wanted.lower())
    shingles = set(_shingles(words))
    flat = [word for block in blocks for word in block]
    is_covered = np.zeros(len(flat), bool)
    for at, shingle in enumerate(_shingles(flat)):
        is_covered[at : at + _SHINGLE] |= shingle in shingles
    sizes = np.array([len(block) for block in blocks])
    covered = np.append(0, is_covered.cumsum())[np.append(0, sizes.cumsum())]
    shares = np.diff(covered) / np.maximum(sizes, 1)
    near = np.convolve(np.minimum((shares > 0.5) * sizes, 20), _NEARNESS)[4:-4]

    lines = {" ".join(WORD.findall(line)) for line in re.split(r"[\n|\t]|: ", wanted.lower())}
    places = defaultdict(list)
    for at, block in enumerate(blocks):
        text = " ".join(block)
        if 0 < len(block) < _SHINGLE and text in lines and (near[at] or len(block) > 1):
            shares[at] = 1
        if shares[at] > 0.5:
            places[text].append(at)
    # Of several blocks with one text, those amid other main text are the ones that were meant.
    whole = f" {'  '.join(words)} "
    for text, copies in places.items():
        if copies[1:]:
            times = max(1, whole.count(f" {text.replace(' ', '  ')} "))
            shares[sorted(copies, key=lambda at: -near[at])[times:]] = 0
    return np.clip((shares - 0.15) / 0.7, 0, 1).astype(np.float32)


def _shingles(words: list[str]) -> list[tuple[str, ...]]:
    return list(zip(*(words[at:] for at in range(_SHINGLE)), strict=False))


def by_snippets(texts: list[str], wanted: list[str], unwanted: list[str]) -> np.ndarray:
    """NaN for the many blocks of which the snippets say nothing."""
    flat = [" ".join(text.split()) for text in texts]
    labels = np.full(len(texts), np.nan, np.float32)
    labels[[any(snippet in text for snippet in unwanted) for text in flat]] = 0
    for snippet in wanted:
        if holders := [at for at, text in enumerate(flat) if snippet in text]:
            labels[max(holders, key=lambda at: len(flat[at]))] = 1
    return labels
