"""A site's template: the lines that its pages repeat at the same place in their trees.

The network judges a page alone, and so keeps a notice that stands within the article. Other pages
of the site give that away. The result depends on the set of pages, not on their order.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np

from hubwalk.parsing.maintext.paths import PATH_DTYPE, LineKind, kind_of

Line = tuple[int, str]  # its path, and its text
Template = frozenset[Line]
NO_TEMPLATE: Template = frozenset()

FEWEST_PAGES, LEAST_SHARE = 3, 0.25
# Copies and versions of one article must not make it a template. So a page counts only with some
# text of its own, and if another has its title, with a good share.
_OWN_LETTERS, _OWN_SHARE = 25, 0.2
_LONG_RUN = 60  # characters; amid the text, less is a label, such as "Ingredients" or "In stock"


def lines_of(text: str, paths: bytes) -> list[Line]:
    """None for a text without a tree, such as a PDF's."""
    numbers = np.frombuffer(paths[: len(paths) & ~3], PATH_DTYPE).tolist()
    lines = text.split("\n")
    return list(zip(numbers, lines, strict=True)) if len(numbers) == len(lines) else []


def template_of(pages: Iterable[tuple[str, Sequence[Line]]]) -> Template:
    """From each page's title and lines."""
    distinct = {(title, frozenset(lines)) for title, lines in pages if lines}
    titles = Counter(title for title, _ in distinct)
    if not (common := _common({lines for _, lines in distinct})):
        return common
    return _common(
        {
            lines
            for title, lines in distinct
            if _says_something(own := lines - common)
            and (titles[title] == 1 or _length(own) >= _OWN_SHARE * _length(lines))
        }
    )


def _length(lines: Iterable[Line]) -> int:
    return sum(len(text) for _, text in lines)


def _common(pages: set[frozenset[Line]]) -> Template:
    enough = max(FEWEST_PAGES, LEAST_SHARE * len(pages))
    counts = Counter(line for page in pages for line in page)
    return frozenset(line for line, count in counts.items() if count >= enough)


def _says_something(lines: Iterable[Line]) -> bool:
    letters = 0
    for _, text in lines:
        # A Chinese character says as much as several letters do.
        letters += sum(1 + 2 * (it > "\u3000") for it in text[:200] if it.isalpha())
        if letters >= _OWN_LETTERS:
            return True
    return False


def own_lines(lines: Sequence[Line], template: Template) -> list[bool]:
    """Whether each stays. A page that is nothing but template stays whole."""
    # Code and rows of data mean something where they stand, however often they do.
    is_own = [it not in template or kind_of(it[0]) == LineKind.DATA for it in lines]
    if all(is_own) or not any(is_own):
        return [True] * len(lines)
    start = 0
    for owns, run in groupby(list(is_own)):
        end = start + len(list(run))
        if not owns:
            last = end
            # Headings belong to the text that they head.
            while (
                end < len(lines)
                and last > start
                and kind_of(lines[last - 1][0]) == LineKind.HEADING
            ):
                last -= 1
            is_amid = start > 0 and end < len(lines)
            if is_amid and _length(lines[start:last]) < _LONG_RUN:
                last = start
            is_own[last:end] = [True] * (end - last)
        start = end
    return is_own


def without_template(text: str, paths: bytes, template: Template) -> str:
    if not (template and (lines := lines_of(text, paths))):
        return text
    kept = zip(lines, own_lines(lines, template), strict=True)
    return "\n".join([line for (_, line), is_own in kept if is_own])
