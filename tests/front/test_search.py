import math
import random
import shutil
import sqlite3

import pytest

import hubwalk
from archives import imported, page, record
from hubwalk.core.errors import InputError
from hubwalk.parsing.query import Term
from hubwalk.store.fulltext import Field, definition, row_lengths
from support import prose, run, run_json

TEXTS = {
    "owls.org/barn": ("Barn owl", "The barn owl hunts at night. Owls were migrating south."),
    "owls.org/tawny": ("Tawny owl - Owls.org", "A tawny owl sat far away from any old red barn."),
    "blog.owls.org/x/hawk": (
        "Hawks",
        "A hawk hunts by day, at the Café Müller, by e-mail. Acme™ 10² Łódź Αθήνα Straße",
    ),
    "farm.org/barn": ("Our farm", "The barn holds hay. <b>C++</b> is not spoken here."),
    "zh.org/1": ("猫头鹰", "仓鸮是一种夜间捕食的猫头鹰，分布于中华人民共和国南部。"),
    "zh.org/2": ("农场", "农场里有一只猫，它的头很大。老鹰在夜间休息。"),
    "hi.org/1": ("उल्लू", "उल्लू रात में शिकार करता है"),
}


@pytest.fixture(scope="module")
def owls(tmp_path_factory):
    records = [
        record(f"http://{name}", page(title, f"{text} {prose(name, 20)}"))
        for name, (title, text) in TEXTS.items()
    ]
    links = page("Links", prose(1), ("http://farm.org/old", "zeppelin shed"))
    records += (
        record("http://list.org/", links),
        record("http://farm.org/old", status=301, Location="/barn"),
    )
    return imported(tmp_path_factory.mktemp("search") / "owls", *records)


def found(snapshot, query, **options):
    hits = snapshot.search(query, **{"top": 0, "per_site": 0, **options})
    return [hit.url.removeprefix("http://") for hit in hits]


BARN, TAWNY, HAWK, FARM, OWL_ZH, CAT_ZH, HINDI = TEXTS


@pytest.mark.parametrize(
    ("query", "pages"),
    [
        ("OWLS", [BARN, TAWNY]),
        ("migration", [BARN]),
        ("barn owl", [BARN, TAWNY]),
        ("barn AND owl", [BARN, TAWNY]),
        ('"barn owl"', [BARN]),
        ("“barn owl”", [BARN]),
        ("hawk OR hay", [HAWK, FARM]),
        ("barn NOT owl", [FARM]),
        ('barn -"tawny owl"', [BARN, FARM]),
        ("hunts night OR hay", [BARN]),
        ("hunts AND night OR hay", [BARN, FARM]),
        ("(hawk OR owl) -(night OR tawny)", [HAWK]),
        ("hunt site:owls.org", [BARN, HAWK]),
        ("hunt site:https://blog.owls.org/x", [HAWK]),
        ("barn -site:owls.org", [FARM]),
        ("site:zh.org SITE:hi.org", [OWL_ZH, CAT_ZH, HINDI]),
        ("title:barn", [BARN]),
        ("taw*", [TAWNY]),
        ("cafe MULLER e-mail", [HAWK]),
        ("acme lodz ΑΘΗΝΑ STRASSE", [HAWK]),
        ("migratin*", [BARN]),
        ('"barn ow*"', [BARN]),
        ("title:(barn OR hawk) hunts", [BARN, HAWK]),
        ("barn NOT after:2030 hay", [FARM]),
        ("hay -before:2030", []),
        ("site:blog.owls.org/x/ha", []),
        ('"猫它"', []),
        ('"猫，它"', [CAT_ZH]),
        ("\ue000", []),
        ("c++", [FARM]),
        ("zeppelin hay", [FARM]),  # one word is an anchor's, behind a redirect
        ("猫头鹰", [OWL_ZH]),
        ("夜间", [OWL_ZH, CAT_ZH]),
        ("共和国", [OWL_ZH]),
        ("猫头鹰" * 18 + "大象", []),
        (f'owl "{"barn " * 70}"', []),
        ("南部猫头鹰", [OWL_ZH]),
        ('"南部猫头鹰"', []),
        ("शिकार", [HINDI]),
        ("शकर", []),
        ("", []),
        ("owl OR", [BARN, TAWNY]),
        ('(("tawny', [TAWNY]),
        ("NOT", [FARM]),
    ],
)
def test_queries(owls, query, pages):
    assert sorted(found(owls, query)) == sorted(pages)


def test_whatever_is_typed_is_a_query(owls):
    chance = random.Random(0)
    pieces = [
        *"\"'()*^:-+{}[]|,.\\\0\n\ud800😀猫",
        "AND",
        "OR",
        "NOT",
        "NEAR",
        "owl",
        " ",
        " ",
        " ",
    ]
    pieces += "site:", "title:", "after:", "date:", "2020", "..", "words :", "; DROP TABLE texts"
    queries = ["".join(chance.choices(pieces, k=chance.randrange(1, 12))) for _ in range(400)]
    for query in *queries, "(" * 5_000 + "owl", "NOT " * 5_000, "owl OR " * 5_000, "猫" * 50_000:
        assert {hit.url for hit in owls.search(query)} <= {it.url for it in owls.pages()}
    assert found(owls, "(" * 5_000 + "migrating") == [BARN]


def test_boolean_queries_agree_with_sets(tmp_path):
    chance, words = random.Random(1), ["kiwi", "emu", "rhea", "moa", "dodo"]
    has = {f"a.org/{n}": set(chance.sample(words, chance.randrange(5))) for n in range(30)}
    snapshot = imported(
        tmp_path / "sets",
        *(
            record(f"http://{url}", page(url, " ".join(it) + f" {prose(url)}"))
            for url, it in has.items()
        ),
    )

    def tree(depth):
        if not depth:
            word = chance.choice(words)
            return word, {url for url, it in has.items() if word in it}
        (left, ours), (right, theirs) = tree(depth - 1), tree(chance.randrange(depth))
        results = {"AND": ours & theirs, "OR": ours | theirs, "NOT": ours - theirs}
        operator = chance.choice(list(results))
        return f"({left} {operator} {right})", results[operator]

    for query, wanted in (tree(3) for _ in range(40)):
        assert set(found(snapshot, query)) == wanted, query


@pytest.mark.parametrize("holders", [2, 9])
def test_the_weights_are_bm25_however_common_the_term(holders):
    texts = [["owl"] * (n + 1) * (n < holders) + ["filler"] * (30 * n + 1) for n in range(10)]
    database = sqlite3.connect(":memory:")
    database.execute(definition("t"))
    database.executemany(
        "INSERT INTO t (rowid, words) VALUES (?, ?)", enumerate(map(" ".join, texts))
    )
    field = Field(database, "t", len(texts), {}, row_lengths(database, "t", len(texts)))
    ids, weights = field.weights(Term("ow", is_prefix=True), *[field.matching("owl")] * 2)
    mean = sum(map(len, texts)) / len(texts)
    for key, weight in zip(ids, weights, strict=True):
        count, length = texts[key].count("owl"), len(texts[key])
        assert math.isclose(weight, 2.2 * count / (count + 1.2 * (0.25 + 0.75 * length / mean)))
    assert len(ids) == holders
    assert field.counted_weights(Term("owls"), ids) == pytest.approx(weights)


def test_title_nearness_and_links_each_lift_a_page(tmp_path):
    def text(first, second):
        return lambda seed: f"{first} {prose(seed, 60)} {second}"

    pages = {
        "plain": ("A page", text("grey", "heron")),
        "near": ("A page", text("grey heron", "")),
        "titled": ("Grey heron | Birds", text("grey", "heron")),
        "linked": ("A page", text("grey", "heron")),
    }
    records = [
        record(f"http://{it}.org/", page(title, words(it))) for it, (title, words) in pages.items()
    ]
    records += [record(f"http://{n}.net/", page(n, None, "http://linked.org/")) for n in "abc"]
    order = found(imported(tmp_path / "herons", *records), "grey heron")
    assert order == ["titled.org/", "near.org/", "linked.org/", "plain.org/"]


def test_results_are_grouped_by_site_and_copies_are_folded(tmp_path):
    records = [record(f"http://big.org/{n}", page("Heron", f"heron {prose(n)}")) for n in range(6)]
    records += [
        record(f"http://{it}/", page("Other", f"heron {prose(9)}")) for it in ("a.org", "b.org")
    ]
    snapshot = imported(tmp_path / "sites", *records)
    hits = snapshot.search("heron", top=4)
    assert [(it.site, it.duplicates) for it in hits] == [("big.org", 0)] * 3 + [("a.org", 1)]
    assert (hits.total, len(snapshot.search("heron"))) == (8, 7)
    assert {it.site for it in snapshot.search("heron", top=4, per_site=0)} == {"big.org"}
    assert found(snapshot, "heron site:b.org") == ["b.org/"]


def test_a_sites_template_is_not_searched(tmp_path):
    pages = [page(n, f"{prose(n)}<p>Subscribe to hear all about pangolins.") for n in range(5)]
    snapshot = imported(
        tmp_path / "site", *(record(f"http://a.org/{n}", it) for n, it in enumerate(pages))
    )
    assert all("pangolins" in it.text for it in snapshot.pages(keep_template=True))
    assert not snapshot.search("pangolins")


def test_snippets_mark_the_matches_wherever_they_stand(tmp_path, owls):
    long = page("Long", f"The {prose(1, 2_000)} two herons flew {prose(2, 200)}")
    [hit] = imported(
        tmp_path / "long", record("http://a.org/", long), record("http://b.org/", page("The"))
    ).search("the heron OR xyz")
    assert [hit.snippet[slice(*it)] for it in hit.marks] == ["herons"] and len(hit.snippet) < 402
    [hit] = owls.search("the lodz muller")
    assert [hit.snippet[slice(*it)] for it in hit.marks] == ["the", "Müller", "Łódź"]
    assert "Acme™ 10² Łódź" in hit.snippet
    [hit] = owls.search("猫头鹰")
    assert "夜间捕食的猫头鹰" in hit.snippet and hit.snippet[slice(*hit.marks[0])] == "猫头鹰"


@pytest.fixture(scope="module")
def years(tmp_path_factory):
    words = {"2018-03-01": ["ice", "ice", "ice"], "2019-03-01": ["ice", "rain", "ice"]}
    words["2021-03-01"] = ["rain", "rain"]
    records = [
        record(f"http://a.org/{n}", page(n, f"{word} {prose(n)}"), date)
        for date, row in reversed(words.items())
        for n, word in enumerate(row)
    ]
    records.append(
        record("http://b.org/", page("B", None, ("http://a.org/2", "later")), "2021-03-01")
    )
    return imported(tmp_path_factory.mktemp("search") / "years", *records)


def test_dates(years):
    assert found(years, "ice") == ["a.org/2"]
    assert sorted(found(years.as_of("2019"), "ice")) == ["a.org/0", "a.org/2"]
    assert sorted(found(years, "ice date:2019..2020")) == ["a.org/0", "a.org/2"]
    assert len(found(years, "ice before:2019")) == len(found(years, "ice -after:2019")) == 3
    assert len(found(years, "ice NOT NOT after:2019 after:2001")) == 2
    assert found(years, "ice after:2020") == found(years, "rain until:2018") == []
    assert {it.fetched_at.year for it in years.search("ice until:2018-03-01")} == {2018}
    assert "a.org/2" in found(years, "later") and not found(years.as_of("2020"), "later")


def test_a_term_over_time(years):
    rows = run_json("search", years.folder, "ice", "--period", "year")
    assert [tuple(it.values())[:3] for it in rows] == [
        ("2018", 3, 3),
        ("2019", 3, 2),
        ("2021", 3, 0),
    ]
    assert [it.period for it in years.trend("ice")] == ["2018-03", "2019-03", "2021-03"]


def test_the_index_grows_and_equals_one_built_at_once(tmp_path):
    def batch(numbers):
        return [
            record(f"http://{n}.org/", page(n, f"tern {prose(n, n)}", "http://5.org/"))
            for n in numbers
        ]

    snapshot, steps = imported(tmp_path / "terns", *batch(range(1, 9))), []
    assert len(snapshot.search("tern", on_progress=lambda *it: steps.append(it))) == 8
    imported(tmp_path / "terns", *batch([9, 10]))
    grown = snapshot.search("tern", on_progress=lambda *it: steps.append(it))
    assert (steps[0], steps[-1], len(grown)) == ((8, 8), (2, 2), 10)
    for junk in b"", b"not a database" * 999:
        (snapshot.folder / "derived.sqlite").write_bytes(junk)
        assert hubwalk.open(snapshot.folder).search("tern") == grown


def test_an_index_of_another_snapshot_or_a_link_is_not_used(owls, years, tmp_path):
    owls.search("owl")
    copy = shutil.copytree(years.folder, tmp_path / "copy")
    shutil.copy(owls.folder / "derived.sqlite", copy)
    assert (found(hubwalk.open(copy), "owl"), found(hubwalk.open(copy), "ice")) == ([], ["a.org/2"])
    (copy / "derived.sqlite").unlink()
    (copy / "derived.sqlite").symlink_to(tmp_path / "elsewhere")
    assert found(hubwalk.open(copy), "ice") == ["a.org/2"]
    assert not (tmp_path / "elsewhere").exists()


def test_the_command(owls):
    [row] = run_json("search", owls.folder, "barn", "-owl")
    assert list(row)[:4] == ["url", "title", "snippet", "score"] and row["title"] == "Our farm"
    result = run("search", owls.folder, "barn owl")
    assert result.stdout.startswith("owls.org\n  Barn owl\n") and "2 pages" in result.stderr


def test_hits_starts_from_a_search(birds, tmp_path):
    snapshot = hubwalk.open(shutil.copytree(birds[0].folder, tmp_path / "birds"))
    links = snapshot.link_map()
    start = {hit.url for hit in snapshot.search("telescope", top=0)}
    assert set(links.matching("telescope")) == start and 0 < len(start) < 100
    rows = run_json("hits", snapshot.folder, "--query", "telescope", "--top", 5)
    around = hubwalk.analysis.hits(hubwalk.analysis.neighbourhood(links.graph, start))
    assert [row["node"] for row in rows] == [it.node for it in around.top(5)]
    with pytest.raises(InputError, match="No page"):
        snapshot.hits(query="zeppelin")
