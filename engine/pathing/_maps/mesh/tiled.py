"""Meshes that are made of a grid's cells, with their costs, kinds and links."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar, cast

import numpy as np

from ..._core.types import Cell, Floats, Integers, Kinds, Mask, Point
from ..base import space_of
from ..grid.grid import Grid
from ..grid.placement import Placement
from ..grid.space import GridSpace
from .editing import area_traits
from .family import Family
from .level import Level, Role, base_of
from .outlines import Shape
from .tracing import fences, labelled_ground, labelled_squares, open_squares

Mesh = TypeVar("Mesh")


class Area(NamedTuple):
    """A shape with a cost and a kind, to be added to a mesh as an area."""

    shape: Shape
    cost: float
    kind: int = 0
    depth: int = 0  # It lies over those with less.


class _Link(NamedTuple):
    """A grid's link between two cells, to be added to a mesh."""

    a: Cell
    b: Cell
    cost: float
    kind: int
    is_two_way: bool


def cell_areas(
    is_open: Mask,
    costs: Floats,
    kinds: Kinds | None,
    depths: Integers | None = None,
    placement: Placement | None = None,
    layout: str | None = None,
) -> list[Area]:
    """An area for each patch of open cells that are alike, other than bare ground. With no placement, in cells."""
    ranks = np.zeros(costs.shape, np.int64) if kinds is None else kinds.astype(np.int64)
    ranks += 0 if depths is None else depths.astype(np.int64) << 8
    is_area = is_open & ((costs != 1) | (ranks != 0))
    if not is_area.any():
        return []
    labels = np.where(is_area, costs + 1j * ranks, 0)
    shapes, found = labelled_squares(labels) if placement is None else labelled_ground(labels, placement, layout)
    return [
        Area(shape, label.real, int(label.imag) & 255, int(label.imag) >> 8)
        for shape, label in zip(shapes, found.tolist(), strict=True)
    ]


def tiled_mesh(
    cls: Callable[..., Mesh],
    floor: Shape,
    obstacles: list[Shape],
    areas: Sequence[Area],
    links: Sequence[_Link] = (),
    *,
    grain: float,
    radius: float,
    weld: float | None = None,
) -> Mesh:
    """A mesh with its areas and links, built once: the level takes them in before any mesh follows it."""
    if not areas and not links:
        return cls(floor, obstacles, radius=radius) if weld is None else cls(floor, obstacles, radius=radius, weld=weld)
    family = Family(Level(base_of(floor, obstacles, weld)))
    if areas:
        shapes, costs, kinds, _ = zip(*sorted(areas, key=lambda area: area.depth), strict=True)
        family.add(Role.AREA, shapes, lambda count: area_traits(costs, kinds, count), grain)
    for two_way in (False, True):
        if chosen := [link for link in links if link.is_two_way == two_way]:
            family.add_links([(_point(a), _point(b), cost, kind) for a, b, cost, kind, _ in chosen], two_way)
    return cls(family, (), radius=radius)


def _point(cell: Cell) -> Point:
    return float(cell[0]), float(cell[1])


def mesh_of_grid(cls: Callable[..., Mesh], grid: Grid, radius: float, keeps_costs: bool) -> Mesh:
    with cast(GridSpace, space_of(grid)).tables.lock:
        closed = [(a, b) for a, b, cost in Grid.edges.fget(grid) if cost == math.inf]  # type: ignore[attr-defined]
        is_open, links = grid.costs < math.inf, _links_of(grid) if keeps_costs else []
        areas = cell_areas(is_open, grid.costs, grid.kinds) if keeps_costs else []
    floor, walls = open_squares(is_open), fences(closed, max(is_open.shape))
    return tiled_mesh(cls, floor, walls, areas, links, grain=1.0, radius=radius)


def _links_of(grid: Grid) -> list[_Link]:
    space = cast(GridSpace, space_of(grid))
    links = {(a, b): (cost, kind) for a, b, cost, kind in space.links()}
    paired = cast(GridSpace, space_of(grid._source_grid())).editor.two_way
    return [
        _Link(space.cell(a), space.cell(b), *traits, (a, b) in paired and links.get((b, a)) == traits)
        for (a, b), traits in links.items()
    ]
