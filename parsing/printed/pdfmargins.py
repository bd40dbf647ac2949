"""Running headers, footers and page numbers, told from the body of a PDF."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from hubwalk.parsing.printed.addresses import address_in
from hubwalk.parsing.printed.pdflines import Line

_EDGE_LINES = 4  # the most that a header or a footer has
_EDGE_GAP = 1.7  # between it and the body, in ems
_NUMBER = re.compile(r"(?<![0-9])[0-9]{1,5}(?![0-9])")
_ROMAN = re.compile(r"[ivxl]{1,7}")


def body_size(lines: Sequence[Line]) -> float:
    """That of the type in which most characters are set."""
    characters: Counter[float] = Counter()
    for line in lines:
        characters[line.size] += len(line.text)
    return characters.most_common(1)[0][0] if characters else 0.0


def body_and_margins(pages: list[list[Line]]) -> tuple[list[Line], list[Line]]:
    """The body, and one copy of each running header and footer. Page numbers are in neither."""
    lines = [line for page in pages for line in page]
    largest = 1.25 * body_size(lines)  # a slide's title may repeat, too
    copies: defaultdict[tuple[str, float], list[Line]] = defaultdict(list)
    for page in pages:
        for line in _at_edges(page):
            for form in _forms(line) if line.size <= largest else ():
                copies[form, line.baseline // 4].append(line)
    running = [same for same in copies.values() if _is_running(same)]
    margins = {line for same in running for line in same}
    repeats = {line for same in running for line in same if line.page != same[0].page}
    once = (line for line in lines if line in margins and line not in repeats)
    return (
        [line for line in lines if line not in margins],
        [line for line in once if not (line.text.isdigit() or _ROMAN.fullmatch(line.text))],
    )


def _is_running(copies: list[Line]) -> bool:
    """In a long book, lines also meet by chance, but seldom on the next page or the one after."""
    near = sum(0 < later.page - line.page <= 2 for line, later in pairwise(copies))
    return 3 * near >= len(copies)


def _at_edges(page: list[Line]) -> set[Line]:
    """The first and last few lines, where a gap sets them off from the rest."""
    rising = sorted(page, key=lambda line: line.baseline)
    found: set[Line] = set()
    for edge in rising[: _EDGE_LINES + 1], rising[: -_EDGE_LINES - 2 : -1]:
        for count, (outer, inner) in enumerate(pairwise(edge), 1):
            if abs(outer.baseline - inner.baseline) > _EDGE_GAP * outer.size:
                found.update(edge[:count])
    return found


def _forms(line: Line) -> Iterator[str]:
    """What stays the same from page to page: all of it, or all but a number that counts along."""
    text = line.text[:1_000]
    yield "i" if _ROMAN.fullmatch(text) else line.text
    if len(line.text) < 300:
        for number in _NUMBER.finditer(text):
            before, after = text[: number.start()], text[number.end() :]
            # One DOI may well be one more than another.
            if not address_in(before.rpartition(" ")[2] + number[0] + after.partition(" ")[0]):
                yield f"{before}\0{int(number[0]) - line.page}{after}"
