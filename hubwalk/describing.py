"""The metadata of a snapshot's pages: derived from the WARC when first asked for, and then kept."""

import logging
from collections.abc import Iterator
from itertools import islice

from hubwalk.extracting import views_of
from hubwalk.parsing.metadata.media import Media
from hubwalk.parsing.metadata.reading import Metadata
from hubwalk.parsing.views import View, Wanted
from hubwalk.store.derived import MetadataCache
from hubwalk.store.reader import Page, Reader
from hubwalk.stored import Archived, StoredDocuments

_PAGES_AT_ONCE = 2_000
log = logging.getLogger("hubwalk")


def with_metadata(reader: Reader, pages: Iterator[Page]) -> Iterator[tuple[Page, Metadata | None]]:
    """The pages are in the order of fetching. One without text has no metadata."""
    documents, cache = StoredDocuments(reader), MetadataCache(reader.folder)
    archived = documents.pages()
    while some := list(islice(pages, _PAGES_AT_ONCE)):
        places = {}
        for page in some:
            if page.text is not None:
                places[page.url] = next(it for it in archived if it.url == page.url)
        found = _cached(cache, list(places.values()))
        missing = [it for it in places.values() if it.url not in found]
        views = views_of(map(documents.original, missing), Wanted(metadata=True))
        for place, view in zip(missing, views, strict=True):
            if isinstance(view, View) and view.metadata:
                found[place.url] = view.metadata
            else:
                log.warning("No metadata: %s", view)
        cache.put({_key(it): found[it.url] for it in missing if it.url in found})
        yield from ((page, found.get(page.url)) for page in some)


def _key(page: Archived) -> str:
    return f"{page.capture_id} {page.digest}"


def _cached(cache: MetadataCache, pages: list[Archived]) -> dict[str, Metadata]:
    values = cache.get(list(map(_key, pages)))
    try:
        stored = {it.url: Metadata(*values[_key(it)]) for it in pages if _key(it) in values}
        return {
            url: it._replace(media=[Media(*row) for row in it.media]) for url, it in stored.items()
        }
    except TypeError:  # the file is not as we wrote it
        return {}
