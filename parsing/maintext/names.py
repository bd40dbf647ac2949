"""What a page's boxes call themselves."""

import re
from typing import NamedTuple

import numpy as np
from selectolax.lexbor import LexborNode

from hubwalk.parsing.layout import Ints, is_hiding

_HIDDEN = "unshown"  # the word that a hidden box gets
_LONGEST = 160
_COMMENT_LIST = re.compile(r"(?<!\S)(?:comments(?:-area|-section)?|comment-?list)(?!\S)")
_NAMING = frozenset("class id role itemprop itemtype data-testid data-component data-role".split())


class Names(NamedTuple):
    distinct: list[str]
    of_box: Ints  # a place in `distinct`
    hidden: list[int]  # boxes
    comment_lists: list[int]  # the last few boxes that are named as a blog's comments are


def names_of(nodes: list[LexborNode]) -> Names:
    numbers = {"": 0}
    of_box: list[int] = []
    hidden = []
    for node in nodes:
        attributes = node.attributes
        if not attributes:
            of_box.append(0)
            continue
        if len(attributes) == 1 and (name := attributes.get("class")):  # as most are
            of_box.append(numbers.setdefault(name, len(numbers)))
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
    distinct, places = [name[:_LONGEST] for name in numbers], np.array(of_box, np.int64)
    lists = [at for at, it in enumerate(distinct) if "omment" in it and _COMMENT_LIST.search(it)]
    boxes = [box for at in lists[-3:] for box in (places == at).nonzero()[0][-1:].tolist()]
    return Names(distinct, places, hidden, boxes)
