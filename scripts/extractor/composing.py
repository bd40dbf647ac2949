"""Plain pages, made up at random from a real page's text and links.

The sets hold large modern pages. They have hardly any that are laid out by a table, that name
nothing, that are a list of links, or that are a few lines long.
"""

import random
import re
from html import escape

PART = "data-part"  # on a box: its region's name, or one of these
LEFT_OUT, UNSURE = "left-out", "unsure"
_NAMES = {
    "header": ["header", "masthead", "top", "banner", "site-header"],
    "navigation": ["nav", "menu", "navbar", "navigation", "links"],
    "sidebar": ["sidebar", "side", "right", "widget", "related"],
    "footer": ["footer", "bottom", "site-footer", "copyright"],
    "content": ["content", "main", "page", "body", "container", "document", "wrapper"],
}
_TAGS = {"header": "header", "navigation": "nav", "sidebar": "aside", "footer": "footer"}
_RECORDS = ["post", "entry", "item", "result", "product", "card", "message", "row", ""]


def _as_cell(box: str) -> str:
    found = re.fullmatch(rf"<\w+ [^>]*({PART}=\w+)>(?:<div>(.*)</div>|(.*))</\w+>", box, re.DOTALL)
    return f"<td {found[1]}>{found[2] or found[3]}" if found else ""


class Composer:
    def __init__(self, prose: list[str], anchors: list[str], chance: random.Random) -> None:
        self._prose, self._anchors, self._chance = prose, anchors, chance
        self._style = chance.choice(["tags", "tags", "names", "names", "nothing"])
        self._longest = chance.choice([4, 12, 30, 30, 200, 200])  # words in a paragraph
        if chance.random() < 0.12:  # as in filler text
            self._prose = chance.choices(prose, k=2)

    def page(self) -> str:
        chance, title = self._chance, self._words(1, 7)
        headline = self._often(0.7, f"<h1>{title}</h1>")
        kinds = [self._article, self._records, self._thread, self._link_page]
        [kind] = chance.choices(kinds, [10, 3, 2, 3])
        share = chance.choice([0, 0.5, 0.8, 1])
        header, menu, sidebar, footer = (
            self._often(share * likelihood, make())
            for make, likelihood in zip(
                (self._header, self._menu, self._sidebar, self._footer), (1, 1, 0.6, 1), strict=True
            )
        )
        content = headline + kind() + self._often(0.15 * (kind == self._article), self._comments())
        if chance.random() < 0.25:
            if self._style == "nothing" or chance.random() < 0.5:  # the cells are the only boxes
                header, menu, sidebar, footer = map(_as_cell, (header, menu, sidebar, footer))
            else:
                header, menu, sidebar, footer = (
                    f"<td>{it}" for it in (header, menu, sidebar, footer)
                )
            html = f"<table><tr>{header}<tr>{menu}<td>{content}{sidebar}<tr>{footer}</table>"
        else:
            if sidebar or chance.random() < 0.75:
                content = self._box("content", content)
                if chance.random() < 0.05:  # a menu that is left open holds all that follows
                    menu = menu.removesuffix("</nav>")
            middle = sidebar + content if chance.random() < 0.25 else content + sidebar
            html = header + menu + self._wrapped(middle) + footer
        named = chance.choice([title, f"{title} | {self._words(1, 3)}", self._words(1, 4), ""])
        return f"<title>{named}</title>{self._wrapped(html)}"

    def _often(self, likelihood: float, html: str) -> str:
        return html if self._chance.random() < likelihood else ""

    def _some(self, fewest: int, most: int, make) -> str:
        return "".join(make() for _ in range(self._chance.randint(fewest, most)))

    def _wrapped(self, html: str) -> str:
        return self._often(0.3, f"<div>{html}</div>") or html

    def _words(self, fewest: int, most: int) -> str:
        words = self._chance.choice(self._prose).split()
        count = self._chance.randint(fewest, most)
        start = self._chance.randint(0, max(len(words) - count, 0))
        return escape(" ".join(words[start : start + count]).strip(".,").capitalize())

    def _sentence(self) -> str:
        words = list(map(escape, self._chance.choice(self._prose).split()[: self._longest]))
        for _ in range(self._chance.choice([0, 0, 0, 1, 4]) * (len(words) > 8)):
            at = self._chance.randrange(len(words))
            words[at] = f"<a href=x>{words[at]}</a>"
        return " ".join(words).rstrip(".,") + self._often(0.9, ".")

    def _link(self) -> str:
        return f"<a href=x>{escape(self._chance.choice(self._anchors))}</a>"

    def _links(self, fewest: int, most: int, link=None) -> str:
        link, shape = link or self._link, self._chance.choice(["list", "list", "<br>", " | ", " "])
        if shape == "list":
            return f"<ul>{self._some(fewest, most, lambda: f'<li>{link()}')}</ul>"
        return f"<div>{shape.join(link() for _ in range(self._chance.randint(fewest, most)))}</div>"

    def _long_link(self) -> str:
        return f"<a href=x>{self._words(1, 7)}</a>"

    def _box(self, part: str, html: str) -> str:
        region = "navigation" if part == "header" else part
        if self._style == "tags" and self._chance.random() < 0.8:
            tag = _TAGS.get(part) or self._chance.choice(["main", "article"])
            return f"<{tag} {PART}={region}>{html}</{tag}>"
        name = f"class={self._chance.choice(_NAMES[part])}" * (self._style != "nothing")
        if part == "navigation" and html.startswith("<ul>") and self._chance.random() < 0.5:
            return f"<ul {name} {PART}={region}>{html[4:]}"
        return f"<div {name} {PART}={region}>{html}</div>"

    def _header(self) -> str:
        name = self._chance.choice([self._words(1, 3), self._link()])
        name = self._often(0.5, f"<h1>{name}</h1>") or name
        return self._box("header", name + self._often(0.2, f"<p>{self._words(3, 8)}</p>"))

    def _menu(self) -> str:
        return self._box("navigation", self._links(2, 12))

    def _sidebar(self) -> str:
        def widget() -> str:
            has_prose = self._style != "nothing" and self._chance.random() < 0.3
            inner = f"<p>{self._words(5, 25)}.</p>" if has_prose else ""
            return f"<h3>{self._words(1, 3)}</h3>{inner or self._links(2, 8, self._long_link)}"

        return self._box("sidebar", self._some(1, 3, widget))

    def _footer(self) -> str:
        year, mark = self._chance.randint(1996, 2026), self._chance.choice(["©", "Copyright"])
        line = f"{mark} {year} {self._words(1, 3)}" + self._often(0.5, f". {self._words(3, 9)}.")
        line += self._often(0.4, f" {self._link()}")
        line = self._often(0.5, f"<p>{line}</p>") or line
        return self._box("footer", line + self._often(0.4, self._links(1, 6)))

    def _comments(self) -> str:
        def comment() -> str:
            text = self._some(1, 2, self._paragraph)
            return f"<{tag} class=comment>{self._link()}<div class={body}>{text}</div></{tag}>"

        tag, body = self._chance.choice([("li", "comment-content"), ("div", "text"), ("div", "''")])
        posts = self._some(1, self._chance.choice([3, 3, 20]), comment)
        posts = f"<ol class=comment-list>{posts}</ol>" if tag == "li" else posts
        return f"<div id=comments {PART}=comments><h3>{self._words(1, 2)}</h3>{posts}</div>"

    def _article(self) -> str:
        if self._chance.random() < 0.2:
            text = self._some(1, 6, lambda: self._sentence() + "<br><br>")
            return self._wrapped(text + self._often(0.3, self._paragraph()))
        parts = [self._paragraph, self._heading, self._list, self._table, self._code, self._quote]
        parts += [self._aside]
        weights = self._chance.choice([[1, 0, 0, 0, 0, 0, 0], [8, 3, 2, 1, 1, 1, 1]])
        count = self._chance.choice([0, 1, 2, 3, 5, 8, 14] * 4 + [60, 400])
        return self._paragraph() + "".join(
            it() for it in self._chance.choices(parts, weights, k=count)
        )

    def _paragraph(self) -> str:
        return f"<p>{self._sentence()}</p>"

    def _heading(self) -> str:
        level = self._chance.choice([2, 2, 3])
        after = self._chance.choice([self._paragraph] * 3 + [self._list, self._table, self._code])
        return f"<h{level}>{self._words(1, 5)}</h{level}>{after()}"

    def _list(self, depth: int = 0) -> str:
        def item() -> str:
            inner = self._list(1) if not depth and self._chance.random() < 0.1 else ""
            return f"<li>{self._words(1, 9)}{inner}</li>"

        tag = self._chance.choice(["ul", "ol"])
        return f"<{tag}>{self._some(2, 5, item)}</{tag}>"

    def _table(self) -> str:
        def cell() -> str:
            return f"<td>{self._chance.choice([self._words(1, 3), self._chance.randint(1, 3_000)])}"

        width = self._chance.randint(2, 4)
        head = self._some(width, width, lambda: f"<th>{self._words(1, 2)}")
        rows = self._some(1, 5, lambda: f"<tr>{self._some(width, width, cell)}")
        return f"<table><tr>{head}{rows}</table>"

    def _code(self) -> str:
        lines = self._some(
            1, 6, lambda: "{} = {}({})\n".format(*(self._words(1, 1).lower() for _ in "abc"))
        )
        return f"<pre>{lines}</pre>"

    def _quote(self) -> str:
        return f"<blockquote>{self._often(0.5, '<p>')}{self._words(5, 25)}.</blockquote>"

    def _aside(self) -> str:
        """Amid the text: what is left out, and a list of links, which may be."""
        if self._chance.random() < 0.4:
            return self._links(1, 5, self._long_link).replace(">", f" {PART}={UNSURE}>", 1)
        name = self._chance.choice(["hidden", "class=ad", "class=share", "class=newsletter"])
        return f"<div {name} {PART}={LEFT_OUT}>{self._words(1, 14)}</div>"

    def _records(self) -> str:
        chance = self._chance
        tag, name = chance.choice(["div", "div", "article", "li"]), chance.choice(_RECORDS)
        level, is_linked, has_price = (
            chance.choice("23"),
            chance.random() < 0.7,
            chance.random() < 0.25,
        )
        actions = self._often(0.25, f"<div {PART}={LEFT_OUT}>{self._link()} {self._link()}</div>")

        def record() -> str:
            title = self._long_link() if is_linked else self._words(1, 7)
            text = f"<div>${chance.randint(2, 400)}.99</div>" if has_price else self._paragraph()
            return f'<{tag} class="{name}"><h{level}>{title}</h{level}>{text}{actions}</{tag}>'

        return self._wrapped(self._some(2, 8, record))

    def _thread(self) -> str:
        chance = self._chance
        name, author = (
            chance.choice(["post", "message", "reply", ""]),
            chance.choice(["user", "author", ""]),
        )
        actions = self._often(0.5, f"<div {PART}={LEFT_OUT}>{self._link()} {self._link()}</div>")
        is_table = chance.random() < 0.25

        def post() -> str:
            who = f'<div class="{author}" {PART}={UNSURE}>{self._link()}</div>'
            text = f"<div>{self._some(1, 2, self._paragraph)}</div>{actions}"
            return (
                f"<tr><td>{who}<td>{text}" if is_table else f'<div class="{name}">{who}{text}</div>'
            )

        posts = self._some(2, 8, post)
        return f"<table>{posts}</table>" if is_table else self._wrapped(posts)

    def _link_page(self) -> str:
        def entry() -> str:
            return f"<li>{self._long_link()}{self._often(described, f' - {self._words(3, 14)}')}"

        def section() -> str:
            return (
                self._often(headed, f"<h2>{self._words(1, 3)}</h2>")
                + f"<ul>{self._some(2, 14, entry)}</ul>"
            )

        described, headed = self._chance.choice([0, 0, 1]), self._chance.choice([0, 1])
        return self._often(0.5, f"<p>{self._words(4, 16)}.</p>") + self._some(
            1, 1 + 2 * headed, section
        )
