"""Bytes into text, as a browser would read them."""

from w3lib.encoding import html_to_unicode


def decode(data: bytes, content_type: str | None = None, url: str | None = None) -> tuple[str, str]:
    """The encoding's name and the text. Never raises."""
    return html_to_unicode(content_type, data, url=url)
