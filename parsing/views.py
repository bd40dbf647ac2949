"""A document as its reader wants it: text or Markdown, and on request its records and metadata."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from hubwalk.parsing.dissection import Dissection, dissect
from hubwalk.parsing.encoding import decode_text
from hubwalk.parsing.formats import Format, parse_document, suffix_of
from hubwalk.parsing.layout import LINE_BREAK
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
    flag: bool = False  # it comes with the metadata too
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
        return _view_of_text(original, wanted)
    name, _, body, url, content_type, template = original
    page = dissect(
        body,
        url,
        content_type,
        wary=wary,
        with_styles=wanted.markdown,
        with_links=wanted.metadata or wanted.flag,
    )
    parts: dict[str, Any] = {}
    if wanted.metadata:
        from hubwalk.parsing.metadata.reading import read_metadata

        parts["metadata"] = read_metadata(page.document, page.base, url, page.title, page.text)
    if wanted.metadata or wanted.flag:
        from hubwalk.parsing.page import flag_of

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
    """Of a block with some lines of its own, the others are blanked, which moves no offset."""
    layout, choice = page.layout, page.choice
    is_own, line = own_lines(_lines(page), template), 0
    page.in_template = np.zeros(layout.block_count, np.bool_)
    pieces, done = list[str](), 0
    for block, text in zip(np.flatnonzero(choice.is_kept).tolist(), page.texts, strict=True):
        first = line - bool(choice.joins_row[block] and line)
        line = first + text.count("\n") + 1
        page.in_template[block] = not any(owns := is_own[first:line])
        if any(owns) and not all(owns):
            start, end = layout.starts[block], layout.starts[block + 1] - 1
            stays, parts = iter(owns), layout.text[start:end].split(LINE_BREAK)
            parts = [" " * len(it) if it.strip() and not next(stays) else it for it in parts]
            pieces += layout.text[done:start], LINE_BREAK.join(parts)
            done = end
    layout.text = "".join([*pieces, layout.text[done:]])
    page.keep(choice.is_kept & ~page.in_template)


def _view_of_text(original: Original, wanted: Wanted) -> View:
    name, format, body, url, content_type, _ = original
    # Its parser has limits of its own, and a worker would take longer to start than it to run.
    page = parse_document(format, body, url, content_type)
    view = View(
        name,
        page.title,
        page.text,
        flag=page.flag and page.flag.value,
        lines=[] if wanted.lines else None,
    )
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

        kind = suffix_of(name) + (content_type or "")
        if format is Format.TEXT and (kind.startswith(".md") or "markdown" in kind):
            return view._replace(text=decode_text(body, content_type, url).strip())
        view = view._replace(text=escaped(page.text).replace("\n", "\n\n"))
    return view
