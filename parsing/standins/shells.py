"""Pages that are empty until a script fills them."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from hubwalk.parsing.excerpts import ancestors, attribute, is_hidden, nodes_inside, tidied

_MOUNTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #q-app, #svelte, #react-root, #app-root, "
    "#application, app-root, [ng-view], [ui-view], [data-reactroot]"
)
# <text> is the lettering of an SVG drawing.
_CONTENT = "img video audio object embed iframe frame input textarea select text".split()
_TEMPLATE = frozenset("header nav footer script noscript style link -comment".split())
_WAITING_SIGNS = "[class*=spinner], [class*=loader], [class*=skeleton], [id*=splash]"
_SPLASH_IMAGE = re.compile(r"logo|spinner|load(?:er|ing)|splash")
_ASKS = re.compile(
    r"enabl|disabl|requir|\bturn|needs? javas|browser|activ|aktiv|benötig"
    r"|habilit|abilit|attiv|ativ|necesit"
    r"|schakel|włącz|включ|启用|开启|啟用|有効|활성"
)
_WAITING = re.compile(
    r"\W*+(?:loading|please wait|just a moment|one moment|initiali[sz]ing|wird geladen|lädt|laden"
    r"|bitte warten|chargement|cargando|carregando|caricamento|ładowanie|загрузка|(?:正在)?加载中?"
    r"|載入中|読み込み中|로딩 ?중?)"
    r"(?:\W++(?:app|application|page|the|please|wait|en cours|in corso))*+\W*+"
    r"|loading(?: \w++){1,3}+ ?(?:…|\.\.\.)"
)
_NOT_THE_APP = re.compile(
    r"google-?analytics|googletagmanager|gtag\(|_gaq|_paq|matomo|piwik|plausible|fbq\(|statcounter"
    r"|cloudflareinsights|hm\.baidu|mc\.yandex"
)
_LONGEST_NOTICE = 300
_MOST_STRAY_CHARACTERS = 40  # a site's name, "Skip to content"
_MOST_TEMPLATE_CHARACTERS = 200
_FEW_LINKS = 5
_MOST_ELEMENTS = 50
_MOST_NODES = 200


def is_shell(
    document: LexborHTMLParser, title: str, text: str, full_text: str, link_count: int
) -> bool:
    """For a page with little text. It takes a sign of an app, and none of content."""
    lines = [" ".join(line.split()) for line in full_text.lower().split("\n")]
    notices = {line for line in lines if "javascript" in line and _asks_for_script(line)}
    waiting = set(filter(_WAITING.fullmatch, lines))
    if _WAITING.fullmatch(title.lower()) and _is_gate(document, text):
        return True
    said = notices | waiting | {title.lower()}
    own_size = sum(len(line) for line in lines if line not in said)
    if own_size > _MOST_STRAY_CHARACTERS or link_count > _FEW_LINKS:
        main_size = len(text) - sum(map(len, said - {title.lower()}))
        is_announced = bool(notices or waiting) and main_size <= _MOST_TEMPLATE_CHARACTERS
        return _has_hole(document, is_announced=is_announced) or _is_bare_template(document)
    if _shows_content(document):
        return False
    if _has_empty_mount(document):
        return _has_app_script(document) or not own_size or bool(notices)
    if notices or waiting:  # with no empty box to show for it, there must be nothing else
        if own_size:
            return False
        # Several lines on JavaScript, which every reader sees, are a text about it.
        fallback = _noscript_text(document)
        shown = [line for line in notices if line not in fallback]
        return bool(notices and not shown) or (len(shown) <= 1 and _has_app_script(document))
    if document.css_first("meta[http-equiv=refresh i]") is not None and link_count:
        return False  # it leads on without any script
    if _has_custom_element(document) and document.css_first(_WAITING_SIGNS) is not None:
        return True
    # A tag manager's <iframe> counts as a link.
    return link_count <= 1 and not full_text.strip() and _has_app_script(document)


def _asks_for_script(line: str) -> bool:
    return len(line) <= _LONGEST_NOTICE and "comments" not in line and bool(_ASKS.search(line))


def _noscript_text(document: LexborHTMLParser) -> str:
    nodes = document.css("noscript")[:_MOST_ELEMENTS]
    return " ".join(tidied(node.text()) for node in nodes).lower()


def _is_gate(document: LexborHTMLParser, text: str) -> bool:
    """Whether a page that bids its reader wait tests the browser first, as Cloudflare's does."""
    return len(text) <= _LONGEST_NOTICE and "javascript" in _noscript_text(document)


def _is_bare_template(document: LexborHTMLParser) -> bool:
    """Whether an empty mount point is all that stands between a site's header and footer."""
    mount = document.css_first(_MOUNTS)
    if mount is None or not _is_empty(mount) or document.css_first("h1, header p") is not None:
        return False
    path = {node.mem_id for node in (mount, *ancestors(mount, _MOST_ELEMENTS))}
    return _has_app_script(document) and all(
        node.mem_id in path or node.tag in _TEMPLATE or (node.is_text_node and _is_blank(node))
        for place in (mount, *ancestors(mount, _MOST_ELEMENTS))
        if place.parent
        for node in place.parent.iter(include_text=True)
    )


def _is_blank(node: LexborNode) -> bool:
    return not (node.text_content or "").strip()


def _has_hole(document: LexborHTMLParser, *, is_announced: bool) -> bool:
    """Whether a site's template is there, with an empty box where the page should be."""
    if is_announced and not _shows_content(document):
        return _has_empty_mount(document)
    main = document.css_first("main")
    return main is not None and _is_empty(main) and main.css_first(_MOUNTS) is not None


def _has_empty_mount(document: LexborHTMLParser) -> bool:
    return any(map(_is_empty, document.css(_MOUNTS)[:_MOST_ELEMENTS]))


def _is_empty(box: LexborNode) -> bool:
    """But for a sign to wait."""
    for count, node in enumerate(nodes_inside(box, _MOST_NODES), 1):
        words = tidied(node.text_content or "").lower() if node.is_text_node else ""
        if words and not _WAITING.fullmatch(words):
            return False
        if count == _MOST_NODES or node.tag == "a" or _is_content(node):
            return False
    return True


def _shows_content(document: LexborHTMLParser) -> bool:
    nodes = document.css(", ".join(_CONTENT))
    return len(nodes) > _MOST_ELEMENTS or any(map(_is_content, nodes))


def _is_content(node: LexborNode) -> bool:
    if node.tag not in _CONTENT or attribute(node, "type") == "hidden":
        return False
    if attribute(node, "width") in ("0", "1") or is_hidden(node):  # a counter, a login form
        return False
    names = f"{attribute(node, 'src')[:200]} {attribute(node, 'class')[:200]}".lower()
    return not (node.tag == "img" and _SPLASH_IMAGE.search(names))


def _has_app_script(document: LexborHTMLParser) -> bool:
    for node in document.css("script, link[rel=modulepreload], link[as=script]")[:_MOST_ELEMENTS]:
        code = attribute(node, "src") or attribute(node, "href") or node.text()[:2_000]
        if code and "json" not in attribute(node, "type") and not _NOT_THE_APP.search(code):
            return True
    return False


def _has_custom_element(document: LexborHTMLParser) -> bool:
    nodes = nodes_inside(document.body, _MOST_NODES) if document.body else ()
    return any(node.is_element_node and "-" in (node.tag or "") for node in nodes)
