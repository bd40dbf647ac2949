"""How long pages last, when each is known only to have gone between two looks."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq

Floats = NDArray[np.float64]

_STEPS = 10
_DROP = 1.9207  # of the log-likelihood at the ends of a 95% interval: half of chi-squared's 3.84
_REACH = 40.0  # how far from the ages' own scale a rate is looked for, as a logarithm


class HalfLife(NamedTuple):
    """None where the looks set no bound: no page has gone, or none was seen twice alive."""

    estimate: float | None
    low: float | None
    high: float | None


def survival_curve(alive_until: Floats, gone_by: Floats) -> list[tuple[float, float]]:
    """Ages, and the share of pages that reach each: a life table in equal steps.

    `gone_by` is inf for a page that is still there. A loss is spread evenly between its two looks.
    """
    is_gone = np.isfinite(gone_by)
    if not (oldest := np.where(is_gone, gone_by, alive_until).max(initial=0)):
        return []
    ages = np.linspace(0, oldest, _STEPS + 1)
    first, last, watched = alive_until[is_gone], gone_by[is_gone], alive_until[~is_gone]
    left = np.array([((last - age) / (last - first).clip(1e-9)).clip(0, 1).sum() for age in ages])
    # A page that is watched for part of a step counts for that part.
    staying = np.array([((watched - age) / ages[1]).clip(0, 1).sum() for age in ages[:-1]])
    shares = np.cumprod(1 + np.diff(left) / (left[:-1] + staying).clip(1e-9))
    return list(zip(ages.tolist(), [1.0, *shares.tolist()], strict=True))


def half_life(alive_until: Floats, gone_by: Floats) -> HalfLife:
    """By maximum likelihood at a constant rate of loss, with its 95% likelihood-ratio interval."""
    gaps, lived = (gone_by - alive_until)[np.isfinite(gone_by)].clip(1e-9), alive_until.sum()
    if not (scale := lived + gaps.sum()):
        return HalfLife(None, None, None)

    def likelihood(log_rate: float) -> float:
        rate = np.exp(log_rate) / scale
        return float(np.log(-np.expm1(-rate * gaps)).sum() - rate * lived)

    def slope(log_rate: float) -> float:
        rate = np.exp(log_rate) / scale
        return float((gaps * np.exp(-rate * gaps) / -np.expm1(-rate * gaps)).sum() - lived)

    best = -_REACH if not len(gaps) else _REACH if not lived else brentq(slope, -_REACH, _REACH)
    bar = likelihood(best) - _DROP
    low, high = (
        brentq(lambda it: likelihood(it) - bar, best, end) if likelihood(end) < bar else None
        for end in (_REACH, -_REACH)
    )
    rates = best if abs(best) < _REACH else None, low, high
    return HalfLife(
        *(None if it is None else float(np.log(2) * scale / np.exp(it)) for it in rates)
    )
