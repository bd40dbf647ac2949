"""Bytes into text, as a browser would read them."""

from codecs import BOM_UTF8

from w3lib.encoding import html_encoding, html_to_unicode, to_unicode


def decode(data: bytes, content_type: str | None = None, url: str | None = None) -> tuple[str, str]:
    """The encoding's name and the text. Never raises."""
    return html_to_unicode(content_type, data, url=url)


def for_parser(data: bytes, content_type: str | None, url: str | None) -> tuple[str, bytes]:
    """Like `decode`, but into UTF-8, which is what the HTML parser works on."""
    if html_encoding(content_type, data, url=url) == "utf-8":
        return "utf-8", data.removeprefix(BOM_UTF8)
    encoding, text = decode(data, content_type, url)
    return encoding, text.encode(errors="replace")


def decode_text(data: bytes, content_type: str | None = None, url: str | None = None) -> str:
    """For plain text, in which a <meta charset> is only words."""
    encoding = html_encoding(content_type, data.replace(b"<", b" "), url=url)
    return to_unicode(data, encoding).removeprefix("\ufeff")
