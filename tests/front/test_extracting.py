import csv
import gzip
import io
import json

import pytest

import hubwalk
from hubwalk.core.errors import InputError, UsageError
from layouts import ARTICLE, BLOG, EGRET, HERON, framed
from pdfs import make_pdf
from support import prose, run, run_json

RUSSIAN = "Серая цапля подолгу стоит на мелководье."
NOTICE = "Our reports are free to read because members like you pay for them. Please join us today."


def report(number, notice=NOTICE):
    text = f"<p>{prose(number)}.</p><p>{notice}</p><h2>Findings</h2><p>{prose(-number - 1)}.</p>"
    return framed(f"<article><h1>Report {number}</h1>{text}</article>", f"Report {number}")


@pytest.mark.parametrize(
    ("declaration", "encoding", "text"),
    [
        ("", "utf-8", RUSSIAN),
        ("", "utf-8-sig", RUSSIAN),
        ("", "utf-16", RUSSIAN),
        ("", "cp1252", "Le héron cendré – un échassier"),
        ("<meta charset=latin1>", "cp1252", "Le héron – 5 €"),
        ('<META HTTP-EQUIV=Content-Type CONTENT="text/html; charset=KOI8-R">', "koi8-r", RUSSIAN),
        ("<meta charset=gb2312>", "gb18030", "苍鹭是一种大型涉禽。"),
        ("<meta charset='Shift_JIS'>", "cp932", "アオサギは大型の鳥です①"),
        ("<meta charset=euc-kr>", "cp949", "왜가리는 큰 새입니다."),
    ],
)
def test_any_encoding_that_a_browser_reads(tmp_path, declaration, encoding, text):
    (file := tmp_path / "page").write_bytes(f"<html>{declaration}<p>{text}".encode(encoding))
    assert hubwalk.extract(file).text == text


def test_a_folder_gives_its_documents_of_each_format(tmp_path):
    files = {
        "a.HTM": ARTICLE.encode(),
        "a_files/frame.html": b"<p>An advert",
        "b.html.gz": gzip.compress(BLOG.encode()),
        "c.pdf": make_pdf(["Egrets breed here."], title="On egrets"),
        "d.txt": b"Notes\r\n\r\nIf a <b> c, then herons.\r\n",
        "more/e": b"<!doctype html><title>No suffix</title><p>Text",
        "d_2020/f.txt": "Voilà\n<alice> use <meta charset=koi8-r>".encode(),
        "g.mhtml": b"Content-Type: multipart/related; boundary=x\n\n--x\nContent-Type: text/html\n"
        b"Content-Transfer-Encoding: quoted-printable\n\n<title>Caf=C3=A9</title>\n--x--",
        "table.csv": b"html\n<p>a cell</p>",
        "logo.png": b"\x89PNG\0\0\0",
        "site.css": b"p { color: red }",
        "app.js": b"write('<div></div>')",
    }
    for name, body in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(body)
    rows = run_json("extract", tmp_path)
    titles = ["Wading birds | Marsh Society", "Marsh diary", "On egrets", "Notes"]
    titles += ["Café", "Voilà", "No suffix"]
    assert [row["title"] for row in rows] == titles
    assert (rows[2]["text"], rows[3]["text"]) == (
        "Egrets breed here.",
        "Notes\nIf a <b> c, then herons.",
    )


def test_a_markdown_file_is_its_own_markdown(tmp_path):
    text = "# Birds\n\n- an **owl**\n\n```\n  <div>\n```"
    (file := tmp_path / "notes.md.gz").write_bytes(gzip.compress(text.encode()))
    assert hubwalk.extract(file, markdown=True)[1:] == ("Birds", text)


def test_many_files_come_in_order_and_a_bad_one_costs_only_itself(tmp_path):
    files = [tmp_path / f"{number}.html" for number in range(260)]
    for number, file in enumerate(files):
        file.write_text(report(number))
    files[200].write_bytes(b"%PDF-1.7 cut short")
    files[220].unlink()
    errors = []
    views = list(hubwalk.extract_all(files, on_error=errors.append))
    assert [it.title for it in views] == [f"Report {n}" for n in range(260) if n not in (200, 220)]
    assert views[-1].text == hubwalk.extract(files[-1]).text
    assert ["200.html cannot be read" in str(errors[0]), "220.html" in str(errors[1])] == [True] * 2
    with pytest.raises(InputError, match="damaged PDF"):
        list(hubwalk.extract_all(files[199:]))


def test_structure_in_each_format(tmp_path):
    (file := tmp_path / "blog.html").write_text(BLOG.replace(">Egrets<", ">=Egrets<"))
    [row] = run_json("extract", "--structure", file, "--url", "marsh.test/diary/")
    assert row["records"][0] == {
        "title": "Herons",
        "text": HERON,
        "link": "https://marsh.test/herons",
    }
    assert (len(row["records"]), list(row["boilerplate"])) == (
        2,
        ["header", "navigation", "footer"],
    )
    rows = list(
        csv.DictReader(io.StringIO(run("extract", "--structure", file, "--format=csv").stdout))
    )
    assert [it["region"] for it in rows] == ["content", "content", *row["boilerplate"]]
    assert (rows[1]["title"], rows[1]["text"], rows[1]["link"]) == ("'=Egrets", EGRET, "/egrets")
    assert "[record 2] =Egrets" in run("extract", "--structure", file).stdout


def test_metadata_in_each_format(tmp_path):
    head = '<meta name="author" content="Ann Reed"><meta name="DC.date" content="2021-04-05">'
    figure = '<figure><img src="h.jpg" alt="A heron"><figcaption>At the weir</figcaption></figure>'
    (page := tmp_path / "a.html").write_text(head + ARTICLE.replace("<h2>", f"{figure}<h2>"))
    (gone := tmp_path / "b.html").write_text("<title>404 Not Found</title><h1>Page not found</h1>")
    (paper := tmp_path / "c.pdf").write_bytes(make_pdf([HERON], properties={"Author": "Bo Lake"}))
    rows = run_json("extract", "--metadata", page, gone, paper)
    assert [(it["author"], it["flag"]) for it in rows] == [
        ("Ann Reed", None),
        (None, "soft_404"),
        ("Bo Lake", None),
    ]
    assert (rows[0]["language"], rows[0]["published"]) == ("en", "2021-04-05")
    media = [{"kind": "image", "url": "h.jpg", "alt": "A heron", "caption": "At the weir"}]
    [cells] = csv.DictReader(io.StringIO(run("extract", "--metadata", page, "--format=csv").stdout))
    assert rows[0]["media"] == json.loads(cells["media"]) == media
    assert "Ann Reed" in run("extract", "--metadata", page).stdout


def test_files_of_one_site_lose_what_they_repeat(tmp_path, birds):
    for number in range(4):
        (tmp_path / f"{number}.html").write_text(report(number))
    assert all(NOTICE in it.text for it in hubwalk.extract_all(tmp_path))
    for number, view in enumerate(hubwalk.extract_all(tmp_path, one_site=True, markdown=True)):
        assert view.text.split("\n\n") == [
            *(f"# Report {number}", f"{prose(number)}."),
            *("## Findings", f"{prose(-number - 1)}."),
        ]
    with pytest.raises(UsageError):
        hubwalk.extract_all(birds[0].folder, one_site=True)


def test_the_template_leaves_every_view(tmp_path):
    for page in range(4):
        posts = (f"<div class=post><p>{prose(2 * page + n, 20)}.<br>{NOTICE}</div>" for n in (0, 1))
        (tmp_path / f"{page}.html").write_text(f"<title>{page}</title>{''.join(posts)}")
    view = next(hubwalk.extract_all(tmp_path, one_site=True, markdown=True, structure=True))
    assert (
        [it.text for it in view.records]
        == view.text.split("\n\n")
        == [f"{prose(n, 20)}." for n in (0, 1)]
    )


def test_a_stand_in_is_not_trained_on(tmp_path):
    for name, text in ("herons", HERON), ("egrets", EGRET):
        (folder := tmp_path / "classes" / name).mkdir(parents=True)
        (folder / "gone.html").write_text("<title>404 Not Found</title><h1>Not Found</h1>")
        for number in range(5):
            (folder / f"{number}.pdf").write_bytes(make_pdf([text[10 * number :][:80]]))
    result = run("train", tmp_path / "classes", tmp_path / "model.npz")
    assert (result.returncode, result.stderr.count("soft_404")) == (0, 2)
