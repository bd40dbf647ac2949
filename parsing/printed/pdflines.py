"""A PDF's printed lines and link annotations. Every call into PDFium is here."""

import re
import threading
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import closing, contextmanager
from ctypes import byref, c_double, c_int, create_string_buffer
from dataclasses import dataclass, field
from math import hypot
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from hubwalk.core.errors import PagePastLimit
from hubwalk.core.records import Outcome
from hubwalk.parsing.links import MAX_LINK_CHARACTERS, MAX_LINKS
from hubwalk.parsing.printed.reflow import legible

MAX_PAGES = 2_000
MAX_CHARACTERS = 5_000_000
MAX_LINES = 250_000
_MAX_ANCHORS_PER_PAGE = 500  # finding one takes a pass over the page's characters

_PDFIUM = threading.Lock()  # it is not thread-safe, even across documents
# PDFium puts a mark in place of a hyphen that ends a line, and leaves out the line break.
_LINE = re.compile("[^\\s\x02\ufffe][^\r\n\x02\ufffe]*+[\x02\ufffe]?")
_HYPHEN_MARKS = ("\x02", "\ufffe")


class Anchor(NamedTuple):
    reference: str
    start: int
    end: int


@dataclass(slots=True, eq=False)
class Line:
    """Measured in points along and across the writing, so that turned pages read alike."""

    text: str
    page: int
    left: float
    right: float
    baseline: float  # grows upwards
    size: float
    is_level: bool
    anchors: list[Anchor] = field(default_factory=list)


class Printed(NamedTuple):
    pages: list[list[Line]]
    references: list[str]  # of all link annotations, also those that lie on no text
    properties: dict[str, str]


def read_pdf(body: bytes) -> Printed:
    with _opened(body) as document:
        _check(len(document), MAX_PAGES, "pages")
        printed = Printed([], [], _properties(document))
        characters = lines = link_characters = 0
        for number in range(len(document)):
            try:
                with closing(document[number]) as page, closing(page.get_textpage()) as text:
                    characters += text.count_chars()
                    _check(characters, MAX_CHARACTERS, "characters")
                    reader = _PageReader(text, number, MAX_LINES - lines)
                    for count, (reference, area) in enumerate(_annotations(document, page)):
                        printed.references.append(reference)
                        link_characters += len(reference)
                        _check_links(len(printed.references), link_characters)
                        if count < _MAX_ANCHORS_PER_PAGE:
                            reader.anchor(reference, area)
            except pdfium.PdfiumError:  # the other pages are still worth having
                continue
            printed.pages.append(reader.lines)
            lines += len(reader.lines)
    if not printed.pages:
        raise PagePastLimit(Outcome.PARSE_ERROR, "damaged PDF: no page can be read")
    return printed


def read_properties(body: bytes) -> dict[str, str]:
    with _opened(body) as document:
        return _properties(document)


@contextmanager
def _opened(body: bytes) -> Iterator[Any]:
    with _PDFIUM:
        # PdfDocument(body) would leave a document without pages open, and report a stale error.
        if not (handle := raw.FPDF_LoadMemDocument64(body, len(body), None)):
            is_locked = raw.FPDF_GetLastError() in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
            cause = "password-protected PDF" if is_locked else "damaged PDF"
            raise PagePastLimit(Outcome.PARSE_ERROR, cause)
        with closing(pdfium.PdfDocument(handle)) as document:
            yield document


def _check(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise PagePastLimit(Outcome.TOO_LARGE, f"a PDF of over {limit:,} {unit}")


def _check_links(count: int, characters: int) -> None:
    if count > MAX_LINKS or characters > MAX_LINK_CHARACTERS:
        raise PagePastLimit(Outcome.TOO_MANY_LINKS, "too many link annotations")


def _properties(document: Any) -> dict[str, str]:
    properties = {}
    for key in document.METADATA_KEYS:  # get_metadata_dict raises on a lone surrogate
        size = raw.FPDF_GetMetaText(document, key.encode(), None, 0)
        buffer = create_string_buffer(size)
        raw.FPDF_GetMetaText(document, key.encode(), buffer, size)
        if value := " ".join(legible(buffer.raw.decode("utf-16-le", "ignore")).split()):
            properties[key] = value
    return properties


def _annotations(document: Any, page: Any) -> Iterator[tuple[str, Any]]:
    """The URI and the rectangle of each link that leaves the document."""
    position, link = c_int(0), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page, byref(position), byref(link)):
        action = raw.FPDFLink_GetAction(link)
        if not action or raw.FPDFAction_GetType(action) != raw.PDFACTION_URI:
            continue
        size = raw.FPDFAction_GetURIPath(document, action, None, 0)
        buffer, area = create_string_buffer(size), raw.FS_RECTF()
        raw.FPDFAction_GetURIPath(document, action, buffer, size)
        raw.FPDFLink_GetAnnotRect(link, area)
        if reference := buffer.value.decode(errors="replace").strip():
            yield reference, area


def _tidy(characters: str) -> str:
    if characters.endswith(_HYPHEN_MARKS):
        characters = characters[:-1] + "-"
    if not characters.isascii():  # PDFium counts the halves of a surrogate pair as two characters
        characters = characters.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")
    return " ".join(legible(characters).split())


class _PageReader:
    def __init__(self, text_page: Any, number: int, lines_left: int) -> None:
        self._handle = text_page.raw
        self._x, self._y, self._matrix = c_double(), c_double(), raw.FS_MATRIX()
        self._characters = self._all_characters(text_page.count_chars())
        self._starts: list[int] = []  # of each line, in `_characters`
        self.lines: list[Line] = []
        for match in _LINE.finditer(self._characters):
            if text := _tidy(match[0]):
                start = match.start()
                self._starts.append(start)
                self.lines.append(self._line(text, number, start, start + len(match[0].rstrip())))
                _check(MAX_LINES - lines_left + len(self.lines), MAX_LINES, "lines")

    def anchor(self, reference: str, area: Any) -> None:
        """Attach a link to the words under it, as far as the end of their first line."""
        left, right = sorted((area.left, area.right))
        height = max(area.top, area.bottom) - min(abs(area.top - area.bottom) / 2, 8)
        first, last = sorted(
            raw.FPDFText_GetCharIndexAtPos(self._handle, x, height, 8, 8)
            for x in (left + 2, right - 2)
        )
        if (number := bisect_right(self._starts, first) - 1) < 0:
            return
        line, start = self.lines[number], self._starts[number]
        end = min(len(_tidy(self._characters[start : last + 1])), len(line.text))
        words = _tidy(self._characters[first : last + 1])
        before = len(_tidy(self._characters[start:first]))
        before += line.text[before : before + 1] == " "
        if words and before < end:
            line.anchors.append(Anchor(reference, before, end))

    def _all_characters(self, count: int) -> str:
        """One for each of PDFium's character indexes, which its text does not always have."""
        units = (raw.FPDF_WCHAR * (2 * count + 1))()
        written = raw.FPDFText_GetText(self._handle, 0, count, units) if count > 0 else 1
        text = bytes(units)[: 2 * max(written - 1, 0)].decode("utf-16-le", "surrogatepass")
        if len(text) == count:
            return text
        codes = (raw.FPDFText_GetUnicode(self._handle, index) for index in range(count))
        return "".join([chr(code) if code <= 0x10FFFF else "\0" for code in codes])

    def _line(self, text: str, page: int, start: int, end: int) -> Line:
        middle = (start + end) // 2
        middle -= self._characters[middle] == " "  # a space that PDFium added has no size
        first, centre, last = self._glyph(start), self._glyph(middle), self._glyph(end - 1)
        # The median, as a line may start with an initial or end in a footnote mark.
        size, baseline, _, is_level = sorted((first, centre, last))[1]
        left, right = sorted((first[2], last[2]))
        return Line(text, page, left, right + size / 2, baseline, size, is_level)

    def _glyph(self, index: int) -> tuple[float, float, float, bool]:
        """Its size, its place across and along the writing, and whether that is horizontal."""
        matrix = self._matrix
        raw.FPDFText_GetMatrix(self._handle, index, matrix)
        raw.FPDFText_GetCharOrigin(self._handle, index, self._x, self._y)
        a, b, x, y = matrix.a, matrix.b, self._x.value, self._y.value
        scale = hypot(a, b) or 1.0
        stretch = abs(a * matrix.d - b * matrix.c) / scale
        size = abs(raw.FPDFText_GetFontSize(self._handle, index)) * stretch
        size = round(size, 1) if 0.1 < size < 1e6 else 1.0
        return size, (y * a - x * b) / scale, (x * a + y * b) / scale, abs(b) < 0.1 * scale
