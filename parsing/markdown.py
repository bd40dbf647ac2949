"""A page's main text as Markdown (CommonMark, with GitHub's tables)."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from hubwalk.parsing.dissection import Dissection
from hubwalk.parsing.layout import LINE_BREAK, collapsed
from hubwalk.parsing.maintext.choice import as_code, headline_of, tidy
from hubwalk.parsing.maintext.paths import HEADING_TAGS
from hubwalk.parsing.tags import CODE_TAGS, TAGS

MAX_DEPTH = 20  # of lists and quotes; deeper ones are flattened
_MAX_COLUMNS = 100
_SHAPING = {*HEADING_TAGS, *CODE_TAGS, "blockquote", "li", "ol", "ul", "table", "dt"}
_MARK_OF_TAG = {"b": "**", "strong": "**", "em": "*", "i": "*"}
_CODE_STYLES = ("code", "kbd", "samp", "tt")
_SPECIAL = re.compile(r"[\\`*\[\]<~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_LINE_START = re.compile(r"^(\d{1,9}(?=[.)](?: |$))|(?=[#>=|]|:-|[-+](?: |-|$)))", re.MULTILINE)
_LANGUAGE = re.compile(r"\b(?:language|lang|highlight)-(?:source-)?([\w+#-]{1,20})")


@dataclass
class _Box:
    tag: str
    node: LexborNode
    first: int
    end: int
    children: list["_Box"] = field(default_factory=list)


def escaped(text: str) -> str:
    """Text that stays text in Markdown."""
    return _LINE_START.sub(r"\1\\", _SPECIAL.sub(r"\\\g<0>", text))


def markdown_of(page: Dissection) -> str:
    """For a page that was dissected with its styles. It begins with the page's <h1>."""
    return "\n\n".join(_Writer(page).parts())


class _Writer:
    def __init__(self, page: Dissection) -> None:
        layout = self._layout = page.layout
        self._starts = layout.starts.tolist()
        is_kept = page.choice.is_kept.copy()
        is_kept[headline_of(layout, page.choice)] = True
        self._kept = (is_kept & (page.choice.cues.sizes > 0)).nonzero()[0].tolist()
        self._styled = sorted(((start, -end, node.tag or "") for node, start, end in layout.styled))
        self._classes: dict[int, str] = {}
        self._cells: dict[int, tuple[int, int]] = {}
        self._page = _Box("", layout.nodes[-1], 0, layout.block_count)
        self._last_list = "", 0, False  # its tag, where it ended, and whether it was a second one
        self._build_tree()

    def _build_tree(self) -> None:
        layout, around = self._layout, [self._page]
        spans = zip(layout.tags.tolist(), layout.firsts.tolist(), layout.ends.tolist(), strict=True)
        for node, (number, first, end) in reversed(list(zip(layout.nodes, spans, strict=True))):
            while first < around[-1].first:
                around.pop()
            if (tag := TAGS[number]) in ("td", "th"):
                self._cells[node.mem_id] = first, end
            elif tag in _SHAPING and len(around) <= 2 * MAX_DEPTH and self._within(first, end):
                around[-1].children.append(box := _Box(tag, node, first, end))
                around.append(box)

    def _within(self, first: int, end: int) -> range:
        """Places in the list of kept blocks."""
        return range(bisect_left(self._kept, first), bisect_left(self._kept, end))

    def _blocks(self, first: int, end: int) -> list[int]:
        return [self._kept[at] for at in self._within(first, end)]

    def parts(self) -> Iterator[str]:
        return self._inside(self._page)

    def _inside(self, box: _Box) -> Iterator[str]:
        done = box.first
        for child in reversed(box.children):
            yield from map(self._paragraph, self._blocks(done, child.first))
            yield from self._shaped(child)
            done = child.end
        yield from map(self._paragraph, self._blocks(done, box.end))

    def _shaped(self, box: _Box) -> Iterator[str]:
        if box.tag in HEADING_TAGS:
            words = re.sub(r"#$", r"\\#", self._one_line(box.first, box.end, bold=False))
            yield f"{'#' * int(box.tag[1])} {words}"
        elif box.tag in CODE_TAGS:
            yield self._code(box)
        elif box.tag == "dt":
            yield f"**{self._one_line(box.first, box.end, bold=False)}**"
        elif box.tag == "blockquote":
            yield "\n".join(f"> {it}".rstrip() for it in "\n\n".join(self._inside(box)).split("\n"))
        elif box.tag in ("ol", "ul", "li"):
            yield self._list(box)
        elif box.tag == "table" and (table := self._table(box)):
            yield from table
        else:
            yield from self._inside(box)

    def _list(self, box: _Box) -> str:
        """What stands between the items, such as a list that was meant to nest, joins the last."""
        items = [it for it in reversed(box.children) if it.tag == "li"]
        if box.tag == "li" or not items:
            return _item("- ", list(self._inside(box)))
        step = -1 if "reversed" in box.node.attributes else 1
        number = _number(box.node, "start", len(items) if step < 0 else 1)
        # Two lists in a row would run into one, if they had the same mark.
        is_second = self._last_list == (box.tag, self._within(box.first, box.end).start, False)
        sign = (".)" if box.tag == "ol" else "-*")[is_second]
        others = [it for it in box.children if it.tag != "li"]

        def between(first: int, end: int) -> list[str]:
            children = []
            while others and others[-1].first < end:
                children.append(others.pop())
            return list(self._inside(_Box("", box.node, first, end, children[::-1])))

        lines = [f"{part}\n" for part in between(box.first, items[0].first)]
        for item, end in zip(items, [*(it.first for it in items[1:]), box.end], strict=True):
            number = _number(item.node, "value", number)
            mark = f"{max(number, 0)}{sign} " if box.tag == "ol" else f"{sign} "
            lines.append(_item(mark, [*self._inside(item), *between(item.end, end)]))
            number += step
        self._last_list = box.tag, self._within(box.first, box.end).stop, is_second
        return "\n".join(lines)

    def _code(self, box: _Box) -> str:
        blocks = self._blocks(box.first, box.end)
        text = self._layout.text
        code = "\n".join(
            as_code(text[self._starts[it] : self._starts[it + 1] - 1]) for it in blocks
        )
        outer = box.node.parent
        nodes = box.node.first_child, box.node, outer, outer and outer.parent
        for node in filter(None, nodes):
            if node.mem_id not in self._classes:  # one box may hold thousands of listings
                self._classes[node.mem_id] = (node.attributes.get("class") or "")[:200]
        names = " ".join(self._classes[node.mem_id] for node in nodes if node)
        language = found[1] if (found := _LANGUAGE.search(names)) else ""
        fence = _longer_fence(code, 3)
        return f"{fence}{language}\n{code}\n{fence}"

    def _table(self, box: _Box) -> list[str]:
        """Nothing for a table that lays the page out."""
        if any(it.tag in ("table", *HEADING_TAGS[:2]) for it in box.children):
            return []
        rows, in_cells = [], set[int]()
        spanning: dict[int, int] = {}  # the rows that a cell still reaches over, by column
        for row in _rows_of(box.node):
            cells: list[str] = []
            for cell in (it for it in row.iter() if it.tag in ("td", "th")):
                start, end = self._cells.get(cell.mem_id, (0, 0))
                text = self._layout.text[self._starts[start] : self._starts[min(end, start + 6)]]
                is_listing = cell.css_first("pre") and text.strip().count("\n") > end - start - 1
                while spanning.get(len(cells)):
                    cells.append("")
                width = len(cells) + max(_number(cell, "colspan", 1), 1)
                if end - start > 5 or len(text) > 1_000 or is_listing or width > _MAX_COLUMNS:
                    return []
                spanning |= dict.fromkeys(range(len(cells), width), _number(cell, "rowspan", 1))
                cells += [self._one_line(start, end).replace("|", "\\|")]
                cells += [""] * (width - len(cells))
                in_cells.update(range(start, end))
            spanning = {column: left - 1 for column, left in spanning.items() if left > 1}
            rows += [cells] * any(cells)
        width = max(map(len, rows), default=0)
        if len(rows) < 2 or width < 2:
            return []
        rows.insert(1, ["---"] * width)
        lines = [f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in rows]
        captions = (it for it in self._blocks(box.first, box.end) if it not in in_cells)
        return [*map(self._paragraph, captions), "\n".join(lines)]

    def _paragraph(self, block: int) -> str:
        return _LINE_START.sub(r"\1\\", tidy(self._inline(block))).replace("\n", "  \n")

    def _one_line(self, first: int, end: int, *, bold: bool = True) -> str:
        return collapsed(" ".join(self._inline(it, bold) for it in self._blocks(first, end)))

    def _inline(self, block: int, emphasis: bool = True) -> str:
        """Its text, escaped, with its code and its outermost emphasis."""
        text, pieces = self._layout.text, list[str]()
        done, stop = self._starts[block], self._starts[block + 1] - 1
        styled = self._styled
        for at in range(bisect_left(styled, (done,)), bisect_left(styled, (stop,))):
            start, end, tag = styled[at][0], -styled[at][1], styled[at][2]
            if start < done or end > stop or not (inner := text[start:end].strip()):
                continue
            start = text.index(inner[0], start)
            end = start + len(inner)
            if tag in _CODE_STYLES:
                fence, pad = _longer_fence(inner, 1), " " * ("`" in inner)
                marked = f"{fence}{pad}{collapsed(inner)}{pad}{fence}"
            elif emphasis and tag in _MARK_OF_TAG and _can_be_stressed(text, start, end):
                marked = f"{_MARK_OF_TAG[tag]}{_escaped_inline(inner)}{_MARK_OF_TAG[tag]}"
            else:
                continue
            if start > done or not pieces:  # or two marks would run into one
                pieces += _escaped_inline(text[done:start]), marked
                done = end
        return "".join([*pieces, _escaped_inline(text[done:stop])])


def _escaped_inline(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _can_be_stressed(text: str, start: int, end: int) -> bool:
    """A mark between punctuation and a letter is not read as one."""
    opens = text[start].isalnum() or not text[start - 1].isalnum()
    closes = text[end - 1].isalnum() or not text[end].isalnum()
    return opens and closes and LINE_BREAK not in text[start:end]


def _longer_fence(code: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])


def _item(mark: str, parts: list[str]) -> str:
    """A list within it follows without an empty line, which would loosen the outer one."""
    gaps = ["\n" if it.startswith(("- ", "1. ")) else "\n\n" for it in parts]
    text = "".join(gap + part for gap, part in zip(gaps, parts, strict=True)).lstrip("\n")
    return mark + re.sub(r"\n(?=.)", "\n" + " " * len(mark), text)


def _rows_of(table: LexborNode) -> Iterator[LexborNode]:
    return (row for part in table.iter() for row in part.iter() if row.tag == "tr")


def _number(node: LexborNode, name: str, default: int) -> int:
    value = (node.attributes.get(name) or "").strip()
    return int(value) if re.fullmatch(r"[0-9]{1,8}", value) else default
