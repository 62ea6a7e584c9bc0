"""Small levels as arrays of polygons, `[polygon, corner, axis]`, with z up."""

import numpy as np

from engine.pathing import Pathfinder, VoxelGrid


def sheet(x0, x1, y0, y1, z, rise=0.0):
    """A quad that faces up, and is higher at `x1` by `rise`."""
    return np.array([[(x0, y0, z), (x1, y0, z + rise), (x1, y1, z + rise), (x0, y1, z)]], float)


def fence(a, b, bottom, top):
    return np.array([[(*a, bottom), (*b, bottom), (*b, top), (*a, top)]], float)


def box(x0, x1, y0, y1, z0, z1):
    """Six quads that face outward."""
    corners = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]
    sides = [fence(corners[at - 1], corners[at], z0, z1) for at in range(4)]
    return np.concatenate([sheet(x0, x1, y0, y1, z1), sheet(x0, x1, y0, y1, z0)[:, ::-1], *sides])


def indexed(*parts):
    polygons = np.concatenate(parts)
    return polygons.reshape(-1, 3), np.arange(polygons.size // 3).reshape(polygons.shape[:2])


def baked(*parts, cell_size=0.3, cell_height=0.2, **options):
    return VoxelGrid.from_triangles(*indexed(*parts), cell_size=cell_size, cell_height=cell_height, **options)


def solid_cells(world):
    """Each solid cell, with its kind."""
    cells = np.indices(world.size).reshape(3, -1).T + world.origin
    kinds = world.blocks_at(cells)
    return dict(zip(map(tuple, cells[kinds > 0].tolist()), kinds[kinds > 0].tolist(), strict=True))


def walks(world, start, goal, **walker):
    """Is there a route between two points, on both of which the walker can stand?"""
    walkers = world.for_walkers(**{"height": 1.8, "climb": 0.4, "drop": 0.4, "radius": 0.3} | walker)
    ends = walkers.to_cells([start, goal])
    assert walkers.is_open(ends).all()
    return bool(Pathfinder(walkers).find(*ends))
