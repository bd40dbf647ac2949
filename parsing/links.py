"""The references found in a document, into one link for each distinct target."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from hubwalk.core.errors import PagePastLimit
from hubwalk.core.identity import identity
from hubwalk.core.records import Link, Outcome, Region
from hubwalk.core.urls import Base, page_url
from hubwalk.parsing.hints import rel_flags
from hubwalk.parsing.layout import FoundLink, collapsed

MAX_ANCHOR_LENGTH = 300
MAX_LINKS = 50_000
MAX_LINK_CHARACTERS = 20_000_000  # a long <base> makes every short reference a long URL
# Relative links of a document without an address resolve against this, and so are not web links.
NOWHERE = "file:///"
_link: Callable[[tuple[object, ...]], Link] = partial(tuple.__new__, Link)  # twice as fast as Link


def distinct_links(
    text: str, found: Iterable[FoundLink], base: Base, regions: Sequence[int] = (Region.CONTENT,)
) -> tuple[list[Link], int]:
    """The links, and how many references were malformed. `regions` are by block.

    Of several links to one URL: the longest anchor, the most telling region, and a rel only if
    each of them has one.
    """
    # Menus repeat their references, so each is resolved once.
    longest: dict[str, tuple[str, int, int, int, int]] = {}
    for reference, start, end, label, rel, block in found:
        words = text[start : end if end - start < 2_000 else start + 2_000].strip() or label or ""
        flags, region = rel_flags(rel[:100]) if rel else 0, regions[block]
        if (rival := longest.get(reference)) is None:
            longest[reference] = collapsed(words), start, end, flags, region
            continue
        anchor, _, _, its_flags, its_region = rival
        flags = flags and its_flags and flags | its_flags
        region = region if region < its_region else its_region
        if len(words) > len(anchor) and len(words := collapsed(words)) > len(anchor):
            longest[reference] = words, start, end, flags, region
        elif flags != its_flags or region != its_region:
            longest[reference] = *rival[:3], flags, region

    links: dict[str, Link] = {}
    bad_links = characters = 0
    for reference, (words, start, end, flags, region) in longest.items():
        if reference[:1] == "#":  # a place on this page
            continue
        if (absolute := base.join(reference)) is None:
            bad_links += 1
            continue
        characters += len(absolute)
        if url := page_url(absolute):
            link = _link((url, words[:MAX_ANCHOR_LENGTH], start, end, flags, region))
            if (other := links.setdefault(key := identity(url), link)) is not link:
                better = link if len(link.anchor) > len(other.anchor) else other
                flags = flags and other.rel and flags | other.rel
                links[key] = better._replace(rel=flags, region=min(region, other.region))
        if len(links) > MAX_LINKS:
            raise PagePastLimit(Outcome.TOO_MANY_LINKS, f"over {MAX_LINKS:,} links")
        if characters > MAX_LINK_CHARACTERS:
            detail = f"over {MAX_LINK_CHARACTERS:,} characters of links"
            raise PagePastLimit(Outcome.TOO_MANY_LINKS, detail)
    return list(links.values()), bad_links
