"""Archives as other tools write them, and what a snapshot reads as."""

import gzip
import io

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

import hubwalk
from support import prose


def page(title, text=None, *links):
    """Links are URLs, or pairs of a URL and its anchor."""
    pairs = [it if isinstance(it, tuple) else (it, "more") for it in links]
    anchors = " ".join(f'<a href="{url}">{anchor}</a>' for url, anchor in pairs)
    text = prose(title) if text is None else text
    return f"<!doctype html><meta charset=utf-8><title>{title}</title><p>{text}</p><p>{anchors}</p>"


def record(url, body="", date="2020-01-01", status=200, kind="response", warc=(), **headers):
    """One gzip member, by warcio."""
    body, file = body.encode() if isinstance(body, str) else body, io.BytesIO()
    fields = {"Content_Type": "text/html", **headers}
    head = StatusAndHeaders(
        f"{status} Status",
        [(name.replace("_", "-"), value) for name, value in fields.items()],
        "HTTP/1.1",
    )
    date = date if "T" in date else f"{date}T12:00:00Z"
    writer = WARCWriter(file)
    writer.write_record(
        writer.create_warc_record(
            *(url, kind, io.BytesIO(body), len(body)),
            warc_headers_dict={"WARC-Date": date, **dict(warc)},
            http_headers=head if status else None,
        )
    )
    return file.getvalue()


def raw_record(kind, url, block, **fields):
    named = {"Type": kind, "Target-URI": url, "Date": "2020-01-01T12:00:00Z", **fields}
    head = "".join(f"WARC-{name.replace('_', '-')}: {it}\r\n" for name, it in named.items())
    length = f"Content-Length: {len(block)}\r\n\r\n"
    return gzip.compress(f"WARC/1.0\r\n{head}{length}".encode() + block + b"\r\n\r\n")


def imported(folder, *records, **settings):
    file = folder.with_name(f"{folder.name}.warc.gz")
    file.write_bytes(b"".join(records))
    hubwalk.import_archives(folder, file, **settings)
    return hubwalk.open(folder)


def contents(snapshot):
    graph = snapshot.graph("page")
    return {
        "pages": list(snapshot.pages(all=True)),
        "links": list(snapshot.links()),
        "nodes": list(graph.names),
        "edges": list(graph.edges()),
    }


def all_bytes(folder):
    """Of every file, decompressed."""
    files = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return b"".join(
        gzip.decompress(it.read_bytes()) if it.suffix == ".gz" else it.read_bytes() for it in files
    )
