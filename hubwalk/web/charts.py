"""Series as `charts.js` takes them. None where there is nothing to plot."""

from collections.abc import Iterable, Sequence
from typing import Any

from hubwalk.comparing import Lifetime
from hubwalk.searching import Point
from hubwalk.store.harvest import HarvestPoint

Chart = dict[str, Any] | None


def _chart(x: str, y: str, series: dict[str, Iterable[Any]], **looks: Any) -> Chart:
    filled = {name: points for name, it in series.items() if (points := list(it))}
    return {"x": x, "y": y, "series": filled, **looks} if filled else None


def harvest(points: Sequence[HarvestPoint]) -> Chart:
    if points and points[0].relevant is None:
        fetched = ((it.pages, it.ok) for it in points)
        return _chart("pages requested", "pages fetched", {"fetched": fetched})
    shares: dict[str, Iterable[Any]] = {
        "of all so far": ((it.pages, (it.relevant or 0) / it.pages) for it in points),
        "of the latest": ((it.pages, it.recent) for it in points),
    }
    return _chart("pages requested", "on topic", shares, percent=True)


def degrees(tail: list[tuple[int, float]], direction: str, among: str) -> Chart:
    x = f"{direction}-degree of at least"
    return _chart(x, among, {among: tail}, percent=True, log=True)


def trend(points: Sequence[Point]) -> Chart:
    shares = [(it.period, it.share) for it in points] if len(points) > 1 else []
    return _chart("", "pages that match", {"share": shares}, percent=True, bars=True)


def survival(lifetimes: Sequence[Lifetime]) -> Chart:
    curves: dict[str, Iterable[Any]] = {it.tld: it.curve for it in lifetimes[:1] if it.gone}
    return _chart("days since first seen", "pages still there", curves, percent=True, steps=True)
