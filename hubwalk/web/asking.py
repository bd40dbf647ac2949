"""What a view is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from hubwalk.core.errors import UsageError
from hubwalk.web.rendering import render
from hubwalk.web.workspace import Workspace


class Redirect(NamedTuple):
    to: str


class Archived(NamedTuple):
    """A crawled page's markup, which must be sandboxed."""

    html: str


class Download(NamedTuple):
    name: str
    write: Callable[[Any], object]  # to a path with that name


Reply = str | Redirect | Archived | Download


@dataclass(frozen=True)
class Asked:
    space: Workspace
    path: str
    query: Mapping[str, str]  # or the form that was sent

    def text(self, name: str) -> str:
        if not (value := self.query.get(name, "")).strip():
            raise UsageError(f"This address lacks its {name}.")
        return value

    def number(self, name: str, usual: int, most: int) -> int:
        typed = self.query.get(name) or str(usual)
        if not (typed.isascii() and typed.isdigit() and len(typed) < 12 and int(typed) <= most):
            raise UsageError(f"{name} cannot be {typed!r}. Give a whole number up to {most:,}.")
        return int(typed)

    def show(self, template: str, /, **values: Any) -> str:
        return render(template, space=self.space, path=self.path, query=self.query, **values)
