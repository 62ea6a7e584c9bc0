"""The data of a mesh: its half-edges, triangles and nodes, which an edit rewrites in place.

Triangle t has the edges 3t, 3t + 1 and 3t + 2, which run anticlockwise with y up. So walkable ground is on the left of
every edge.

A *fan* is a run of neighbouring triangles round one vertex. Where two obstacles touch, one point has two fans, and no
route leads from one to the other. A *border* is an edge between triangles of different costs. A *door edge* is one
between triangles that lie under different sets of doors.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import i64, inline, ix, subroutine
from .predicates import turn

# Where an edge begins; the same edge in the next triangle, or WALL; and the node at its beginning, or NO_NODE.
# At a door that is shut, `twin` is `other_state` of that edge, so every negative twin stops a walker.
HALF_EDGE = np.dtype([("x", "f8"), ("y", "f8"), ("twin", "i4"), ("corner", "i4")], align=True)
WALL = NO_NODE = -1

# A triangle's cost for each unit of length; the label of the set of doors that lie on it, or 0; and the first nodes of
# two kinds of chain: the ends of links that are in it, and the Steiner points on each of its edges
FACE = np.dtype([("cost", "f8"), ("door", "i4"), ("link_end", "i4"), ("steiner", "i4", (3,))], align=True)

# A node of the graph. At a CORNER, a wall comes from `before` and goes on to `after`; at any other kind, those are its
# own point. `edge` is in its fan, or holds it, or is in its triangle. Its sights lie from `first` to `middle`, and from
# there to `stop`.
NODE_PLACE = np.dtype(
    [(name, "f8") for name in ("x", "y", "before_x", "before_y", "after_x", "after_y")]
    + [(name, "i4") for name in ("edge", "first", "middle", "stop")],
    align=True,
)
# A CORNER is a fan of half a turn or more, and on even ground the only place where a shortest path can bend. A VERTEX
# is any other point of a border, or a point of a door edge that is on no wall. STEINER points are spaced along borders.
UNUSED, CORNER, VERTEX, STEINER, LINK_END = range(5)
ROLE = np.dtype(
    [
        ("cost", "f8"),  # For a Steiner point, that of its cheaper side. It is 0 for a node that is on no border.
        ("next", "i4"),  # In its chain, or among those that are unused
        ("link", "i4"),  # For the end of a link: twice the link's row, plus which end
        ("room", "i4"),  # The sights that its run of the pool can hold
        ("kind", "u1"),
        ("is_pinched", "u1"),  # Could doors part its fan in two?
        ("is_new", "u1"),
        ("is_marked", "u1"),  # During an edit: is it marked as old, or listed to have its sights renewed?
    ],
    align=True,
)
BOX = np.dtype([(name, "f8") for name in ("x0", "y0", "x1", "y1")])
DOOR_EDGE = np.dtype([(name, "i4") for name in ("edge", "piece", "other", "is_open")])
# For each end of a link: its point on this mesh, the cost of leaving it by the link or inf, and its node
LINK = np.dtype([("x", "f8", (2,)), ("y", "f8", (2,)), ("cost", "f8", (2,)), ("node", "i4", (2,))], align=True)
STATE = np.dtype(
    [
        ("spacing", "f8"),  # The greatest gap between Steiner points
        ("grain", "f8"),  # The least gap between Steiner points
        ("cheapest", "f8"),  # The least cost of any ground
        *((name, "f8") for name in ("x0", "y0", "x1", "y1")),  # The box round what an edit has changed
        ("is_plain", "i8"),  # Does all ground cost 1, with no door or link?
        ("on_borders", "i8"),  # How many nodes are on borders
        ("nodes", "i8"),  # How many nodes are in use
        ("unused", "i8"),  # The first of the chain of unused nodes, or NO_NODE
        *((name, "i8") for name in ("pieces", "door_edges", "links", "exits")),  # How many there are of each
    ]
)

TOLERANCE = 2.0**-43  # Of the greatest coordinate: some hundreds of times what rounding can do to a point
SIDE_OFFSET = 1 / 8  # How far a point is put to one side of an edge, in tolerances


class Surface(NamedTuple):
    """A mesh's triangles and the nodes on them. Some of its rows of triangles are empty, to leave room for edits."""

    edges: Any  # HALF_EDGE
    faces: Any  # FACE
    pieces: Any  # int32 for each triangle: its part of the ground between walls and door edges; 0 if too thin or empty
    boxes: Any  # BOX: a binary tree from index 1, whose second half is the triangles'. An empty one's is inside out.
    corners: Any  # NODE_PLACE for each node
    roles: Any  # ROLE for each node
    regions: Any  # int32 for each piece: equal for those that open doors and two-way links join; 0 under a shut door
    piece_doors: Any  # int32 for each piece: the label of its doors
    door_edges: Any  # DOOR_EDGE
    links: Any  # LINK
    exits: Any  # int32 (k, 2): the pairs of regions that one-way links join
    state: Any  # One STATE
    tolerance: float  # A gap this narrow is shut, and a point this near the surface is on it.


@inline
def after(edge: int) -> int:
    return edge - 2 if ix(edge) % ix(3) == 2 else edge + 1


@inline
def before(edge: int) -> int:
    return edge + 2 if ix(edge) % ix(3) == 0 else edge - 1


@inline
def side_of(edges: Any, edge: int, x: float, y: float) -> float:
    """The side of an edge that a point is on: positive for the side of the edge's own triangle."""
    a, b = edges[ix(edge)], edges[ix(after(edge))]
    return turn(a.x, a.y, b.x, b.y, x, y)


@inline
def other_state(twin: int) -> int:
    """The twin of a door edge's edge once its door has been opened, or shut."""
    return -2 - twin


@inline
def region_of(surface: Surface, triangle: int) -> int:
    return i64(surface.regions[ix(surface.pieces[ix(triangle)])])


@inline
def face_of(surface: Surface, edge: int) -> Any:
    return surface.faces[ix(edge) // ix(3)]


@inline
def is_border(surface: Surface, edge: int) -> bool:
    twin = surface.edges[ix(edge)].twin
    return twin >= 0 and face_of(surface, twin).cost != face_of(surface, edge).cost


@inline
def cheap_side(surface: Surface, edge: int) -> int:
    """Whichever of a border's edge and its twin is in the cheaper triangle."""
    twin = i64(surface.edges[ix(edge)].twin)
    return edge if face_of(surface, edge).cost < face_of(surface, twin).cost else twin


@inline
def point_by_edge(surface: Surface, edge: int, share: float) -> tuple[float, float]:
    """The point so far along an edge, moved slightly into its triangle. A walk between two is then on that side."""
    a, b = surface.edges[ix(edge)], surface.edges[ix(after(edge))]
    dx, dy = b.x - a.x, b.y - a.y
    lean = SIDE_OFFSET * surface.tolerance / np.sqrt(dx * dx + dy * dy)
    return a.x + share * dx - lean * dy, a.y + share * dy + lean * dx


@inline
def next_in_fan(edges: Any, edge: int) -> int:
    """The next edge anticlockwise that begins at the same point, or WALL."""
    return max(i64(edges[ix(before(edge))].twin), WALL)


@subroutine
def list_fan(edges: Any, edge: int, out: Any) -> int:
    """Write the edges of a fan that begin at its point, anticlockwise from any wall, and count them."""
    first, count = edge, 0
    while edges[ix(first)].twin >= 0:
        first = after(i64(edges[ix(first)].twin))
        if first == edge:
            break
    edge = first
    while edge != WALL and (edge != first or count == 0):
        out[ix(count)] = edge
        count, edge = count + 1, next_in_fan(edges, edge)
    return count


@inline
def triangles_of_fan(edges: Any, edge: int, containing: Any) -> int:
    """Write the triangles of a fan, and count them."""
    count = list_fan(edges, edge, containing)
    for index in range(count):
        containing[index] //= 3
    return count


@inline
def fan_bend(edges: Any, first: int, last: int) -> float:
    """The turn of the walls at a fan, given its first and last edges. It is at most 0 for half a turn or more."""
    a, b, c = edges[ix(before(last))], edges[ix(first)], edges[ix(after(first))]
    return turn(a.x, a.y, b.x, b.y, c.x, c.y)


@inline
def slot_of(table: Any, x: float, y: float, tolerance: float) -> int:
    """Where to start looking for a point in a hash table, whose size is a power of two."""
    return (i64((x + y * 1.618033988749895) / tolerance) * 0x5851F42D4C957F2D >> 32) & (len(table) - 1)
