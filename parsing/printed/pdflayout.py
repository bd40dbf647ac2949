"""Printed lines into paragraphs, by where they stand. Distances are in ems of the line's type.

Lines stay in the order in which they were drawn, which in nearly all PDFs is the reading order.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from hubwalk.parsing.printed.addresses import Cut
from hubwalk.parsing.printed.pdflines import Anchor, Line
from hubwalk.parsing.printed.reflow import LIST_MARK, UNSPACED, Joiner, ends_sentence, goes_on

_NARROWEST_COLUMN = 14
_INDENT = 0.7
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
_LEADER = re.compile(r"\.{5}|(?:\. ){5}")  # in a table of contents


def whole_lines(pieces: list[Line]) -> list[Line]:
    """Mend the lines that PDFium breaks at a superscript or a subscript."""
    lines: list[list[Line]] = []
    for piece in pieces:
        if lines and _is_beside(lines[-1][-1], piece):
            lines[-1].append(piece)
        else:
            lines.append([piece])
    return [line[0] if len(line) == 1 else _merged(line) for line in lines]


def _is_beside(before: Line, piece: Line) -> bool:
    em = max(before.size, piece.size)
    return abs(before.baseline - piece.baseline) < 0.6 * em and (
        -em < piece.left - before.right < 1.5 * em
    )


def _merged(pieces: list[Line]) -> Line:
    parts, anchors, length = [], [], 0
    for before, piece in pairwise([pieces[0], *pieces]):
        if length and (piece.text[0].isalnum() or piece.left - before.right > 0.3 * piece.size):
            parts.append(" ")
            length += 1
        anchors += [Anchor(to, start + length, end + length) for to, start, end in piece.anchors]
        parts.append(piece.text)
        length += len(piece.text)
    main = max(pieces, key=lambda piece: len(piece.text))
    place = pieces[0].left, pieces[-1].right, main.baseline
    return Line("".join(parts), main.page, *place, main.size, main.is_level, anchors)


def paragraphs(lines: list[Line], joiner: Joiner) -> Iterator[list[Line]]:
    """Footnotes that interrupt a paragraph come after it."""
    pages = [list(page) for _, page in groupby(lines, lambda line: line.page)]
    footnotes: dict[Line, list[Line]] = {}  # by the line that they follow
    for page, following in pairwise(pages):
        resumed, end = following[0], len(page)
        while end and page[end - 1].size < 0.92 * resumed.size:
            end -= 1
        if end and _leaps(page[end - 1], resumed, _is_wide(page[end - 1]), joiner):
            footnotes[page[end - 1]] = page[end:]
            del page[end:]
    for paragraph in _in_order([line for page in pages for line in page], joiner):
        yield paragraph
        for line in paragraph:
            if line in footnotes:
                yield from _in_order(footnotes[line], joiner)


def _in_order(lines: list[Line], joiner: Joiner) -> Iterator[list[Line]]:
    paragraph: list[Line] = []
    was_full = False
    for block in _blocks(lines):
        for number, line in enumerate(block):
            if number:
                continues = _continues(paragraph, block, number, joiner)
            else:
                continues = bool(paragraph) and _leaps(paragraph[-1], line, was_full, joiner)
            if paragraph and not continues:
                yield paragraph
                paragraph = []
            paragraph.append(line)
        was_full = _is_wide(block[-1]) and _room(block, len(block) - 1) < 4
    if paragraph:
        yield paragraph


def _blocks(lines: list[Line]) -> Iterator[list[Line]]:
    """Runs of lines in one size of type, each under the last at the usual distance."""
    steps: defaultdict[float, Counter[float]] = defaultdict(Counter)
    for above, line in pairwise(lines):
        if above.size == line.size and 0.8 < (step := _step(above, line)) < 2.6:
            steps[line.size][round(step, 1)] += 1
    widest = {size: 1.15 * _usual(counts) + 0.05 for size, counts in steps.items()}
    start = 0
    for number, (above, line) in enumerate(pairwise(lines), 1):
        if not (
            above.page == line.page
            and _is_same_size(above, line)
            and 0.5 < _step(above, line) < widest.get(max(above.size, line.size), 1.6)
            and line.left < above.right
            and above.left < line.right
        ):
            yield lines[start:number]
            start = number
    if lines:
        yield lines[start:]


def _usual(steps: Counter[float]) -> float:
    """The smallest step that is common. A few wide ones are gaps, not double spacing."""
    most = max(steps.values())
    step = min(step for step, count in steps.items() if 2 * count >= most)
    return step if most >= 3 else min(step, 1.5)


def _continues(paragraph: list[Line], block: list[Line], number: int, joiner: Joiner) -> bool:
    """Whether a line belongs to the paragraph of the one above it."""
    above, line = block[number - 1], block[number]
    cut = joiner.cut(_ending(paragraph), line.text)
    if cut is Cut.SURELY or (_is_hyphenated(above) and goes_on(line.text)):
        return True
    room, is_finished = _room(block, number - 1), ends_sentence(above.text)
    is_full = room < _first_word(line) + 1
    if cut is Cut.IF_LINE_IS_FULL and is_full:
        return True
    if _LEADER.search(above.text) or above.text.endswith(("{", "}")) or _is_statement(above):
        return False
    if LIST_MARK.match(line.text) and (
        is_finished or not line.text[0].isalnum() or LIST_MARK.match(paragraph[0].text)
    ):
        return False
    if goes_on(line.text) and not is_finished and " " in above.text:
        return is_full or room < 0.3 * _width(above)
    if not (is_full and (_is_wide(above) or (len(paragraph) > 1 and not is_finished))):
        return False
    if not is_finished or len(paragraph) == 1 or _RIGHT_TO_LEFT.search(line.text):
        return True
    # From its second line on, a paragraph keeps to one left edge.
    return abs(line.left - above.left) < _INDENT * line.size


def _leaps(above: Line, line: Line, was_full: bool, joiner: Joiner) -> bool:
    """Whether a paragraph goes on in another block: the next column or page."""
    cut = joiner.cut(above.text, line.text)
    if cut is Cut.SURELY:
        return True
    if not _is_same_size(above, line) or LIST_MARK.match(line.text):
        return False
    if _is_hyphenated(above) and goes_on(line.text):
        return True
    is_elsewhere = above.page != line.page or line.baseline > above.baseline
    if cut is Cut.IF_LINE_IS_FULL:
        return was_full and is_elsewhere and not line.text.isdigit()
    is_unfinished = was_full and not ends_sentence(above.text) and not _LEADER.search(above.text)
    return is_unfinished and (line.text[0].islower() or (is_elsewhere and goes_on(line.text)))


def _ending(paragraph: list[Line]) -> str:
    """The last line, and before it those over which its only word may have started."""
    ending = paragraph[-1].text
    for line in paragraph[-2:-8:-1]:
        if " " in ending:
            break
        ending = line.text + ending
    return ending


def _room(block: list[Line], number: int) -> float:
    """What is left free at the end of a line, measured against its neighbours."""
    line, near = block[number], block[max(number - 3, 0) : number + 4]
    if _RIGHT_TO_LEFT.search(line.text):
        return (line.left - min(other.left for other in near)) / line.size
    return (max(other.right for other in near) - line.right) / line.size


def _first_word(line: Line) -> float:
    letters = 2 if UNSPACED.match(line.text) else len(line.text.partition(" ")[0]) + 1
    return 1.2 * _width(line) * letters / len(line.text)


def _width(line: Line) -> float:
    return (line.right - line.left) / line.size


def _is_wide(line: Line) -> bool:
    return _width(line) >= _NARROWEST_COLUMN


def _step(above: Line, line: Line) -> float:
    return (above.baseline - line.baseline) / max(above.size, line.size)


def _is_same_size(one: Line, other: Line) -> bool:
    return abs(one.size - other.size) <= 0.12 * max(one.size, other.size)


def _is_statement(line: Line) -> bool:
    return line.text.endswith(";") and " = " in line.text


def _is_hyphenated(line: Line) -> bool:
    return line.text[-1] in "-‐\xad" and line.text[-2:-1].isalpha()
