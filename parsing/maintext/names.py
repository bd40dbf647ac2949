"""What a page's boxes call themselves."""

from typing import NamedTuple

import numpy as np
from selectolax.lexbor import LexborNode

from hubwalk.parsing.layout import Ints, is_hiding

_HIDDEN = "unshown"  # the word that a hidden box gets
_LONGEST = 160
_NAMING = frozenset("class id role itemprop itemtype data-testid data-component data-role".split())


class Names(NamedTuple):
    distinct: list[str]
    of_box: Ints  # a place in `distinct`
    hidden: list[int]  # boxes


def names_of(nodes: list[LexborNode]) -> Names:
    numbers = {"": 0}
    of_box: list[int] = []
    hidden = []
    for node in nodes:
        attributes = node.attributes
        if not attributes:
            of_box.append(0)
            continue
        name = ""
        for key, value in attributes.items():
            if key in _NAMING:
                if value:
                    name = f"{value} {name}" if name else value
            elif (key == "style" or key == "hidden") and is_hiding(key, value):
                name = f"{_HIDDEN} {name}"
                hidden.append(len(of_box))
            elif key == "aria-hidden" and value == "true":
                name = f"unread {name}"
        of_box.append(numbers.setdefault(name, len(numbers)))
    return Names([name[:_LONGEST] for name in numbers], np.array(of_box, np.int64), hidden)
