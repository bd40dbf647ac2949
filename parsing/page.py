"""An HTML document into its title, main text and links."""

from hubwalk.core.records import IN_MENU, Outcome, ParsedPage, Region
from hubwalk.core.steps import Steps, Stepwise
from hubwalk.parsing.dissection import Dissection, dissect
from hubwalk.parsing.hints import Headers, read_hints
from hubwalk.parsing.layout import IN_HEAD
from hubwalk.parsing.links import NOWHERE, distinct_links
from hubwalk.parsing.maintext.choice import line_paths
from hubwalk.parsing.standins.flags import may_stand_in, stand_in


@Stepwise
def parse_page(
    body: bytes,
    url: str | None = None,
    content_type: str | None = None,
    headers: Headers | None = None,
    *,
    wary: bool = False,
) -> Steps[ParsedPage]:
    """Parse a page as a browser would. Raises PagePastLimit, and if `wary`, MayParseSlowly."""
    page = yield from dissect.steps(body, url, content_type, wary=wary)
    layout, paths = page.layout, line_paths(page.choice, page.texts, page.text)
    yield None
    regions = [*page.regions.tolist(), int(Region.CONTENT), int(Region.NAVIGATION)]
    yield None
    hints, references = read_hints(page.hint_nodes, headers or {}, page.base, url or NOWHERE)
    yield None
    found = layout.links + [(it, IN_MENU, IN_MENU, None, None, IN_HEAD) for it in references]
    links, bad_links = distinct_links(layout.text, found, page.base, regions)
    return ParsedPage(
        page.title, page.text, layout.text, links, bad_links, hints, flag_of(page), paths
    )


def flag_of(page: Dissection) -> Outcome | None:
    if page.is_consent_wall:
        return Outcome.CONSENT_WALL
    if not may_stand_in(page.title, page.text):
        return None
    link_count = len({link[0] for link in page.layout.links if link[0][:1] != "#"})
    return stand_in(page.document, page.url, page.title, page.text, page.layout.text, link_count)
