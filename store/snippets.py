"""The passage of a text that shows best why it matches."""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from hubwalk.core.folding import composed, folded, is_a_word_itself, traced
from hubwalk.parsing.query import Term
from hubwalk.store.fulltext import TOKENIZER, expression

_WORDS, _LETTERS = 32, 64  # where each letter is a word; FTS5 gives no more
_LONGEST = 400
# Most matches are near a text's start, and reading on costs time.
_START = 2_000
_AROUND, _LONGEST_WORD = 250, 30  # characters
_MOST_LINES, _STEM_LETTERS = 8, 4
_BEGIN, _END = "\x01", "\x02"
_CONTROLS = re.compile("[\x00-\x08]")


class Snippet(NamedTuple):
    text: str
    marks: list[tuple[int, int]]  # where the matches begin and end in it


def snippets_of(texts: Sequence[str], terms: Sequence[Term]) -> list[Snippet]:
    """`terms` has the rarest first, and a passage with that one is looked for hardest.

    FTS5 finds the matches, so they are the index's. A text without any gives its start.
    """
    found: dict[int, Snippet] = {}
    if terms:
        rarest, any_term = expression(terms[0]), " OR ".join(map(expression, terms))
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute(f'CREATE VIRTUAL TABLE shown USING fts5(a, tokenize="{TOKENIZER}")')
            for part_of, needed in (
                (lambda text: _whole_words(text, _START), rarest),
                (lambda text: _likely_lines(text, terms[0]), rarest),
                (lambda text: text[: 100 * _START], any_term),
            ):
                rest = {at: part_of(it) for at, it in enumerate(texts) if at not in found}
                found |= _passages(database, rest, needed, any_term)
    return [found.get(at) or Snippet(opening(text), []) for at, text in enumerate(texts)]


def _likely_lines(text: str, term: Term) -> str:
    """Around some places where the term's first letters stand."""
    start = max(term.words.split(), key=len)[:_STEM_LETTERS]
    lower, parts, at, done = text.lower(), list[str](), 0, 0
    while len(parts) < _MOST_LINES and (at := lower.find(start, at)) >= 0:
        first = max(
            text.rfind("\n", 0, at) + 1,
            text.rfind(" ", 0, max(0, at - _AROUND)),
            at - _LONGEST,
            done,
        )
        parts.append(_whole_words(text[first:], at - first + _AROUND).removesuffix("…"))
        at = done = max(first + len(parts[-1]), at + 1)
    return " … ".join(parts)


def _passages(
    database: sqlite3.Connection, texts: dict[int, str], needed: str, any_term: str
) -> dict[int, Snippet]:
    texts = {at: composed(_CONTROLS.sub(" ", text)) for at, text in texts.items()}
    words = {at: folded(text) for at, text in texts.items()}
    database.execute("DELETE FROM shown")
    database.executemany("INSERT INTO shown (rowid, a) VALUES (?, ?)", words.items())
    rows = database.execute(
        "SELECT rowid, snippet(shown, 0, ?, ?, '', ?) FROM shown(?) "
        "WHERE +rowid IN (SELECT rowid FROM shown(?))",
        (_BEGIN, _END, _LETTERS if is_a_word_itself(any_term) else _WORDS, any_term, needed),
    )
    return {at: _in_original(texts[at], words[at], passage) for at, passage in rows}


def _in_original(text: str, words: str, passage: str) -> Snippet:
    parts = re.split(f"[{_BEGIN}{_END}]", passage)
    borders = [words.find("".join(parts))]
    for part in parts:
        borders.append(borders[-1] + len(part))
    spans = [(borders[0], borders[-1]), *zip(borders[1:-1:2], borders[2::2], strict=False)]
    (start, end), *matches = traced(text, spans)
    start = max(start, matches[0][0] - _LONGEST // 2) if matches else start
    end = min(end, start + _LONGEST)
    lead, marks = "…" * (start > 0), list[tuple[int, int]]()
    for first, last in matches:
        first, last = (len(lead) + min(it, end) - start for it in (first, last))
        if marks and marks[-1][1] == first:  # the letters of a Chinese word
            first = marks.pop()[0]
        marks += [(first, last)] * (first < last)
    return Snippet(lead + re.sub(r"\s", " ", text[start:end]) + "…" * (end < len(text)), marks)


def _whole_words(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    space = text.rfind(" ", length - _LONGEST_WORD, length + 1)
    return f"{text[: length if space < 0 else space]}…"


def opening(text: str) -> str:
    return " ".join(_CONTROLS.sub(" ", _whole_words(text, _LONGEST // 2)).split())
