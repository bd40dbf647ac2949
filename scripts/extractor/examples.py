"""Pages as training examples, each with some smaller pages cut and composed from it."""

import json
import lzma
import random
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit
from zlib import crc32

import numpy as np
from selectolax.lexbor import LexborHTMLParser

from extractor import labels
from extractor.composing import LEFT_OUT, PART, UNSURE, Composer
from hubwalk.core.records import Region
from hubwalk.core.sites import domain_of
from hubwalk.parsing.dissection import layout_of, parse_html, title_of
from hubwalk.parsing.layout import Layout, collapsed
from hubwalk.parsing.maintext.choice import block_texts
from hubwalk.parsing.maintext.cues import cues_of
from hubwalk.parsing.maintext.network import Inputs, inputs_of
from hubwalk.parsing.maintext.regions import REGION_OF_MARK, placed
from hubwalk.parsing.maintext.tokens import SLOT_BITS
from hubwalk.parsing.tags import TAGS

SETS = ("wcxb", "articles", "snippets")
FOLDS = 5
NO_REGION = -1
_EVERY_SLOT = np.arange(2**SLOT_BITS)
_CUTS, _COMPOSED = 2, 6


@dataclass
class Example:
    inputs: Inputs  # with slots for names, since each fit has its own vocabulary
    labels: np.ndarray  # NaN where unknown
    words: np.ndarray  # how many each block has
    regions: np.ndarray  # as the page's markup gives them


@dataclass
class Page:
    set: int
    id: str
    site: str
    is_article: bool
    trust: float  # lower if much of its answer is not in its HTML
    whole: Example
    cuts: list[Example] = field(default_factory=list)
    composed: list[Example] = field(default_factory=list)

    @property
    def fold(self) -> int:
        return crc32(self.site.encode()) % FOLDS


def read_pages(folder: Path) -> Iterator[Page]:
    for number, name in enumerate(SETS):
        with lzma.open(folder / f"{name}-dev.jsonl.xz") as lines:
            yield from (page_of(number, json.loads(line)) for line in lines)


def page_of(number: int, record: dict) -> Page:
    html = record["html"].encode(errors="replace")
    layout = layout_of(document := parse_html(html))
    declared = document.css('link[rel=canonical], meta[property="og:url"], base[href]')
    urls = [
        record["url"],
        *(it.attributes.get("href") or it.attributes.get("content") for it in declared),
    ]
    site = domain_of(next(filter(None, (urlsplit(it or "").hostname for it in urls)), record["id"]))
    if "text" not in record:
        known = labels.by_snippets(_texts(layout), record["with"], record["without"])
        return Page(number, record["id"], site, False, 1, _example(document, layout, known))
    whole = _example(document, layout, labels.by_text(_texts(layout), record["text"] or ""))
    wanted = len((record["text"] or "").split())
    trust = min(1.5 * float(whole.labels @ whole.words) / wanted, 1) if wanted else 0.3
    chance = random.Random(record["id"])
    cuts = [_cut(parse_html(html), whole.labels, chance) for _ in range(_CUTS)]
    cuts = [it for it in cuts if any(it.labels > 0.5)]
    texts = zip(_texts(layout), whole.labels, whole.words, strict=True)
    prose = [text for text, label, words in texts if label > 0.5 and words > 12]
    anchors = (collapsed(it[3] or layout.text[it[1] : it[2]]) for it in layout.links)
    short = [it for it in anchors if 2 < len(it) < 20]
    composers = [Composer(prose, short, chance) for _ in range(_COMPOSED * bool(prose and short))]
    composed = [_composed(it.page()) for it in composers]
    is_article = record.get("page_type") == "article"
    return Page(number, record["id"], site, is_article, trust, whole, cuts, composed)


def _composed(html: str) -> Example:
    layout = layout_of(document := parse_html(html.encode(errors="replace")))
    parts = np.full(layout.block_count, Region.CONTENT.label, object)
    for box in reversed(range(len(layout.nodes))):
        if part := layout.nodes[box].attributes.get(PART):
            parts[layout.firsts[box] : layout.ends[box]] = part
    known = np.where(parts == UNSURE, np.nan, parts == Region.CONTENT.label).astype(np.float32)
    example = _example(document, layout, known)
    parts[(parts == UNSURE) | (parts == LEFT_OUT)] = Region.CONTENT.label
    example.regions = np.array([Region[part.upper()] for part in parts], np.int64)
    return example


def _texts(layout: Layout) -> list[str]:
    return block_texts(layout, np.arange(layout.block_count))


def _example(document: LexborHTMLParser, layout: Layout, known: np.ndarray) -> Example:
    cues, is_text = cues_of(layout, title_of(document)), known > 0.5
    marks, is_inside = placed(layout, cues, is_text)
    regions = np.where(marks, REGION_OF_MARK[marks], NO_REGION)
    regions[is_inside | is_text] = Region.CONTENT
    # Only links need a region, and a menu that was not walked shows what it is.
    links = np.diff(layout.tallies[:, 1], prepend=0)
    regions[(links == 0) | ((cues.sizes == 0) & (links > 1))] = NO_REGION
    if np.isnan(known).any() or not is_text.any():
        regions[:] = NO_REGION
    words = np.array([len(labels.WORD.findall(text)) for text in _texts(layout)], np.float32)
    return Example(inputs_of(layout, cues, _EVERY_SLOT), known, words, regions)


def _cut(document: LexborHTMLParser, known: np.ndarray, chance: random.Random) -> Example:
    """With less boilerplate or none, and often a short text. The sets have few such pages."""
    layout = layout_of(document)
    label_of = dict(zip(_identities(layout), known, strict=True))
    text = np.flatnonzero(known > 0.5)
    before = np.append(0, (known > 0.5).cumsum())
    dropped = chance.choice([0.12, 0.3, 0.5, 1])
    stop = next(iter(text[chance.choice([3, 6, 12, 1_000]) :]), len(known))
    boxes = zip(layout.nodes, layout.tags, layout.firsts, layout.ends, strict=True)
    for node, tag, first, end in boxes:
        if TAGS[tag] not in ("html", "body", "td", "th"):
            has_text = before[end] > before[first]
            if first >= stop if has_text else chance.random() < dropped:
                node.decompose(recursive=False)  # it only unlinks, so the others stay valid
    layout = layout_of(document)
    known = [label_of.get(it, np.nan if it[1] else 0) for it in _identities(layout)]
    return _example(document, layout, np.array(known, np.float32))


def _identities(layout: Layout) -> list[tuple[int, str]]:
    """Each block's element and text."""
    owners = np.zeros(layout.block_count, np.int64)
    for box in reversed(range(len(layout.nodes))):
        owners[layout.firsts[box] : layout.ends[box]] = layout.nodes[box].mem_id
    return list(zip(owners.tolist(), _texts(layout), strict=True))
