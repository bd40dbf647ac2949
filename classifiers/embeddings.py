"""A table of word vectors: a folder of `words.txt`, `vectors.npy` and `about.json`.

A vector is of unit length, at four bits a number. The file is mapped, so processes share it.
"""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hubwalk.config.settings import BUILT_IN, NO_EMBEDDINGS
from hubwalk.core.errors import InputError
from hubwalk.core.paths import user_path

Floats32 = NDArray[np.float32]
BUILT_IN_FOLDER = Path(__file__).parent / "data" / "embeddings"
NO_ROW = 0  # holds the zero vector
_MIDDLE, _STEP = 7, 0.36  # fifteen levels, in standard deviations


class Embeddings:
    """Without a folder, it knows no word."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._codes = np.full((1, 1), _MIDDLE * 17, np.uint8)
        self.languages: frozenset[str] = frozenset()
        self.digest = "none"
        if folder:
            try:
                about = json.loads((folder / "about.json").read_bytes())
                self.languages, self.digest = frozenset(about["languages"]), about["digest"]
                self._codes = np.asarray(np.load(folder / "vectors.npy", mmap_mode="r"))
            except (OSError, ValueError, KeyError, TypeError, EOFError) as error:
                raise InputError(
                    f"The word table in {folder} is damaged ({error}). Delete it, or restore it."
                ) from None
        self.size, self.width = len(self._codes), 2 * self._codes.shape[1]
        self._scale = np.float32(_STEP / np.sqrt(self.width))

    @cached_property
    def rows(self) -> dict[str, int]:
        words = (self._folder / "words.txt").read_text("utf-8").split() if self._folder else []
        return dict(zip(words, range(1, self.size), strict=False))

    def _levels(self, rows: NDArray[np.integer]) -> tuple[Floats32, Floats32]:
        """The first half of each vector, and the second, not yet centred or scaled."""
        codes = self._codes.take(rows, axis=0)
        return (codes & 15).astype(np.float32), (codes >> 4).astype(np.float32)

    def vectors(self, rows: NDArray[np.integer]) -> Floats32:
        vectors: Floats32 = (np.hstack(self._levels(rows)) - _MIDDLE) * self._scale
        return vectors

    def sums(self, weights: Any, rows: NDArray[np.integer]) -> Floats32:
        """`weights @ vectors(rows)`, at half the cost. The matrix may be sparse."""
        sums: Floats32 = np.concatenate([weights @ half for half in self._levels(rows)], axis=1)
        sums -= _MIDDLE * weights.sum(axis=1)[:, None]
        sums *= self._scale
        return sums

    def products(self, rows: NDArray[np.integer], directions: Floats32) -> Floats32:
        """`vectors(rows) @ directions`, likewise."""
        (first, second), half = self._levels(rows), self.width // 2
        products: Floats32 = first @ directions[:half] + second @ directions[half:]
        products -= _MIDDLE * directions.sum(axis=0)
        products *= self._scale
        return products


def save_table(
    folder: Path, words: Sequence[str], vectors: Floats32, languages: Sequence[str], model: str
) -> None:
    """`vectors` are of unit length and an even width."""
    half = vectors.shape[1] // 2
    levels = np.vstack([np.zeros(2 * half), vectors]) * np.sqrt(2 * half) / _STEP
    levels = (levels.round().clip(-_MIDDLE, _MIDDLE) + _MIDDLE).astype(np.uint8)
    codes = levels[:, :half] | levels[:, half:] << 4
    folder.mkdir(parents=True, exist_ok=True)
    np.save(folder / "vectors.npy", codes)
    (folder / "words.txt").write_text("\n".join(words) + "\n", "utf-8")
    digest = hashlib.sha256(codes.tobytes()).hexdigest()[:16]
    about = {"model": model, "languages": list(languages), "digest": digest}
    (folder / "about.json").write_text(json.dumps(about) + "\n")  # last: it marks a whole table


def table_folder(name: str) -> Path | None:
    """Where the table for a value of the `embeddings` setting is, or will be once it is made."""
    if name in (NO_EMBEDDINGS, BUILT_IN):
        return BUILT_IN_FOLDER if name == BUILT_IN else None
    if is_table(path := user_path(name)):
        return path
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    tail, mark = re.sub(r"[^\w.-]+", "-", name)[-60:], hashlib.sha256(name.encode()).hexdigest()
    return home / "hubwalk" / f"{tail}-{mark[:8]}"


def is_table(folder: Path) -> bool:
    return all(os.path.isfile(folder / name) for name in ("about.json", "vectors.npy"))  # noqa: PTH113


@cache
def load_embeddings(name: str) -> Embeddings:
    folder = table_folder(name)
    if folder and not is_table(folder):
        raise InputError(
            f"There is no word table for the embeddings {name} on this computer. "
            "If you trust that name, give it to `hubwalk embeddings`."
        )
    return Embeddings(folder)
