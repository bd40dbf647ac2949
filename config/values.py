"""Readers for the values of settings, whether typed as a flag, in TOML or in Python."""

import ipaddress
import math
import numbers
import os
import re
import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from hubwalk.core.errors import UsageError
from hubwalk.core.urls import looks_like_url, normalised, typed_url

_SECONDS = {"": 1, "ms": 0.001, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400}
_BYTES = {"": 1, "b": 1} | {
    prefix + ending: (1024 if ending == "ib" else 1000) ** power
    for power, prefix in enumerate("kmgt", 1)
    for ending in ("", "b", "ib")
}
_QUANTITY = re.compile(r"\s*(\d*\.?\d+(?:e-?\d+)?)\s*([a-z]*)\s*")
_WHOLE = re.compile(r"\s*(?:\d+|\d{1,3}(?:[,_]\d{3})+)\s*")
_LONGEST_TOPIC = 4_000
HIDDEN_LOGIN = "***@"
_DOCUMENT_SUFFIXES = (".html", ".htm", ".xhtml", ".txt", ".pdf", ".csv", ".tsv")


class BadValue(Exception):
    def __init__(self, value: object, wanted: str) -> None:
        self.value = value
        self.wanted = wanted


def whole(least: int, most: int | None = None) -> Callable[[Any], int]:
    def read(value: Any) -> int:
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        if _WHOLE.fullmatch(str(value)):
            number = int(re.sub("[,_]", "", str(value)))
            if number >= least and (most is None or number <= most):
                return number
        bounds = f"from {least} to {most:,}" if most else f"of at least {least}"
        raise BadValue(value, f"a whole number {bounds}")

    return read


def _quantity(value: Any, units: Mapping[str, float], wanted: str) -> float:
    found = isinstance(value, str | numbers.Real) and _QUANTITY.fullmatch(str(value).lower())
    if not found or found[2] not in units or not math.isfinite(float(found[1]) * units[found[2]]):
        raise BadValue(value, wanted)
    return float(found[1]) * units[found[2]]


def duration(value: Any) -> float:
    return _quantity(value, _SECONDS, "seconds, or a time such as 0.5s, 30m or 8h")


def time_limit(value: Any) -> float:
    if not (seconds := duration(value)):
        raise BadValue(value, "a time above zero")
    return seconds


def size(value: Any) -> int:
    wanted = "a size above zero, in bytes or such as 500MB or 2GB"
    if not (count := int(_quantity(value, _BYTES, wanted))):
        raise BadValue(value, wanted)
    return count


def limit(read: Callable[[Any], float]) -> Callable[[Any], float | None]:
    """A limit that a later run can lift by giving `none`."""
    return lambda value: None if str(value).strip().lower() == "none" else read(value)


def one_of(names: tuple[str, ...]) -> Callable[[Any], str]:
    def read(value: Any) -> str:
        name = str(value).strip().lower().replace("_", "-")
        if name not in names:
            raise BadValue(value, f"one of {', '.join(names)}")
        return name

    return read


def yes_or_no(value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "yes", "on", "false", "no", "off"):
        raise BadValue(value, "true or false")
    return word in ("true", "yes", "on")


def list_of(read: Callable[[str], str]) -> Callable[[Any], tuple[str, ...]]:
    """One item stands for a list of one. Blank items are skipped, so "" empties a list."""

    def read_all(value: Any) -> tuple[str, ...]:
        if isinstance(value, Mapping):  # resolve = { "example.org" = "192.0.2.1" }
            value = [f"{key}:{item}" for key, item in value.items()]
        several = isinstance(value, Iterable) and not isinstance(value, str)
        items = list(value) if several else [value]
        for item in items:
            if not isinstance(item, str | os.PathLike):
                raise BadValue(item, "text, or a list of texts")
        return tuple(dict.fromkeys(read(str(item)) for item in items if str(item).strip()))

    return read_all


def words(value: Any) -> str | None:
    """A list of words is one text."""
    several = isinstance(value, list | tuple) and all(isinstance(item, str) for item in value)
    text = " ".join(value) if several else value
    if not isinstance(text, str) or len(text) > _LONGEST_TOPIC:
        raise BadValue(str(value)[:40], f"text of up to {_LONGEST_TOPIC:,} characters")
    return " ".join(text.encode(errors="replace").decode().split()) or None


def path(value: Any) -> str | None:
    if not isinstance(value, str | os.PathLike):
        raise BadValue(value, "a path")
    return str(value).strip() or None


def model_name(default: str, other: str) -> Callable[[Any], str]:
    """A folder is made absolute, so that the snapshot finds it from anywhere."""

    def read(value: Any) -> str:
        name = path(value) or default
        if name.lower() in (default, other):
            return name.lower()
        folder = Path(name).expanduser()
        return str(folder.resolve()) if len(name) < 250 and folder.is_dir() else name

    return read


def url_or_file(text: str) -> str:
    """A page URL or a path. `birds.html` is a file, even a missing one; `birds.org` is a URL."""
    typed = text.strip()
    names_a_document = "/" not in typed and typed.lower().endswith(_DOCUMENT_SUFFIXES)
    if "://" in typed or (looks_like_url(typed) and not names_a_document and not _is_file(typed)):
        return typed_url(typed)
    return typed


def _is_file(text: str) -> bool:
    return len(text) < 250 and Path(text).is_file()


def is_url(example: str) -> bool:
    """Which of the two `url_or_file` gave."""
    return example.startswith(("http://", "https://"))


def pattern(text: str) -> str:
    try:
        with warnings.catch_warnings(action="error"):
            re.compile(text)
    except (re.error, OverflowError, RecursionError, Warning) as error:
        raise UsageError(
            f"{text!r} is not a regular expression ({error}). "
            r"Write .* for any text and \. for a dot, as in '\.pdf$'."
        ) from None
    return text


def contact(value: Any) -> str | None:
    if not isinstance(value, str) or not re.fullmatch(r"[ -'*-\[\]-~]{0,200}", value):
        raise BadValue(value, "a URL or an e-mail address, in ASCII and without round brackets")
    return value.strip() or None


def proxy(value: Any) -> str | None:
    typed = str(value).strip()
    if typed.lower() in ("", "none"):
        return None
    url = normalised(typed if "://" in typed else f"http://{typed}")
    if not url or not re.fullmatch(r"https?://[^/]+/", url):
        raise BadValue(without_login(typed), "an HTTP proxy, such as http://proxy.example.org:3128")
    return url


def without_login(url: str) -> str:
    return re.sub(r"^(\w+://)?.*@", rf"\1{HIDDEN_LOGIN}", url, flags=re.DOTALL)


def resolution(text: str) -> str:
    """HOST:ADDRESS. curl's HOST:PORT:ADDRESS is read too, and holds for every port."""
    found = re.fullmatch(r"(\*|(?:\*\.)?[\w.-]+)[:=](?:\d+:(?=\d+\.|\[))?\[?(.+?)\]?", text.strip())
    try:
        if found:
            return f"{found[1].lower().encode('idna').decode()}:{ipaddress.ip_address(found[2])}"
    except ValueError:
        pass
    raise BadValue(text, "HOST:ADDRESS, such as example.org:192.0.2.1")
