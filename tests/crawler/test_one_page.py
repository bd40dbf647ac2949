"""Several URLs, one page; and what a page says of itself."""

import random

import numpy as np
import pytest

from hubwalk.core.sketches import similarities, sketch_of
from hubwalk.crawler.copies import Copies
from support import crawl, html, outcomes, prose, response, run, short

BIRDS = "owl heron nest feather wing beak "
CONSENT = (
    "We and our partners use cookies to personalise content and to analyse our traffic. "
    "You can withdraw your consent at any time in the privacy settings, where you also learn more."
)


def edges(snapshot):
    return sorted((short(a)[6:], short(b)[6:], weight) for a, b, weight in snapshot.graph().edges())


def canonical(path):
    return f'<link rel="canonical" href="{path}">'


def test_tracking_and_session_parameters_fold_and_the_first_spelling_is_sent(site, folder):
    spellings = ["/p?id=1&utm_source=x", "/p?id=1", "/p;jsessionid=A1?fbclid=2&id=1"]
    site.page("a.test/1", *spellings[1:], "/p?id=2")
    snapshot = crawl(folder, site.page("a.test/", spellings[0], "/1"))
    assert sorted(site.requested[1:]) == ["a.test/1", f"a.test{spellings[0]}", "a.test/p?id=2"]
    assert {snapshot.why(site.url(f"a.test{it}")).url for it in spellings} == {
        site.url(f"a.test{spellings[0]}")
    }


def test_index_pages_fold_unless_the_server_tells_them_apart(site, folder):
    for name in "same/", "php/", "php/index.php", "moved/index.html":
        site.routes[f"a.test/{name}"] = html(name.partition("/")[0], "/")
    for name in "splash/", "splash/index.php", "bare/index.html":
        site.page(f"a.test/{name}", "/")
    site.redirect("a.test/moved/", "/moved/index.html")
    pairs = {"same": "html", "php": "php", "moved": "html", "splash": "php", "bare": "html"}
    links = [path for name, end in pairs.items() for path in (f"/{name}/", f"/{name}/index.{end}")]
    snapshot = crawl(folder, site.page("a.test/", *links))
    assert set(links) - {name[6:] for name in site.requested} == {"/same/index.html"}
    assert outcomes(snapshot)["a.test/same/index.html"] == "folded"
    assert [(source, weight) for source, target, weight in edges(snapshot) if target == "/"] == [
        *(("/bare/index.html", 1), ("/moved/index.html", 1), ("/php/", 1), ("/same/", 1)),
        *(("/splash/", 1), ("/splash/index.php", 1)),
    ]


def test_canonical_urls_fold_and_the_canonical_one_is_the_original(site, folder):
    for name in "print", "story":
        site.routes[f"a.test/{name}"] = html(prose(1), "/end", head=canonical("/story"))
    site.respond("a.test/header", "Other", Link='</unlinked>; rel="canonical"')
    snapshot = crawl(folder, site.page("a.test/", "/print", "/story", "/header"))
    assert edges(snapshot) == [("/", "/story", 2), ("/", "/unlinked", 1), ("/story", "/end", 1)]
    duplicates = {page.url: page.duplicate_of for page in snapshot.pages() if page.duplicate_of}
    assert duplicates == {site.url("a.test/print"): site.url("a.test/story")}
    assert "a.test/unlinked" not in site.requested


@pytest.mark.parametrize(
    ("target", "pages"), [("/", 2), ("/gone", 2), ("/one", 9), ("http://b.test/", 1)]
)
def test_a_canonical_url_that_cannot_be_right_is_ignored(site, folder, target, pages):
    for number in range(pages):
        site.routes[f"a.test/{number}"] = html(prose(number), head=canonical(target))
    snapshot = crawl(folder, site.page("a.test/", "/gone", *(f"/{n}" for n in range(pages))))
    assert {f"a.test/{n}" for n in range(pages)} <= set(map(short, snapshot.graph().names))


def test_canonical_urls_in_a_circle_are_one_page(site, folder):
    site.routes["a.test/1"] = html("One", head=canonical("/2"))
    site.routes["a.test/2"] = html("Two", head=canonical("/1"))
    assert crawl(folder, site.page("a.test/", "/1", "/2")).graph().node_count == 2


@pytest.mark.parametrize("budgets", [[99], [2, 3, 99]])
def test_duplicates_are_marked_keep_their_links_and_count_once(site, folder, budgets):
    story = f"{BIRDS * 30} {prose(1, 200)}"
    site.routes["a.test/story"] = html(story)
    site.routes["a.test/exact"] = html(story, "/behind")
    site.routes["b.test/near"] = html(f"Reprinted on 3 May. {story}")
    site.page("a.test/behind", "b.test/near", text=prose(2))
    example = site.page("a.test/", "/story", text=f"{BIRDS * 30} {prose(3, 200)}")
    site.routes["a.test/story"] = html(story, "/exact")
    for budget in budgets:
        snapshot = crawl(folder, examples=example, max_pages=budget)
    marked = {short(page.url): page.duplicate_of for page in snapshot.pages() if page.duplicate_of}
    assert marked == dict.fromkeys(["a.test/exact", "b.test/near"], site.url("a.test/story"))
    relevant = {short(page.url) for page in snapshot.pages(relevant=True)}
    assert "a.test/story" in relevant
    assert relevant.isdisjoint(marked)
    assert (snapshot.status().relevant, snapshot.status().duplicates) == (len(relevant), 2)
    assert ("/story", "/behind", 1) in edges(snapshot)
    assert "duplicate of" in run("why", folder, site.url("b.test/near")).stdout


def test_sketches_estimate_the_true_overlap():
    chance, errors = random.Random(0), []
    for seed in range(200):
        words = prose(seed, chance.choice([60, 300, 2_000])).split()
        edited = [
            word if chance.random() > seed / 1_000 else f"x{at}" for at, word in enumerate(words)
        ]
        first, second = ({*zip(it, it[1:], it[2:], strict=False)} for it in (words, edited))
        a, b = (np.frombuffer(sketch_of("", " ".join(it)), np.uint8) for it in (words, edited))
        errors.append(similarities(a, b) - len(first & second) / len(first | second))
    assert abs(np.mean(errors)) < 0.015
    assert np.std(errors) < 0.05


def test_the_index_finds_near_duplicates_among_many_and_no_others():
    texts = [prose(seed, 150) for seed in range(1_500)]
    grown, restored = Copies(), Copies()
    assert not any(grown.take(n, n, None, sketch_of("", text)) for n, text in enumerate(texts, 1))
    restored.restore([(n, None, sketch_of("", text)) for n, text in enumerate(texts, 1)])
    for copies in grown, restored:
        matches = [
            copies.take(0, 0, None, sketch_of("", f"{text} new words here")) for text in texts
        ]
        assert [match.capture_id for match in matches] == list(range(1, 1_501))


@pytest.mark.parametrize(
    ("head", "header", "outcome", "is_followed"),
    [
        ("<meta name=robots content=noindex>", None, "noindex", True),
        ('<META NAME="ROBOTS" CONTENT="INDEX, NOFOLLOW">', None, "ok", False),
        ("<div></div><meta name=hubwalk content=none>", None, "noindex", False),
        ("<meta name=googlebot content=none>", "otherbot: noindex, nofollow", "ok", True),
        ('<meta name=robots content="max-image-preview: none">', "noarchive", "ok", True),
        ("", "unavailable_after: Friday, 25-Jun-38 15:00:00 GMT,\tnoindex", "noindex", True),
        ('<meta name=robots content="max-snippet:-1 noindex">', None, "noindex", True),
        ("", "noindex, nofollow", "noindex", False),
        ("", "unavailable_after: 25 Jun 2010 15:00:00 PST, HubWalk: nofollow", "ok", False),
    ],
)
def test_robots_tags(site, folder, head, header, outcome, is_followed):
    body = f"<head>{head}</head><p>Secret <a href=/1>one</a>"
    snapshot = crawl(folder, site.respond("a.test/", body, X_Robots_Tag=header))
    page = next(snapshot.pages())
    assert (page.outcome, page.text is None) == (outcome, outcome == "noindex")
    assert ("a.test/1" in site.requested) == is_followed
    assert [link.rel for link in snapshot.links()] == ["" if is_followed else "nofollow"]


def test_a_link_from_elsewhere_overturns_nofollow(site, folder):
    site.respond("a.test/", "<a href=/1>1</a><a href=/2>2</a>", X_Robots_Tag="nofollow")
    found = outcomes(crawl(folder, site.url("a.test/"), site.page("a.test/other", "/1")))
    assert (found["a.test/1"], found["a.test/2"]) == ("http_error", "not_followed")


def test_rel_is_recorded_on_the_link(site, folder):
    body = (
        '<a href=/1 rel="NoFollow noopener">1</a><a href=/2 rel="ugc,nofollow">2</a>'
        "<nav><a href=/3 rel=sponsored>3</a></nav><a href=/4 rel=ugc>4</a><a href=4>4</a>"
        f"<p>{prose(0)}"
    )
    snapshot = crawl(folder, site.respond("a.test/", body))
    rels = {link.anchor: link.rel for link in snapshot.links()}
    assert rels == {"1": "nofollow", "2": "nofollow ugc", "3": "sponsored", "4": ""}
    assert len(site.requested) == 5


def test_a_consent_notice_is_flagged_and_not_scored_and_an_article_beside_it_is_found(site, folder):
    notice = f"<div><h1>Your privacy</h1><p>{CONSENT}</p><p>{CONSENT[::-1]} cookies</p></div>"
    for number in range(3):
        site.routes[f"a.test/{number}"] = response(notice + "<button>Accept all</button>")
    site.routes["a.test/aside"] = response(f"{notice}<aside><p>{BIRDS * 6}</p></aside>")
    site.page("a.test/recipe", text="We use butter for these cookies, and bake them until brown.")
    example = site.page("a.test/", "/0", "/1", "/2", "/aside", "/recipe", text=BIRDS * 9)
    pages = {short(page.url)[7:]: page for page in crawl(folder, examples=example).pages()}
    assert {(pages[name].outcome, pages[name].relevance) for name in "012"} == {
        ("consent_wall", None)
    }
    assert (pages["aside"].text, pages["aside"].relevant) == ((BIRDS * 6).strip(), True)
    assert pages["recipe"].outcome == "ok"
