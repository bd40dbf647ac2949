"""A page's features with only some of its links, for the shard that owns those."""

from collections.abc import Sequence

import numpy as np

from hubwalk.classifiers.features import PARTS, LinkTerms, PageFeatures


def with_links(features: PageFeatures, places: Sequence[int]) -> PageFeatures:
    """`places` rise."""
    values, columns, starts = features.links
    is_kept = np.zeros(len(features.remoteness), np.bool_)
    is_kept[places] = True
    sizes, rows = np.diff(starts), is_kept.repeat(PARTS)
    entries, kept_starts = rows.repeat(sizes), np.zeros(PARTS * len(places) + 1, np.int32)
    sizes[rows].cumsum(out=kept_starts[1:])
    links = LinkTerms(values[entries], columns[entries], kept_starts)
    return features._replace(links=links, remoteness=features.remoteness[is_kept])
