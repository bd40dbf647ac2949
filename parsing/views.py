"""A document as its reader wants it: text or Markdown, and on request its records and metadata."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hubwalk.parsing.dissection import Dissection, dissect
from hubwalk.parsing.formats import Format, parse_document
from hubwalk.parsing.maintext.choice import line_paths
from hubwalk.parsing.templates import NO_TEMPLATE, Line, Template, lines_of, own_lines

if TYPE_CHECKING:
    from hubwalk.parsing.metadata.reading import Metadata
    from hubwalk.parsing.structure import Record


class Original(NamedTuple):
    name: str
    format: Format
    body: bytes
    url: str | None = None
    content_type: str | None = None
    template: Template = NO_TEMPLATE


@dataclass(frozen=True)
class Wanted:
    markdown: bool = False
    structure: bool = False
    metadata: bool = False
    lines: bool = False  # to find a template by


class View(NamedTuple):
    """What was not asked for is None."""

    path: str
    title: str
    text: str
    records: "list[Record] | None" = None
    intro: str | None = None  # the main text outside the records
    boilerplate: dict[str, str] | None = None  # by region
    metadata: "Metadata | None" = None
    flag: str | None = None  # with the metadata: what stands in for the page, if anything does
    lines: Sequence[Line] | None = None


def view_of(original: Original, wanted: Wanted, *, wary: bool = False) -> View:
    """Raises PagePastLimit, and if `wary`, MayParseSlowly. Each part is imported when needed."""
    if original.format is not Format.HTML:
        return _view_of_text(original, wanted, wary)
    name, _, body, url, content_type, template = original
    page = dissect(
        body, url, content_type, wary=wary, with_styles=wanted.markdown, with_links=wanted.metadata
    )
    parts: dict[str, Any] = {}
    if wanted.metadata:
        from hubwalk.parsing.metadata.reading import read_metadata
        from hubwalk.parsing.page import flag_of

        parts["metadata"] = read_metadata(page.document, page.base, url, page.title, page.text)
        parts["flag"] = (flag := flag_of(page)) and flag.value
    if wanted.lines:
        parts["lines"] = _lines(page)
    if template:
        _drop_template(page, template)
    if wanted.structure:
        from hubwalk.parsing.structure import structure_of

        parts |= structure_of(page)._asdict()
    if wanted.markdown:
        from hubwalk.parsing.markdown import markdown_of

        return View(name, page.title, markdown_of(page), **parts)
    return View(name, page.title, page.text, **parts)


def _lines(page: Dissection) -> list[Line]:
    return lines_of(page.text, line_paths(page.choice, page.texts, page.text))


def _drop_template(page: Dissection, template: Template) -> None:
    is_own, is_kept, line = own_lines(_lines(page), template), page.choice.is_kept.copy(), 0
    texts, joins = [], page.choice.joins_row.tolist()
    for block, text in zip(np.flatnonzero(is_kept).tolist(), page.texts, strict=True):
        line -= joins[block] and line > 0
        own = [it for at, it in enumerate(text.split("\n"), line) if is_own[at]]
        line += text.count("\n") + 1
        is_kept[block] = bool(own)
        texts += ["\n".join(own)] * bool(own)
    page.keep(is_kept, texts)


def _view_of_text(original: Original, wanted: Wanted, wary: bool) -> View:
    name, format, body, url, content_type, _ = original
    page = parse_document(format, body, url, content_type, wary=wary)
    view = View(name, page.title, page.text, lines=[] if wanted.lines else None)
    if wanted.metadata:
        from hubwalk.parsing.metadata.reading import document_metadata
        from hubwalk.parsing.printed.pdf import pdf_properties

        properties = pdf_properties(body) if format is Format.PDF else {}
        view = view._replace(metadata=document_metadata(page.title, page.text, properties))
    if wanted.structure:
        from hubwalk.parsing.structure import Record

        view = view._replace(records=[Record(page.title, page.text, url)], intro="", boilerplate={})
    if wanted.markdown:
        from hubwalk.parsing.markdown import escaped

        view = view._replace(text=escaped(page.text).replace("\n", "\n\n"))
    return view
