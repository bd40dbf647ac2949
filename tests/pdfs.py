"""Small PDFs, written without a PDF library."""

from typing import NamedTuple

LEFT, TOP, SIZE = 72, 740, 10


class Text(NamedTuple):
    """A line in Courier, whose letters are 0.6 of its size wide."""

    words: str
    size: float = SIZE
    x: float = LEFT
    y: float | None = None  # by default under the line before it
    link: str | None = None  # the URI of an annotation
    anchor: str | None = None  # the words that it lies on; by default all
    is_turned: bool = False


def make_pdf(*pages, title=None, links=(), properties=None, is_locked=False):
    """Each page is a list of lines: strings in any script, or `Text`. An empty one leaves a gap.

    `links` are URIs of annotations on the first page that lie on no text.
    """
    pages = [[Text(line) if isinstance(line, str) else line for line in page] for page in pages]
    codes = _codes("".join(line.words for page in pages for line in page))
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", "the page tree"]

    def add(content):
        objects.append(content)
        return f"{len(objects)} 0 R"

    font = add(
        "<< /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding << /Differences "
        f"[128 {'/x ' * 128}] >> /ToUnicode {add(_stream(_unicode_map(codes)))} >>"
    )
    kids = []
    for page in pages:
        drawing, areas = _drawn(page, codes)
        areas += [] if kids else [(uri, "0 0 9 9") for uri in links]
        annotations = " ".join(
            f"<< /Subtype /Link /Rect [{area}] /A << /S /URI /URI <{uri.encode().hex()}> >> >>"
            for uri, area in areas
        )
        kids.append(
            add(
                "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] "
                f"/Resources << /Font << /F {font} >> >> /Annots [{annotations}] "
                f"/Contents {add(_stream(drawing))} >>"
            )
        )
    objects[1] = f"<< /Type /Pages /Count {len(kids)} /Kids [{' '.join(kids)}] >>"

    entries = {**({} if title is None else {"Title": title}), **(properties or {})}
    information = " ".join(f"/{key} <feff{_utf16(value)}>" for key, value in entries.items())
    trailer = f"/Root 1 0 R /Info {add(f'<< {information} >>')}"
    if is_locked:  # no password fits these hashes
        lock = add(f"<< /Filter /Standard /V 1 /R 2 /P -4 /O <{'1' * 64}> /U <{'2' * 64}> >>")
        trailer += f" /Encrypt {lock} /ID [<00> <00>]"
    return _file(objects, trailer)


def _codes(text):
    """A byte for each character: ASCII as it is, and up to 128 others."""
    others = sorted({character for character in text if not " " <= character <= "~"})
    return {chr(code): code for code in range(32, 127)} | {
        character: code for code, character in enumerate(others, 128)
    }


def _utf16(text):
    return text.encode("utf-16-be", "surrogatepass").hex()


def _unicode_map(codes):
    pairs = (f"1 beginbfchar <{code:02x}> <{_utf16(it)}> endbfchar" for it, code in codes.items())
    return f"begincmap 1 begincodespacerange <00> <ff> endcodespacerange {' '.join(pairs)} endcmap"


def _drawn(lines, codes):
    commands, areas, y = [], [], TOP
    for line in lines:
        y = y - 1.2 * line.size if line.y is None else line.y
        letters = bytes(codes[character] for character in line.words).hex()
        turn = "0 1 -1 0" if line.is_turned else "1 0 0 1"
        commands.append(f"BT /F {line.size} Tf {turn} {line.x} {y:.2f} Tm <{letters}> Tj ET")
        if line.link:
            anchor, letter = line.anchor or line.words, 0.6 * line.size
            left = line.x + letter * line.words.index(anchor)
            corners = left, y - 2, left + letter * len(anchor), y + 0.8 * line.size
            areas.append((line.link, " ".join(f"{it:.2f}" for it in corners)))
    return "\n".join(commands), areas


def _stream(content):
    return f"<< /Length {len(content)} >>\nstream\n{content}\nendstream"


def _file(objects, trailer):
    parts, table, length = ["%PDF-1.4\n"], ["0000000000 65535 f \n"], 9
    for number, content in enumerate(objects, 1):
        table.append(f"{length:010} 00000 n \n")
        parts.append(f"{number} 0 obj\n{content}\nendobj\n")
        length += len(parts[-1])
    parts += [f"xref\n0 {len(table)}\n", *table, f"trailer\n<< /Size {len(table)} {trailer} >>\n"]
    return "".join([*parts, f"startxref\n{length}\n%%EOF\n"]).encode()
