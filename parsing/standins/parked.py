"""Pages that hold the place of a site: for sale, parked, expired or never set up."""

import re

from selectolax.lexbor import LexborHTMLParser

from hubwalk.core.urls import host_of

_OWN_NAME = "\x01"  # stands for the page's own domain name
_SUBJECT = (
    r"(?!le domaine est)"  # an estate
    r"(?:(?:this|the|your|diese|die|ce|le|este|el|o|questo|il|deze|dit|ta|этот|данный) )?"
    r"(?:(?:premium |nom de )?(?:domain|domaine|dominio|domínio|domein|domeinnaam|domena|домен)"
    rf"(?: name)?(?: {_OWN_NAME})?|{_OWN_NAME})"
)
_STATE = (
    r"(?:is|may be|might be) (?:now |currently )?"
    r"(?:for sale|available for (?:sale|purchase)|parked)"
    r"|(?:has )?expired|has (?:just |recently )?been registered|was (?:just|recently) registered"
    r"|steht (?:eventuell |möglicherweise )?zum verkauf|ist (?:zu verkaufen|geparkt)"
    r"|kann (?:gekauft|erworben) werden|wurde (?:soeben|gerade|bereits) registriert"
    r"|est (?:peut-être )?(?:à vendre|en vente|parqué)|(?:está|puede estar) (?:en venta|a la venta)"
    r"|(?:está|pode estar) à venda|está (?:aparcado|estacionado)|(?:è|potrebbe essere) in vendita"
    r"|(?:is|staat) (?:te koop|geparkeerd|gereserveerd)|(?:jest )?(?:na sprzedaż|zaparkowana)"
    r"|прода[её]тся|припаркован|выставлен на продажу|är till salu|satılıktır"
)
# A notice may go on to a price, a date or a registrar. Any other sequel makes it a story.
_SEQUEL = (
    r" ?(?:$|[^\w ])| (?:free|at|by|on|via|through|with|bei|auf|chez|sur|for \W?\d++"
    r"|and (?:is|may|can))\b"
)
_NOTICE = re.compile(
    rf"{_SUBJECT} (?:{_STATE})(?:{_SEQUEL})|(?:domain (?:name )?|{_OWN_NAME} )for sale$"
    r"|(?:\S++ )?is parked free, courtesy of"
    r"|(?:buy|purchase|inquire about) this domain(?: name)?$|parked domain(?: name on\b|$)"
    r"|this (?:web ?)?page is parked|diese domain kaufen$|hier entsteht eine neue internetpräsenz"
    r"|срок регистрации домена ист[её]к"
    rf"|(?:(?:该|此|本|这个|您访问的)域名|{_OWN_NAME} ?)(?:正在|可以?)?(?:出售|转让|已过期|已到期)"
    r"|このドメイン[はを].{0,15}(?:販売|売り出|購入|取得されています)|이 도메인은 .{0,10}판매"
)
# With the domain's name beside it, this is no business that looks for a buyer.
_SITE_FOR_SALE = re.compile(r"this website is for sale|diese website steht zum verkauf")
_CUES = ("dom", _OWN_NAME, "parked", "internetpr", "домен", "域名", "ドメイン", "도메인")
_SENTENCE_END = re.compile(r"[.!](?:\s|$)|[。！]| [-–—|] ")
_SERVER_DEFAULT = re.compile(
    r"Welcome to nginx(?: on [\w ]++)?!|Apache2 \w++ Default Page(?:: It works)?"
    r"|Test Page for the (?:Apache |Nginx )?HTTP Server(?: on .++)?"
    r"|(?:Apache )?HTTP Server Test Page(?: powered by.++)?|It works! Apache httpd|Caddy works!"
    r"|IIS Windows(?: Server)?|Web Server's Default Page|Domain Default page"
)
_WORDLESS_DEFAULTS = ("It works!", "IIS7")  # with a text below it, this is a post
_LANDER = re.compile(
    r"sedoparking\.com|parkingcrew\.net|bodis(?:cdn)?\.com|parklogic\.com|parking-lander"
    r"|/adsense/domains/caf\.js|window\.park ?=|location(?:\.href)? ?= ?[\"']/lander[\"'?]"
)
_MOST_SCRIPTS = 30


def is_server_default(title: str, text: str) -> bool:
    if title in _WORDLESS_DEFAULTS:
        return text.strip() in ("", title)
    return bool(_SERVER_DEFAULT.fullmatch(title))


def domain_of(url: str | None) -> str:
    is_on_web = url is not None and url.startswith(("http://", "https://"))
    return host_of(url).removeprefix("www.") if url and is_on_web else ""


def says_parked(text: str, domain: str) -> bool:
    """Whether a sentence opens with the notice. Quoted, or said of another domain, it is news."""
    text = text.lower()
    if domain:
        text = text.replace(f"www.{domain}", _OWN_NAME).replace(domain, _OWN_NAME)
        text = text.replace(f"{_OWN_NAME}\nis ", f"{_OWN_NAME} is ")  # the name as a heading
    if _OWN_NAME in text and _SITE_FOR_SALE.search(text):
        return True
    cues = [cue for cue in _CUES if cue in text]
    return bool(cues) and any(
        _NOTICE.match(" ".join(sentence.split()))
        for line in text.split("\n")
        if any(cue in line for cue in cues)
        for sentence in _SENTENCE_END.split(line)
    )


def is_lander(document: LexborHTMLParser) -> bool:
    """Whether it loads its content from a parking service."""
    if document.root and "data-adblockkey" in document.root.attrs:
        return True
    return any(
        _LANDER.search((node.attrs.get("src") or node.text())[:5_000])
        for node in document.css("script, frame, iframe")[:_MOST_SCRIPTS]
    )
