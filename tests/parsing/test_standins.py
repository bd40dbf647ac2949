import json
import lzma

import pytest
from selectolax.lexbor import LexborHTMLParser

from hubwalk.core.records import Outcome
from hubwalk.parsing.page import parse_page
from hubwalk.parsing.standins.flags import stand_in
from support import data_file, prose

URL = "https://www.wrens.test/page"
MENU = "".join(f'<a href="/{at}">Section {at}</a> ' for at in range(20))
BUNDLE = '<script src="/static/main.3f2a.js"></script>'
ANALYTICS = '<script src="https://www.googletagmanager.com/gtag/js"></script>'


def flag(body, title="Wrens", url=URL):
    markup = f"<!doctype html><title>{title}</title>{body}"
    page = parse_page(markup.encode(), url, "text/html; charset=utf-8")
    document = LexborHTMLParser(markup)
    return stand_in(document, url, page.title, page.text, page.full_text, len(page.links))


def in_template(content):
    return f"<nav>{MENU}</nav><main>{content}</main><footer>© Wrens {MENU}</footer>"


NOTICES = [
    "Page not found",
    "404 Not Found",
    "Error 404",
    "Oops! That page can’t be found.",
    "Sorry, we couldn't find the page you were looking for.",
    "This page doesn't exist",
    "The requested URL /a/b.html was not found on this server.",
    "Seite nicht gefunden",
    "Die angeforderte Seite konnte leider nicht gefunden werden.",
    "Page introuvable",
    "La page que vous cherchez n’existe pas.",
    "Página no encontrada",
    "Lo sentimos, no se ha podido encontrar la página.",
    "Página não encontrada",
    "Pagina non trovata",
    "Pagina niet gevonden",
    "Nie znaleziono strony",
    "Страница не найдена",
    "Sidan hittades inte",
    "抱歉，您访问的页面不存在",
    "お探しのページは見つかりませんでした",
    "페이지를 찾을 수 없습니다",
]


@pytest.mark.parametrize("notice", NOTICES)
def test_notice_in_title_or_under_an_ordinary_one_is_a_soft_404(notice):
    assert flag(in_template(f"<h1>{notice}</h1><a href='/'>Home</a>")) is Outcome.SOFT_404
    assert flag(in_template(f"<p>{notice}</p>")) is Outcome.SOFT_404
    assert flag(in_template(""), title=f"{notice} | Wrens") is Outcome.SOFT_404


@pytest.mark.parametrize(("title", "words"), [("Wrens", 120), ("Page not found - Wrens", 400)])
def test_boilerplate_does_not_hide_a_notice_that_is_given_twice(title, words):
    notice = "<h1>Page not found</h1><p>The page you are looking for has been removed.</p>"
    assert flag(in_template(f"{notice}<p>{prose(1, words)}</p>"), title) is Outcome.SOFT_404


@pytest.mark.parametrize(
    "body",
    [
        "<h1>wrens.test</h1><p>This domain is for sale! Make an offer.</p>",
        "<p>The domain name wrens.test may be for sale.</p>",
        "<p>wrens.test is parked free, courtesy of a registrar.</p>",
        "<a href='/buy'>Buy this domain</a><p>Related searches</p>",
        "<h1>wrens.test</h1><p>is parked free, courtesy of GoDaddy.com.</p>",
        "<h1>Your domain has expired</h1><p>Renew it now.</p>",
        "<p>Diese Domain steht zum Verkauf.</p>",
        "<p>Ce nom de domaine est à vendre</p>",
        "<p>Este dominio está en venta</p>",
        "<p>Deze domeinnaam is te koop</p>",
        "<p>Домен продаётся</p>",
        "<p>该域名正在出售</p>",
        '<script>window.onload=function(){window.location.href="/lander"}</script>',
        '<script>window.park = "e30=";</script><script src="/b.js"></script>',
        '<frameset><frame src="https://sedoparking.com/wrens.test"></frameset>',
    ],
)
def test_parked_domain(body):
    assert flag(body) is Outcome.PARKED_DOMAIN


@pytest.mark.parametrize("title", ["Wrens.test is for sale | Names", "Welcome to nginx!"])
def test_title_tells_of_a_parked_domain_despite_a_sales_pitch(title):
    assert flag(f"<p>{prose(1, 300)}</p>", title) is Outcome.PARKED_DOMAIN


@pytest.mark.parametrize(
    "body",
    [
        f'<div id="root"></div>{BUNDLE}',
        '<noscript>You need to enable JavaScript to run this app.</noscript><div id="root"></div>',
        "<noscript>We're sorry but wrens doesn't work properly without JavaScript enabled. "
        f'Please enable it to continue.</noscript><div id="app"></div>{BUNDLE}',
        f"<app-root>Loading...</app-root>{BUNDLE}",
        f'<div id="__next"><img src="/logo.svg"></div>{BUNDLE}',
        f'<div id="x9"><p>Chargement…</p></div>{BUNDLE}',
        f'<div id="x9"></div>{BUNDLE}',
        '<noscript><iframe src="/ns.html" width="0"></iframe></noscript><div id="root"></div>',
        in_template('<div id="app"></div>') + BUNDLE,
        f'<div id="root"><p>Loading Birds…</p></div>{BUNDLE}',
        f'<nav>{MENU}</nav><div id="root"></div><footer>© Wrens</footer>{BUNDLE}',
    ],
)
def test_script_shell(body):
    assert flag(body) is Outcome.SCRIPT_SHELL


def test_browser_check_is_a_script_shell():
    body = (
        "<h1>wrens.test</h1><h2>Checking if the site connection is secure</h2>"
        f"<noscript>Enable JavaScript and cookies to continue</noscript>{BUNDLE}"
    )
    assert flag(body, "Just a moment...") is Outcome.SCRIPT_SHELL


@pytest.mark.parametrize(
    ("title", "heading", "line"),
    [
        ("Page not found", "Page not found", "This usually means the page has moved."),
        ("Page not found", "Page not found", "Find out how to contact us."),
        ("Page not found", "Page not found", "Status code: 404"),
        ("Wrens", "Nothing Found", "It seems we can’t find what you’re looking for."),
        ("404 - File or directory not found.", "Server Error", ""),
        ("404 | Wrens", "404", "Looks like this bird has flown."),
    ],
)
def test_error_page_with_a_word_of_its_own(title, heading, line):
    assert flag(in_template(f"<h1>{heading}</h1><p>{line}</p>"), title) is Outcome.SOFT_404


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("It works!", "<h1>It works!</h1>"),
        ("IIS7", '<img src="welcome.png">'),
        ("Caddy works!", "<h1>Congratulations!</h1>"),
        ("Apache HTTP Server Test Page powered by CentOS", "<h1>Testing 123..</h1>"),
        ("Test Page for the Nginx HTTP Server on Red Hat Enterprise Linux", "<h1>Welcome</h1>"),
    ],
)
def test_default_page_of_a_server(title, body):
    assert flag(body, title) is Outcome.PARKED_DOMAIN


ERROR_ARTICLE = "<h1>404 Not Found</h1><p>This status code means that there is no such page.</p>"
REAL_PAGES = {
    "404 Not Found - HTTP": ERROR_ARTICLE,
    "Page not found": f"<h1>Page not found</h1><p>{prose(1, 150)}</p>",
    "How to fix a 404 error": "<h1>How to fix a 404 error</h1><p>Check the link.</p>",
    "Room 404": "<h1>Room 404</h1><p>Fourth floor, with a view of the lake.</p>",
    "404": "<h1>404</h1><p>Year 404 was a leap year starting on Friday.</p>",
    "Article 404 | Civil code": "<h1>Article 404</h1><p>Repealed.</p>",
    "Missing hiker not found": "<h1>Missing hiker not found</h1><p>The search goes on.</p>",
    "Parking": "<h1>Parking</h1><p>Your car is parked free of charge in our domain.</p>",
    "Buying domains": '<p>When a page says "this domain is for sale", ask for the price.</p>',
    "owls.test is for sale": "<p>owls.test is for sale, its owner said on Monday.</p>",
    "Nest box": "<h1>Nest box</h1><p>Out of stock. This product is no longer available.</p>",
    "Errors": '<p><a href="/404">404 Not Found</a></p><p><a href="/500">500 Server Error</a></p>',
    "Hello": f"<p>Back in May.</p>{ANALYTICS}",
    "Blank": ANALYTICS,
    "Frames": f'{BUNDLE}<frameset><frame src="/menu"><frame src="/main"></frameset>',
    "Gallery": f'<div id="app"><img src="/1.jpg"><img src="/2.jpg"></div>{BUNDLE}',
    "Links": f'{MENU}<div id="app"></div>{BUNDLE}',
    "Search": f'<form><input name="q"></form>{BUNDLE}',
    "Site search": "<p>If the page you are looking for is not found, search.</p><input>",
    "App": "<p>Small brown birds.</p><div hidden><h1>Page not found</h1></div>",
    "Comments": f"<p>A wren!</p><noscript>Enable JavaScript for comments.</noscript>{BUNDLE}",
    "Rendered": f'<div id="root"><p>Wrens sing loudly.</p></div>{BUNDLE}',
    "Opening hours": "<noscript>Please enable JavaScript.</noscript><p>Open 9 to 5.</p>",
    "Languages": f"<p>JavaScript support is needed.</p>{BUNDLE}",
    "Camera import - Forum": f"<h1>File not found</h1><p>{prose(1, 120)}</p>",
    "Pallid swift": "<h1>Pallid swift</h1><p>A vagrant.</p><h3>Nest</h3><p>Not found</p>",
    "API": "<h1>Get a bird</h1><ul><li>200 OK</li><li>404 Not Found</li></ul>",
    "Document 404 - Foreign Relations": "<h1>Document 404</h1><p>A telegram.</p>",
    "Product 404 | Shop": "<h1>Product 404</h1><p>Oak bird table.</p>",
    "The 404 | Nashville": "<h1>The 404</h1><p>A restaurant.</p>",
    "Notes": f"<p>JavaScript functions return undefined unless you say otherwise.</p>{BUNDLE}",
    "How to enable JavaScript": "<p>To enable JavaScript in Firefox, open about:config.</p>"
    f"<p>To enable JavaScript in Chrome, open Settings.</p>{BUNDLE}",
    "Map": f"<svg><text>Breeding range</text></svg>{BUNDLE}",
    "Status": "<p>Sorry. The domain expired last week and I forgot to renew it.</p>",
    "Vignoble": "<p>Le domaine est à vendre avec 12 hectares de vignes</p>",
    "It works!": "<h1>It works!</h1><p>The nest camera is back.</p>",
}


@pytest.mark.parametrize("title", REAL_PAGES)
def test_real_page_is_not_flagged(title):
    assert flag(REAL_PAGES[title], title) is None


def test_saved_file_has_no_url():
    assert flag("<p>This domain is for sale.</p>", url=None) is Outcome.PARKED_DOMAIN


def test_no_published_article_is_flagged():
    with lzma.open(data_file("extraction/articles-dev.jsonl.xz"), "rb") as lines:
        for record in map(json.loads, lines):
            assert flag(record["html"], url=record["url"]) is None, record["url"]
