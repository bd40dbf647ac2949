"""Files for other tools."""

import re
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO
from xml.sax.saxutils import quoteattr

from numpy.typing import NDArray

from hubwalk.core import VERSION
from hubwalk.core.errors import InputError
from hubwalk.core.graph import Graph

_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """A file that takes the path's place only once it is complete."""
    draft = path.with_name(f".hubwalk-{secrets.token_hex(4)}.part")
    try:
        try:
            with draft.open("x", encoding="utf-8", newline="") as file:
                yield file
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}. Name a file in a folder that you can write to."
        ) from None


def write_gexf(file: TextIO, graph: Graph, attributes: Mapping[str, NDArray[Any]]) -> None:
    """GEXF 1.2, which Gephi and networkx both read. A node's id is its name."""
    file.write(
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n'
        f"<meta><creator>hubwalk {VERSION}</creator></meta>\n"
        '<graph mode="static" defaultedgetype="directed">\n<attributes class="node">\n'
    )
    for number, (name, values) in enumerate(attributes.items()):
        kind = "double" if values.dtype.kind == "f" else "long"
        file.write(f'<attribute id="{number}" title={quoteattr(name)} type="{kind}"/>\n')
    file.write(
        '</attributes>\n<attributes class="edge">\n'
        '<attribute id="links" title="links" type="double"/>\n'
        '<attribute id="source_pages" title="source_pages" type="long"/>\n</attributes>\n<nodes>\n'
    )
    ids = [quoteattr(_NOT_IN_XML.sub(_spelled_out, str(name))) for name in graph.names]
    columns = [values.tolist() for values in attributes.values()]
    for node, node_id in enumerate(ids):
        values_xml = "".join(
            f'<attvalue for="{number}" value="{column[node]}"/>'
            for number, column in enumerate(columns)
        )
        file.write(
            f"<node id={node_id} label={node_id}><attvalues>{values_xml}</attvalues></node>\n"
        )
    file.write("</nodes>\n<edges>\n")
    file.writelines(
        f'<edge id="{number}" source={ids[source]} target={ids[target]} weight="{weight}">'
        f'<attvalues><attvalue for="links" value="{links}"/>'
        f'<attvalue for="source_pages" value="{pages}"/></attvalues></edge>\n'
        for number, (source, target, weight, links, pages) in enumerate(
            graph.numbered_edges(counts=True)
        )
    )
    file.write("</edges>\n</graph>\n</gexf>\n")


def _spelled_out(character: re.Match[str]) -> str:
    """Dropping it could make two names one."""
    return ascii(character[0])[1:-1]
