"""A snapshot's pages as documents again, read from its WARC."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from hubwalk.core.errors import BodyWithheld, InputError, SnapshotError
from hubwalk.core.records import FLAGS, PAGE_OUTCOMES, Exchange, Outcome
from hubwalk.crawler.compression import Undecodable, decoded_body
from hubwalk.crawler.responses import media_type
from hubwalk.parsing.formats import START_BYTES, Format, format_of_response
from hubwalk.parsing.templates import NO_TEMPLATE, Template
from hubwalk.parsing.views import Original
from hubwalk.store.nearest import Shown
from hubwalk.store.reader import Reader
from hubwalk.store.templates import Templates
from hubwalk.store.warc import load_exchange

# A page that asks not to be indexed has no text.
_WITH_TEXT = tuple(map(str, (Outcome.OK, *FLAGS)))


class Archived(NamedTuple):
    capture_id: int
    url: str
    host_id: int
    digest: str
    warc_id: int
    offset: int


class StoredDocuments:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._max_bytes = reader.max_page_bytes()

    def pages(self) -> Iterator[Archived]:
        """In the order of fetching."""
        for rows in self._reader.in_slices(
            "SELECT c.id, url, host_id, digest, warc_id, warc_offset FROM latest_pages AS c "
            "JOIN urls ON urls.id = url_id "
            f"WHERE c.id > ? AND outcome IN {_WITH_TEXT} ORDER BY c.id"
        ):
            yield from map(Archived._make, rows)

    def originals(self) -> Iterator[Original | InputError]:
        """Each with its host's template."""
        templates = Templates(self._reader.rows)
        return (self.original(it, templates.of_host(it.host_id)) for it in self.pages())

    def load(self, url: str, warc_id: int, offset: int) -> tuple[Exchange, bytes]:
        """A response, and its body decompressed."""
        try:
            exchange = load_exchange(self._reader.folder, warc_id, offset)
            return exchange, decoded_body(exchange, self._max_bytes).data
        except BodyWithheld as error:
            raise InputError(str(error)) from None
        except (SnapshotError, Undecodable) as error:
            raise InputError(f"{url}: {error}") from None

    def behind(self, shown: Shown) -> tuple[Exchange, bytes]:
        if shown.warc_id is None or shown.warc_offset is None:
            raise InputError(f"No answer came from {shown.url}, so there is no body.")
        return self.load(shown.url, shown.warc_id, shown.warc_offset)

    def replay(self, shown: Shown, link_to: Callable[[str], str]) -> str | None:
        from hubwalk.parsing.replay import inert_html, inert_text

        exchange, body = self.behind(shown)
        name, content_type = media_type(exchange)
        match format_of_response(body[:START_BYTES], name, content_type):
            case Format.HTML:
                is_known = shown.outcome in PAGE_OUTCOMES  # so it was parsed within the limits
                return inert_html(body, content_type, shown.url, link_to, is_known=is_known)
            case Format.TEXT:
                return inert_text(body, content_type, shown.url)
        return None

    def original(self, page: Archived, template: Template = NO_TEMPLATE) -> Original | InputError:
        try:
            exchange, body = self.load(page.url, page.warc_id, page.offset)
        except InputError as error:
            return error
        name, content_type = media_type(exchange)
        if (format := format_of_response(body[:START_BYTES], name, content_type)) is None:
            return InputError(f"{page.url} is neither HTML, PDF nor text.")
        return Original(page.url, format, body, page.url, content_type, template)
