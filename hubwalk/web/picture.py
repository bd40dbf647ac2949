"""A drawing in colours, with a legend and short names: for the browser's map, and for an SVG."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import unquote

import numpy as np
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from hubwalk.atlas import Atlas, Drawing, Site
from hubwalk.core.sites import Level

PALETTE = "#3569d6 #e2512b #1f9d6b #e3a008 #8b55d3 #12a5c0 #d94f9c #7d9316 #9a6240 #3f4f7d".split()
OTHER, _NOT_FETCHED = "#a9b0bc", "#dde0e6"
_BY_SHARE = (
    (0.75, "#b5291b", "75% or more on topic"),
    (0.5, "#e8682c", "50% to 75%"),
    (0.25, "#f3a93c", "25% to 50%"),
    (1e-9, "#e6d38a", "under 25%"),
    (0.0, "#7f95b8", "none on topic"),
)
_LONGEST_LABEL = 32
_WORD = re.compile(r"[^\W\d]{3,}(?<!htm)(?<!html)(?<!index)(?<!php)\b")
_USUAL_EDGES_A_NODE, _FEW_EDGES, _MANY_EDGES = 3.2, 90, 7_000
# The SVG's, in pixels.
_WIDTH, _HEIGHT, _MARGIN = 1100, 800, 30
_LETTER_WIDTH, _LINE_HEIGHT, _MOST_LABELS = 7.0, 24, 40


class Key(NamedTuple):
    """A line of the legend."""

    colour: str
    name: str
    nodes: int


class Disc(NamedTuple):
    site: Site
    x: float
    y: float
    radius: float
    colour: str


@dataclass(frozen=True, eq=False)
class Picture:
    drawing: Drawing
    level: Level
    nodes: int  # of the whole graph
    edges: int
    modularity: float
    colours: dict[str, list[str]]  # for each way of colouring, each site's
    legends: dict[str, list[Key]]
    tier: int  # the weakest that is drawn at first

    @cached_property
    def as_json(self) -> Markup:
        drawing, ties = self.drawing, self.drawing.ties
        data: dict[str, Any] = {
            "names": [it.name for it in drawing.sites],
            "labels": list(map(label_of, drawing.sites)),
            "x": drawing.places.real.round(4).tolist(),
            "y": drawing.places.imag.round(4).tolist(),
            "radii": drawing.radii.round(4).tolist(),
            "colours": self.colours,
            "sources": ties.sources.tolist(),
            "targets": ties.targets.tolist(),
            "tiers": ties.tiers.tolist(),
            "widths": self._widths.round(1).tolist(),
        }
        return htmlsafe_json_dumps(data, separators=(",", ":"))

    @property
    def _widths(self) -> Any:
        links = self.drawing.ties.links
        return np.sqrt(links / np.median(links)).clip(0.9, 3) if len(links) else links

    def still(self, colouring: str) -> dict[str, Any]:
        """What the SVG's template needs."""
        drawing, ties = self.drawing, self.drawing.ties
        x, y, radii = drawing.places.real, -drawing.places.imag, drawing.radii
        if len(radii):
            x, y = (it - ((it - radii).min() + (it + radii).max()) / 2 for it in (x, y))
        scale = min(
            (side / 2 - _MARGIN) / (abs(it) + radii).max(initial=0.5)
            for side, it in ((_WIDTH, x), (_HEIGHT, y))
        )
        numbers = (_WIDTH / 2 + scale * x, _HEIGHT / 2 + scale * y, (scale * radii).clip(1.2))
        columns = drawing.sites, *(it.round(1).tolist() for it in numbers), self.colours[colouring]
        discs = list(map(Disc._make, zip(*columns, strict=True)))
        ends = (it[ties.tiers <= self.tier].tolist() for it in (*ties[:2], self._widths.round(1)))
        return {
            "width": _WIDTH,
            "height": _HEIGHT,
            "discs": discs,
            "lines": [(discs[a], discs[b], width) for a, b, width in zip(*ends, strict=True)],
            "labels": _labels(discs),
            "legend": self.legends[colouring],
        }


def picture_of(atlas: Atlas, top: int) -> Picture:
    drawing = atlas.drawing(top)
    sites = drawing.sites
    colours = {"community": [community_colour(atlas, it.community) for it in sites]}
    keys = {"community": _community_names(atlas)}
    if "relevant_pages" in atlas.graph.attributes:
        colours["relevance"] = list(map(_relevance_colour, sites))
        shares = {colour: name for _, colour, name in _BY_SHARE}
        if atlas.links.level == "page":
            shares = {_BY_SHARE[0][1]: "on topic", _BY_SHARE[-1][1]: "off topic"}
        keys["relevance"] = shares | {_NOT_FETCHED: "not fetched"}
    legends = {}
    for colouring, named in keys.items():
        counts = Counter(colours[colouring])
        legends[colouring] = [Key(it, name, counts[it]) for it, name in named.items() if counts[it]]
    wanted = min(max(_FEW_EDGES, _USUAL_EDGES_A_NODE * len(sites)), _MANY_EDGES)
    tier = max(1, int((np.bincount(drawing.ties.tiers)[1:].cumsum() <= wanted).sum()))
    sizes = atlas.graph.node_count, atlas.graph.edge_count, atlas.communities.modularity
    return Picture(drawing, atlas.links.level, *sizes, colours, legends, tier)


def with_names(picture: Picture, atlas: Atlas) -> Picture:
    _ready = atlas.descriptions
    names = _community_names(atlas)
    keys = [key._replace(name=names[key.colour]) for key in picture.legends["community"]]
    return replace(picture, legends=picture.legends | {"community": keys})


def _community_names(atlas: Atlas) -> dict[str, str]:
    """By colour."""
    named = range(min(len(PALETTE), len(atlas.community_sizes)))
    names = {community_colour(atlas, it): atlas.community_name(it) for it in named}
    return names | {OTHER: "smaller ones"}


def community_colour(atlas: Atlas, community: int) -> str:
    is_alone = community > 0 and atlas.community_sizes[community] == 1
    return OTHER if is_alone or community >= len(PALETTE) else PALETTE[community]


def _relevance_colour(site: Site) -> str:
    if not site.pages:
        return _NOT_FETCHED
    share = (site.relevant_pages or 0) / site.pages
    return next(colour for least, colour, _ in _BY_SHARE if share >= least)


def label_of(site: Site) -> str:
    """A page without a title goes by the last part of its path that has a word in it."""
    name = site.title or site.name
    if "://" in site.name and not site.title:
        host, _, path = unquote(name.partition("://")[2]).partition("/")
        parts = path.rstrip("/").split("/")
        last = max((at for at, it in enumerate(parts) if _WORD.search(it)), default=0)
        name = "/" + "/".join(parts[last:]) if path else host
    name = name.removeprefix("www.")
    if "xn--" in name and not site.title:
        with suppress(UnicodeError):
            name = name.encode("ascii").decode("idna")
    return f"{name[: _LONGEST_LABEL - 1]}…" if len(name) > _LONGEST_LABEL else name


def _labels(discs: list[Disc]) -> list[tuple[str, float, float]]:
    """Those of the highest ranks that fit, each centred under its disc."""
    placed: list[tuple[str, float, float]] = []
    halves: list[float] = []
    for site, x, y, radius, _ in discs[: 5 * _MOST_LABELS]:
        text = label_of(site)
        half = _LETTER_WIDTH * sum(1 if it < "\u2e80" else 1.8 for it in text) / 2 + 3
        x, y = min(max(x, half), _WIDTH - half), y + radius + 11
        if len(placed) < _MOST_LABELS and not any(
            abs(x - other[1]) < half + its and abs(y - other[2]) < _LINE_HEIGHT
            for other, its in zip(placed, halves, strict=True)
        ):
            placed.append((text, round(x, 1), round(y, 1)))
            halves.append(half)
    return placed
