"""A PDF into its title, text and links. Importing this module loads PDFium."""

import re
from itertools import chain

from hubwalk.core.records import IN_MENU, MAX_TITLE_LENGTH, ParsedPage
from hubwalk.core.urls import Base
from hubwalk.parsing.layout import FoundLink
from hubwalk.parsing.links import NOWHERE, distinct_links
from hubwalk.parsing.printed.addresses import with_scheme, written_links
from hubwalk.parsing.printed.pdflayout import paragraphs, whole_lines
from hubwalk.parsing.printed.pdflines import Line, read_pdf, read_properties
from hubwalk.parsing.printed.pdfmargins import body_and_margins, body_size
from hubwalk.parsing.printed.reflow import Joiner

# What programs write as the title when the author gave none.
_NO_TITLE = re.compile(
    r"""
    ^microsoft\ (?:office\ )?(?:word|powerpoint|excel)\ -
    | \.(?:docx?|rtf|od[tps]|pptx?|xlsx?|pdf|dvi|tex|e?ps|indd|qx[dp]|fm|txt|html?|cdr|pages|tmp)$
    | ^(?:[a-z]:\\|\\\\|/\w+/|file:|https?://|doi:|pii:)
    | ^\W?(?:untitled(?:\ document)?|no\ title|title|unknown|none|null|document|dokument|slide
         |(?:powerpoint\ )?presentation|powerpoint-präsentation|présentation\ powerpoint|layout
         |folie|diapositiv[ae]|unbenannt|sans\ titre|sin\ título|無題|无标题)[\W\d]*$
    | ^[\w.-]*_[\w.-]*$ | ^[a-z-]*\d[\d.-]{3,}[a-z]?$
    """,
    re.IGNORECASE | re.VERBOSE,
)


def parse_pdf(body: bytes, url: str | None = None) -> ParsedPage:
    """The text has one paragraph a line, and running headers and footers once, at its end.

    Raises PagePastLimit for a PDF that is damaged, locked, or past the limits in `pdflines`.
    """
    printed = read_pdf(body)
    pages = [whole_lines(page) for page in printed.pages]
    all_text = "\n".join(line.text for page in pages for line in page)
    joiner = Joiner(all_text, printed.references, is_typeset=True)

    blocks: list[str] = []
    annotated: list[FoundLink] = []
    length = 0
    for part in body_and_margins(pages):
        for lines in paragraphs(part, joiner):
            block, starts = joiner.join([line.text for line in lines])
            for line, line_start in zip(lines, starts, strict=True):
                for reference, start, end in line.anchors:
                    span = length + line_start + start, length + min(line_start + end, len(block))
                    annotated.append((with_scheme(reference), *span, None, None, 0))
            if block:
                blocks.append(block)
                length += len(block) + 1
    text = "\n".join(blocks)

    unplaced = ((with_scheme(to), IN_MENU, IN_MENU, None, None, 0) for to in printed.references)
    found = chain(_spanning_lines(annotated), written_links(text), unplaced)
    links, bad_links = distinct_links(text, found, Base(url or NOWHERE))
    title = printed.properties.get("Title", "")[:MAX_TITLE_LENGTH]
    if not _has_words(title) or _NO_TITLE.search(title):
        title = _largest_type(next(filter(None, pages), []), joiner) or text.partition("\n")[0]
    return ParsedPage(title[:MAX_TITLE_LENGTH], text, text, links, bad_links)


def pdf_properties(body: bytes) -> dict[str, str]:
    """The standard document information entries that are not empty; dates as PDF writes them.

    Raises PagePastLimit for a PDF that is damaged or locked.
    """
    return read_properties(body)


def _spanning_lines(annotated: list[FoundLink]) -> list[FoundLink]:
    """An anchor that wraps has an annotation on each of its lines."""
    links: list[FoundLink] = []
    for link in annotated:
        if links and links[-1][0] == link[0] and abs(link[1] - links[-1][2]) <= 1:
            links[-1] = link[0], links[-1][1], link[2], None, None, 0
        else:
            links.append(link)
    return links


def _has_words(text: str) -> bool:
    return sum(map(str.isalpha, text[:200])) >= 2


def _largest_type(page: list[Line], joiner: Joiner) -> str:
    """The first run of lines in it, if it stands out from the page's text."""
    # A stamp up the margin, such as arXiv's, is often larger than the title.
    level = [line for line in page if line.is_level]
    lines = [
        line for line in (level if 2 * len(level) > len(page) else page) if _has_words(line.text)
    ]
    largest = max((line.size for line in lines), default=0.0)
    smallest = min((line.size for line in lines), default=0.0)
    # On a title page most of the text may be the title.
    if largest <= 1.05 * (smallest if len(lines) < 10 else body_size(lines)):
        return ""
    title: list[Line] = []
    for line in lines:
        if title and abs(title[-1].baseline - line.baseline) > 2.5 * largest:
            break
        if line.size >= 0.95 * largest:
            title.append(line)
        elif title:
            break
    return joiner.join([line.text for line in title])[0]
