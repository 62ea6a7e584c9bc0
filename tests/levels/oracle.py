"""Plain geometry by which to judge a bake. It shares no code with the library."""

import numpy as np


def points_on(triangles, count, rng):
    """So many random points on each triangle."""
    return rng.dirichlet([0.5] * 3, (len(triangles), count)) @ triangles


def meets(triangle, centres, half):
    """Does a triangle meet each of some boxes? By the separating axis theorem."""
    edges = np.roll(triangle, 1, axis=0) - triangle
    axes = np.array([*np.eye(3), np.cross(*edges[:2]), *np.cross(edges[:, None], np.eye(3)).reshape(-1, 3)])
    spans, middles, reach = triangle @ axes.T, centres @ axes.T, abs(axes) @ half
    return ((spans.min(axis=0) <= middles + reach) & (spans.max(axis=0) >= middles - reach)).all(axis=1)


def slope_of(triangle):
    normal = np.cross(triangle[1] - triangle[0], triangle[2] - triangle[0])
    return np.degrees(np.arctan2(np.hypot(*normal[:2]), abs(normal[2])))


def crosses(triangle, starts, step):
    """Does each of some segments pass through a triangle?"""
    system = np.column_stack([triangle[1] - triangle[0], triangle[2] - triangle[0], -step])
    if abs(np.linalg.det(system)) < 1e-9:
        return np.zeros(len(starts), bool)
    u, v, along = np.linalg.solve(system, (starts - triangle[0]).T)
    return (u >= 0) & (v >= 0) & (u + v <= 1) & (along >= 0) & (along <= 1)


def is_inside(outline, points):
    """Is each of some points in a polygon? By the parity of a ray's crossings."""
    inside, (x, y) = np.zeros(len(points), bool), points.T
    for (x0, y0), (x1, y1) in zip(outline, np.roll(outline, 1, axis=0), strict=True):
        if y0 != y1:
            inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    return inside
