"""The passage of a text that shows best why it matches."""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from hubwalk.core.language import SPACER, spaced
from hubwalk.parsing.query import Term
from hubwalk.store.fulltext import TOKENIZER, expression

_WORDS, _LETTERS = 32, 64  # where each letter is a word; FTS5 gives no more
_LONGEST = 400
# Most matches are near a text's start, and reading on costs time.
_READ_IN_TURN = (2_000, 200_000)
_BEGIN, _END = "\x01", "\x02"
_CONTROLS = re.compile("[\x00-\x08]")


class Snippet(NamedTuple):
    text: str
    marks: list[tuple[int, int]]  # where the matches begin and end in it


def snippets_of(texts: Sequence[str], terms: Sequence[Term]) -> list[Snippet]:
    """A text without a match gives its start. FTS5 finds them, so they are the index's."""
    found: dict[int, str] = {}
    match = " OR ".join(map(expression, terms))
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f'CREATE VIRTUAL TABLE shown USING fts5(words, tokenize="{TOKENIZER}")')
        for length in _READ_IN_TURN if terms else ():
            rows = [
                (at, spaced(_CONTROLS.sub(" ", _whole_words(text, length))))
                for at, text in enumerate(texts)
                if at not in found
            ]
            database.execute("DELETE FROM shown")
            database.executemany("INSERT INTO shown (rowid, words) VALUES (?, ?)", rows)
            found |= database.execute(
                "SELECT rowid, snippet(shown, 0, ?, ?, '…', iif(instr(words, ?), ?, ?)) "
                "FROM shown(?)",
                (_BEGIN, _END, SPACER, _LETTERS, _WORDS, match),
            ).fetchall()
    return [_marked(found.get(at) or opening(text)) for at, text in enumerate(texts)]


def _whole_words(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length].rsplit(' ', 1)[0]}…"


def opening(text: str) -> str:
    return " ".join(_CONTROLS.sub(" ", _whole_words(text, _LONGEST // 2)).split())


def _marked(passage: str) -> Snippet:
    text, marks = "", []
    passage = " ".join(passage.replace(SPACER, "").replace(_END + _BEGIN, "").split())
    for at, part in enumerate(re.split(f"[{_BEGIN}{_END}]", passage)):
        if at % 2 and len(text) < _LONGEST:
            marks.append((len(text), min(len(text) + len(part), _LONGEST)))
        text += part
    return Snippet(text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…", marks)
