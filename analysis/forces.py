"""Places for a graph's nodes: ties pull, all nodes push, and no disc covers another.

The forces are ForceAtlas2's (Jacomy et al., 2014), between its linear and its LinLog mode. The
push of all on all is a convolution on a grid, so a step costs about as much as the nodes and ties.
Places are complex numbers.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from hubwalk.analysis.backbone import Ties
from hubwalk.analysis.ranking import Vector, random_numbers

Places = NDArray[np.complex128]

_STEPS, _PARTING_STEPS = 250, 80
_PULL_IN_COMMUNITY = 3.0
_PUSH, _GRAVITY = 0.35, 0.25
_WIDENING = 1.2  # screens are wider than high
_GOLDEN_ANGLE = np.pi * (3 - 5**0.5)


def force_layout(ties: Ties, communities: NDArray[np.int32], radii: Vector) -> Places:
    """The same input gives the same places. They fill a circle of about radius 1, as `radii` do."""
    size = len(radii)
    if size < 2:
        return np.zeros(size, complex)
    sources, targets = ties.sources, ties.targets
    is_inside = communities[sources] == communities[targets]
    pulls = np.where(is_inside, _PULL_IN_COMMUNITY, 1) / np.sqrt(ties.tiers.astype(float))
    stiffness = _summed(sources, pulls, size).real + _summed(targets, pulls, size).real
    stiffness += stiffness.mean() / 4 or 1
    pulls, stiffness = pulls / stiffness.sum(), stiffness / stiffness.sum()
    masses = 0.7 * stiffness + 0.3 * radii**2 / (radii**2).sum()
    inertia = np.maximum(stiffness, masses)
    places, speeds = _start(communities), np.zeros(size, complex)
    for step in range(_STEPS):
        spans = places[targets] - places[sources]
        spans *= pulls / np.sqrt(np.abs(spans) + 0.01)
        forces = _summed(sources, spans, size) - _summed(targets, spans, size)
        forces += masses * (_PUSH * _push(places, masses) - _GRAVITY * places)
        speeds = 0.8 * speeds + 0.15 * min(1, 2.5 - 2.4 * step / _STEPS) * forces / inertia
        places += speeds
    return _parted(_upright(_gathered(places, ties)), radii)


def _summed(nodes: NDArray[np.integer], values: NDArray[np.inexact], size: int) -> Places:
    return np.bincount(nodes, values.real, size) + 1j * np.bincount(nodes, values.imag, size)


def _start(communities: NDArray[np.int32]) -> Places:
    """Each community on a spiral, the largest in the middle."""
    _, groups, sizes = np.unique(communities, return_inverse=True, return_counts=True)
    shares = sizes / len(groups)
    centres = np.sqrt(shares.cumsum() - shares / 2) * np.exp(
        1j * _GOLDEN_ANGLE * np.arange(len(sizes))
    )
    noise = random_numbers(0).normal(size=(len(groups), 2)) @ [1, 1j]
    places: Places = centres[groups] + 0.3 * np.sqrt(shares[groups]) * noise
    return places


@cache
def _kernel(cells: int) -> NDArray[np.complex64]:
    """The push of a unit mass, which falls with distance, in cells and transformed."""
    steps = fft.fftfreq(2 * cells, 1 / (2 * cells))
    spans = steps[:, None] + 1j * steps
    pushes = (spans / (np.abs(spans) ** 2 + 0.5)).astype(np.complex64)
    return np.asarray(fft.fft2(pushes))


def _push(places: Places, masses: Vector) -> Places:
    cells = 48 if len(places) < 300 else 96
    x, y = places.real - places.real.min(), places.imag - places.imag.min()
    width = max(x.max(), y.max(), 1e-9) / (cells - 1.001)
    (right, column), (up, row) = np.modf(x / width), np.modf(y / width)
    corners = (column * cells + row).astype(np.intp) + np.array([[0], [1], [cells], [cells + 1]])
    shares = np.stack([(1 - right) * (1 - up), (1 - right) * up, right * (1 - up), right * up])
    grid = np.bincount(corners.ravel(), (shares * masses).ravel(), cells * cells)
    spectrum = fft.fft2(grid.reshape(cells, cells).astype(np.float32), (2 * cells, 2 * cells))
    field = fft.ifft2(spectrum * _kernel(cells))[:cells, :cells].ravel()
    push: Places = (field[corners] * shares).sum(axis=0) / width
    return push


def _gathered(places: Places, ties: Ties) -> Places:
    """Scaled to the largest component. What has drifted far from it is brought to its rim."""
    size = len(places)
    linked = coo_array((np.ones(len(ties.links)), (ties.sources, ties.targets)), (size, size))
    parts = connected_components(linked, directed=False)[1]
    is_main = parts == np.bincount(parts).argmax()
    main = places[is_main] if 2 * is_main.sum() > size else places
    places = (places - main.mean()) / np.quantile(np.abs(main - main.mean()), 0.95)
    reach = np.abs(places).clip(1)
    gathered: Places = places / reach * (1 + 0.25 * np.tanh((reach - 1) / 0.4)) / 1.1
    return gathered


def _upright(places: Places) -> Places:
    """The long side lies across, as a screen's does."""
    places = places - places.mean()
    turned: Places = places * np.exp(-0.5j * np.angle((places**2).sum()))
    return turned + (_WIDENING - 1) * turned.real


def _parted(places: Places, radii: Vector) -> Places:
    """Of two discs that overlap, the smaller gives way more."""
    size, usual = len(places), np.quantile(radii, 0.97)
    large = np.flatnonzero(radii > usual)
    for step in range(_PARTING_STEPS):
        if step % 4 == 0:  # neighbours change slowly
            points = np.column_stack([places.real, places.imag])
            tree = KDTree(points)
            near = tree.query_ball_point(points[large], 2.5 * radii[large])
            around = [(node, it) for node, its in zip(large, near, strict=True) for it in its]
            pairs = tree.query_pairs(2.5 * usual, output_type="ndarray")
            first, second = np.concatenate([pairs, np.array(around, np.intp).reshape(-1, 2)]).T
        spans = places[second] - places[first]
        overlaps = 1.15 * (radii[first] + radii[second]) - np.abs(spans)
        hit = np.flatnonzero((overlaps > 0) & (first != second))
        one, other = first[hit], second[hit]
        moves = 0.7 * overlaps[hit] * np.exp(1j * np.angle(spans[hit]))
        share = radii[one] ** 2 / (radii[one] ** 2 + radii[other] ** 2)
        shifts = _summed(other, moves * share, size) - _summed(one, moves * (1 - share), size)
        places = places + shifts / np.maximum(1, np.abs(shifts) / usual)
    return places
