"""A column of weights, with a decimal point or a decimal comma."""

import math
import re
from pathlib import Path

from hubwalk.core.errors import InputError
from hubwalk.core.graph import LEAST_WEIGHT, MOST_WEIGHT, are_weights

_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2}([,.])\d{3}")


class Weights:
    def __init__(self, path: Path) -> None:
        self._path, self._has_comma = path, False
        self._doubtful: tuple[int, str] | None = None  # 1.200, if commas mark the decimals

    @property
    def watches_for(self) -> str | None:
        """The pattern of plain numbers that must come through here, for a comma may yet follow."""
        return None if self._doubtful else f"^{_THOUSANDS_OR_DECIMALS.pattern}$"

    def __call__(self, line: int, cell: str) -> float:
        """An empty cell weighs 1."""
        self._has_comma |= "," in cell
        if found := _THOUSANDS_OR_DECIMALS.fullmatch(cell):
            self._doubtful = self._doubtful if self._doubtful and found[1] == "." else (line, cell)
        if self._doubtful and self._has_comma:
            line, cell = self._doubtful
            raise InputError(
                f"{self._path}, line {line}: the weight {cell} could have thousands or decimals. "
                f"Write {cell[:-4]}{cell[-3:]} or {cell}0."
            )
        try:
            weight = float(cell.replace(",", ".") or 1)
        except ValueError:
            weight = math.nan
        if not are_weights(weight):
            limits = f"{LEAST_WEIGHT:g} to {MOST_WEIGHT:g}" if weight > 0 else "0 up"
            raise InputError(
                f"{self._path}, line {line}: {cell!r} is not a weight. Write a plain number from "
                f"{limits}, or add a header that names the columns."
            )
        return weight
