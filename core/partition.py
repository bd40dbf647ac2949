"""Nodes sorted into named groups."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, compress
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

NO_GROUP = -1


class Partition(NamedTuple):
    of: NDArray[np.int32]  # each node's group, or NO_GROUP
    names: Sequence[str]

    @classmethod
    def by(cls, labels: Iterable[str | None]) -> Self:
        """From each node's group name. Groups are numbered as they first appear."""
        numbers: dict[str | None, int] = {None: NO_GROUP}
        of = np.fromiter((numbers.setdefault(it, len(numbers) - 1) for it in labels), np.int32)
        return cls(of, [name for name in numbers if name is not None])

    def merged(self, new_name: Callable[[str], str | None]) -> "Partition":
        coarse = self.by(map(new_name, self.names))
        return type(self)(np.append(coarse.of, np.int32(NO_GROUP))[self.of], coarse.names)

    def over(self, other: "Partition") -> "Partition":
        """Where this one has no group, the other's. Groups of one name are one."""
        both = self.by(chain(self.names, other.names))
        theirs = np.where(other.of == NO_GROUP, NO_GROUP, other.of + len(self.names))
        chosen = np.where(self.of == NO_GROUP, theirs, self.of)
        return type(self)(np.append(both.of, np.int32(NO_GROUP))[chosen], both.names)

    def only(self, is_kept: NDArray[np.bool_]) -> "Partition":
        """The other nodes lose their group, and groups without a node go."""
        of = np.where(is_kept, self.of, NO_GROUP)
        is_used = np.bincount(of + 1, minlength=len(self.names) + 1)[1:] > 0
        if is_used.all():
            return type(self)(of, self.names)
        numbers = np.append(np.cumsum(is_used, dtype=np.int32) - 1, np.int32(NO_GROUP))
        return type(self)(numbers[of], self.by(compress(self.names, is_used)).names)

    def with_singletons(self) -> NDArray[np.int32]:
        """Group numbers, with a new one for each node that has none."""
        own = np.arange(len(self.names), len(self.names) + len(self.of), dtype=np.int32)
        return np.where(self.of == NO_GROUP, own, self.of)


def members_of(group_of: NDArray[np.int32], group_count: int) -> csr_array:
    """A row for each group, with a 1 for each of its nodes."""
    nodes = np.flatnonzero(group_of != NO_GROUP).astype(np.int32)
    ones = np.ones(len(nodes), np.int32)
    return csr_array((ones, (group_of[nodes], nodes)), (group_count, len(group_of)))
