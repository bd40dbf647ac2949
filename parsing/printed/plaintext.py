"""A plain-text document into its title, text and links."""

import re
from collections.abc import Iterator
from itertools import islice

from hubwalk.core.records import MAX_TITLE_LENGTH, ParsedPage
from hubwalk.core.urls import Base
from hubwalk.parsing.encoding import decode_text
from hubwalk.parsing.links import NOWHERE, distinct_links
from hubwalk.parsing.printed.addresses import Cut, written_links
from hubwalk.parsing.printed.reflow import (
    LIST_MARK,
    UNSPACED,
    Joiner,
    ends_sentence,
    goes_on,
    legible,
)
from hubwalk.parsing.standins.flags import text_stand_in

# The columns at which text is wrapped. Longer lines are paragraphs already, shorter ones verse.
_NARROWEST, _WIDEST = 36, 132
_TITLE_WITHIN_LINES = 50
_FENCES = ("```", "~~~")
_INDENTS = ("  ", "\t")
_FULL_STOPS = (".", "!", "?", "。")
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,30}+m")  # of a terminal, in a saved log
# The signs of a heading, a rule, a table or code, in a line without its indentation.
_LAID_OUT = re.compile(
    r"^(?:[#>|$%]|//|/\*)|[{}\\]$|\);$|\t|[^.:!? ]   |\ [|=]\ |[-=_*~.]{4}|^[\w-]++:\ \S++$"
)
_FIELD = re.compile(r"[A-Z][\w-]*+: ")
_MARKDOWN_LINK = re.compile(r"(!?)\[([^\[\]]{0,300}+)\]\([^()]{0,500}+\)")
_FRONT_MATTER_TITLE = re.compile(r"title: *+[\"']?(.+)", re.IGNORECASE)


def parse_text(body: bytes, url: str | None = None, content_type: str | None = None) -> ParsedPage:
    """The text has one paragraph, list item, table row or line of code a line."""
    decoded = legible(_COLOUR.sub("", decode_text(body, content_type, url)))
    lines = decoded.splitlines()
    text = "\n".join(filter(None, _reflowed(lines, Joiner(decoded, is_typeset=False))))
    links, bad_links = distinct_links(text, written_links(text), Base(url or NOWHERE))
    return ParsedPage(_title(lines), text, text, links, bad_links, flag=text_stand_in(text))


def _reflowed(lines: list[str], joiner: Joiner) -> Iterator[str]:
    block: list[str] = []  # the lines since the last empty one
    is_fenced = False
    for line in lines:
        bare = line.strip()
        is_fence = bare.startswith(_FENCES) and not bare.strip(bare[0]).count(bare[0])
        if bare and not is_fence and not is_fenced:
            block.append(line)
            continue
        if block:
            yield from _block_lines(block, joiner)
            block = []
        # A long row of tildes underlines a heading.
        is_fenced ^= is_fence and not bare.startswith("~~~~")
        if bare and not is_fence:
            yield line.rstrip()
    yield from _block_lines(block, joiner)


def _block_lines(block: list[str], joiner: Joiner) -> list[str]:
    """Where no line runs on into the next, tabs and indentation are there for a reason."""
    trimmed = [line.rstrip() for line in block]
    paragraphs = list(_paragraphs(trimmed, joiner))
    if len(paragraphs) < len(block):
        return paragraphs
    if any("\t" in line.lstrip() for line in trimmed):
        return ["\t".join(map(_spaced, line.split("\t"))) for line in block]
    is_code = any(line.startswith(_INDENTS) and not line.endswith(_FULL_STOPS) for line in trimmed)
    return trimmed if is_code else paragraphs


def _paragraphs(block: list[str], joiner: Joiner) -> Iterator[str]:
    lines = [_spaced(line) for line in block]
    if len(block) < 2 or max(map(len, block)) < _NARROWEST // 2:
        yield from lines
        return
    widths = [_columns(line) for line in block]
    # A line of one word, such as a URL, may stick out past the margin.
    wrapped = (
        width
        for width, line in zip(widths, lines, strict=True)
        if " " in line or not line.isascii()
    )
    margin = max((width for width in wrapped if width <= _WIDEST), default=0)
    is_prose = margin >= _NARROWEST and _is_prose(lines)
    start = 0
    for number in range(1, len(lines)):
        above, line = lines[number - 1], lines[number]
        word = 2 if UNSPACED.match(line) else len(line.partition(" ")[0])
        is_full = widths[number - 1] + 1 + word > max(0.85 * margin, _NARROWEST)
        cut = joiner.cut(above, line)
        continues = (
            cut is Cut.SURELY or (cut is Cut.IF_LINE_IS_FULL and is_full and is_prose)
        ) or (
            is_prose
            and is_full
            and widths[number - 1] <= _WIDEST
            and _is_running_text(block[number - 1])
            and not (LIST_MARK.match(line) or _LAID_OUT.search(block[number].lstrip()))
            and not (_FIELD.match(line) and _FIELD.match(lines[start]))
        )
        if not continues:
            yield joiner.join(lines[start:number])[0]
            start = number
    yield joiner.join(lines[start:])[0]


def _spaced(line: str) -> str:
    return " ".join(line.split())


def _columns(line: str) -> int:
    return len(line) if line.isascii() else len(line) + len(UNSPACED.findall(line))


def _is_prose(lines: list[str]) -> bool:
    """Whether sentences run on over the ends of lines, as they do not in a log or an index."""
    seams = [line for line in lines[1:] if not LIST_MARK.match(line)]
    finished = sum(map(ends_sentence, lines))
    if finished and 4 * sum(map(goes_on, seams)) >= len(seams):
        return True
    if LIST_MARK.match(lines[0]):
        return any(map(goes_on, seams))
    if ends_sentence(lines[-1]):
        return 2 * finished <= len(lines)
    return all(map(goes_on, seams)) and len(lines[-1]) < 0.8 * len(lines[0])


def _is_running_text(line: str) -> bool:
    line = line.lstrip()
    has_words = " " in line or "://" in line or UNSPACED.search(line) is not None
    return has_words and not _LAID_OUT.search(line) and 2 * sum(map(str.isalpha, line)) > len(line)


def _title(lines: list[str]) -> str:
    """The first line with words in it, past rules, badges and the fields of front matter."""
    filled = (line for line in lines if line.strip())
    head = [_spaced(line[: 4 * MAX_TITLE_LENGTH]) for line in islice(filled, _TITLE_WITHIN_LINES)]
    if head[:1] == ["---"] and "---" in head[1:] and ": " in head[1]:
        end = head.index("---", 1)
        named = (match[1] for line in head[:end] if (match := _FRONT_MATTER_TITLE.match(line)))
        head = [*(title.rstrip("\"'") for title in named), *head[end:]]
    for line in head:
        for _ in range(2):  # a badge is an image in a link
            line = _MARKDOWN_LINK.sub(lambda link: "" if link[1] else link[2], line)
        line = line.lstrip("#=*-_~/%|> ").rstrip("=*-_~| ")
        if line.rstrip("#").endswith(" "):  # closing marks, but not that of C#
            line = line.rstrip("# ")
        is_tag = line.startswith("<") and line.endswith(">")
        if not is_tag and any(map(str.isalpha, line)):
            return line[:MAX_TITLE_LENGTH]
    return head[0][:MAX_TITLE_LENGTH] if head and any(map(str.isalnum, head[0])) else ""
