"""Which spellings of a URL are one page. An identity is only compared, and never sent."""

import re
from collections.abc import Sequence
from hashlib import blake2b
from struct import unpack

_BLANK = blake2b(digest_size=8)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_TRACKING = (
    r"utm_\w+|(?:pk|mtm|piwik|matomo)_(?:campaign|source|medium|content|keyword|kwd|cid)|hsa_\w+"
    r"|[dgy]clid|gclsrc|gad_source|gad_campaignid|[gw]braid|srsltid|_ga|_gl|fbclid|igshid|msclkid"
    r"|ttclid|twclid|li_fat_id|mc_[ce]id|mkt_tok|_hsenc|_hsmi|__hs(?:sc|tc|fp)|hsctatracking"
    r"|vero_(?:id|conv)|oly_(?:anon|enc)_id|_openstat|wt\.mc_id|s_kwcid"
)
_SESSION = r"phpsessid|jsessionid|aspsessionid\w*|asp\.net_sessionid|cfid|cftoken|oscsid|zenid"
# A conference has sessions too, and `sid` may be a story: these need a value that looks the part.
_JUMBLED = r"(?=\d*+(?:[a-z]++\d++){3})"
_MAYBE_SESSION = (
    rf"(?:sess|session|sessid|session[_-]?id)=(?:{_JUMBLED}[\da-z]{{8,}}|(?=.*[a-f])[\da-f]{{12,}})"
    rf"|sid=(?:[\da-f]{{32}}|{_JUMBLED}[\da-z]{{26}})"
)
_NOISE = re.compile(rf"(?:{_TRACKING}|{_SESSION})(?:=.*)?|{_MAYBE_SESSION}", re.IGNORECASE)
# Java's ;jsessionid=..., and the (S(...)) folder of ASP.NET.
_SESSION_IN_PATH = re.compile(rf";(?:{_SESSION})=[^/;]*|/\((?:[a-z]\(\w+\))+\)(?=/)", re.IGNORECASE)

# Servers show these for their folder, so one of the two need not be fetched.
STATIC_INDEXES = ("index.html", "index.htm")
_INDEX = re.compile(
    r"(?<=/)(?:index|default)\.(?:s?html?|php\d?|aspx?|jsp|cfm|cgi)$", re.IGNORECASE
)


def identity(url: str) -> str:
    """Without tracking and session parameters, and with %7e, %7E and ~ alike."""
    if "%" in url:
        url = with_normal_escapes(url)
    if "?" in url or ";" in url or "(" in url:
        path, _, query = url.partition("?")
        kept = "&".join([pair for pair in query.split("&") if not _NOISE.fullmatch(pair)])
        return _SESSION_IN_PATH.sub("", path) + (kept and f"?{kept}")
    return url


def fingerprint(url: str) -> int:
    """A page URL's identity as a signed 64-bit number."""
    return int.from_bytes(_digest(url), signed=True)


def fingerprints(urls: Sequence[str]) -> list[int]:
    return list(unpack(f">{len(urls)}q", b"".join([_digest(url) for url in urls])))


def _digest(url: str) -> bytes:
    state = _BLANK.copy()  # quicker than a new one
    state.update(identity(url).encode())
    return state.digest()


def index_twins(url: str) -> list[str]:
    """For a folder or its static index page, the other URLs that it may go by."""
    name = identity(url)
    folder, _, last = name.rpartition("/")
    if "?" in name or (last and last not in STATIC_INDEXES):
        return []
    return [f"{folder}/"] if last else [name + index for index in STATIC_INDEXES]


def folder_of_index(url: str) -> str | None:
    """For an index page of any kind, such as index.php, its folder."""
    found = _INDEX.search(url)
    return url[: found.start()] if found and "?" not in url else None


def is_home_page(url: str) -> bool:
    folder = folder_of_index(url) or url
    return folder.count("/") == 3 and folder.endswith("/")


def with_normal_escapes(text: str) -> str:
    """The one spelling of those that RFC 3986 calls the same."""
    return _ESCAPE.sub(_normal_escape, text)


def _normal_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if _UNRESERVED.match(character) else escape[0].upper()
