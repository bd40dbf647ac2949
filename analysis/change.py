"""How likely a page is to have changed since it was last asked for."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_HOST_COUNTS_AS = 5.0  # intervals: how much the whole snapshot says of a host
_PAGE_COUNTS_AS = 0.7  # and a host of its page
_USUAL_SHARE = 0.2  # of intervals with a change, before any is seen


def urgencies(
    intervals: Floats,
    changes: Floats,
    watched_s: Floats,
    idle_s: Floats,
    hosts: NDArray[np.int64],
    link_share: Floats,
) -> Floats:
    """From 0 to 1, and rising with that chance.

    Changes are a Poisson process, of which a look tells only whether there was any.

    The rate is then -ln(1 - share of intervals with a change) / interval (Cho and Garcia-Molina,
    2003). A page's share is drawn towards its host's, and that towards the snapshot's. Lists of
    links start at up to three times the odds of articles.
    """
    overall = (changes.sum() + _USUAL_SHARE) / (intervals.sum() + 1)
    of_host = (np.bincount(hosts, changes) + _HOST_COUNTS_AS * overall) / (
        np.bincount(hosts, intervals) + _HOST_COUNTS_AS
    )
    odds = (of_host / (1 - of_host))[hosts] * (0.7 + 1.4 * link_share)
    share = (changes + _PAGE_COUNTS_AS * odds / (1 + odds)) / (intervals + _PAGE_COUNTS_AS)
    usual_s = watched_s.sum() / intervals.sum() if watched_s.any() else idle_s.max(initial=0)
    interval_s = (watched_s + _PAGE_COUNTS_AS * usual_s) / (intervals + _PAGE_COUNTS_AS)
    expected = -np.log1p(-share) * idle_s / interval_s.clip(1e-3)
    # Not 1 - exp(-expected), which rounds to 1 for all after a long pause. The order is the same.
    urgency: Floats = expected / (1 + expected)
    return urgency
