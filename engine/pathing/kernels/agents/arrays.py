"""The records of agents. Lengths are reckoned in radii and times in *beats*, so that no scale is built in.

A beat is the time in which an agent walks its own radius.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import inline

NONE = -1
RESTING, GOING, HOLDING, STEERING = range(4)

# An agent is sent to a *goal*. Its *place* is the nearest to that which the map allows, and its *post* is where it came
# to rest, and goes back to if it is pushed. Meanwhile it walks toward its *aim*, a point of its route that it can see.
AGENT = np.dtype(
    [
        *((name, "f8") for name in ("x", "y", "vx", "vy", "radius", "speed", "mass")),
        ("pace", "f8"),  # Its speed on the ground where it stands
        ("reach", "f8"),  # The longest move that it may now make
        ("want_x", "f8"),  # The velocity that it would have alone
        ("want_y", "f8"),
        ("swerve_x", "f8"),  # What it adds to that to miss others
        ("swerve_y", "f8"),
        ("aim_x", "f8"),
        ("aim_y", "f8"),
        ("beyond", "f8"),  # The length of its route after the aim
        ("due", "f8"),  # How far it may walk before it looks for a new aim
        ("way", "f8"),  # The length that is left,
        ("best", "f8"),  # the least that this has been,
        ("stall", "f8"),  # and the beats since then
        ("lag", "f8"),  # Beats that it has lately lost to others
        ("goal_x", "f8"),  # For one that is steered, its velocity
        ("goal_y", "f8"),
        ("post_x", "f8"),
        ("post_y", "f8"),
        ("within", "f8"),
        ("spread", "f8"),  # The radius of the disc that its group will fill
        ("toll", "f8"),  # What a priced step costs for each unit of length, while it takes one; otherwise 0
        ("leader", "i4"),  # The row of the agent that it follows, or NONE
        ("mode", "u1"),
        ("is_new", "u1"),  # Has it yet to be given a place for its goal?
        ("is_stale", "u1"),  # Might an edit have changed that place?
        ("is_settled", "u1"),  # Has it come to rest since its order?
        ("is_cut_off", "u1"),
        ("is_buried", "u1"),  # Is it so far into a wall that it must first walk out?
        ("is_waiting", "u1"),  # For a route; or, at rest, for calm in which to go back to its post
        ("returns", "u1"),  # How often it has set out for its post since anyone pushed past
        ("is_astray", "u1"),  # Does it need a route to get back to its post?
        ("walls", "i4"),  # How many of its planes are in use
        ("at", "i4"),  # On a grid, the height of its aim in the route's stack. On a mesh, its row in the pool,
        ("stop", "i4"),  # and the cell there; or the end of its route in the pool
        *((name, "f8") for name in ("place_x", "place_y", "offset_x", "offset_y")),  # The offset is in a formation.
        ("waited", "f8"),  # Seconds at the entrance of a link
        ("id", "i8"),
    ],
    align=True,
)

# A move (dx, dy) keeps clear of a wall if `dx * x + dy * y >= -gap`.
PLANE = np.dtype([("x", "f8"), ("y", "f8"), ("gap", "f8")])
MOST_PLANES = 6

# An agent during one move. Bodies are sorted by where they stand.
BODY = np.dtype(
    [
        *((name, "f8") for name in ("dx", "dy", "reach")),  # Its move, and the longest that it may make
        ("pace", "f8"),
        ("give", "f8"),  # How readily it gives way
        ("vx", "f8"),  # The velocity that others reckon with
        ("vy", "f8"),
        ("way_x", "f8"),  # The direction in which it wants to go, or zero
        ("way_y", "f8"),
        ("group", "f8"),  # Equal for those with one goal; NaN with none
        ("row", "i4"),
        ("leader", "i4"),
        ("mode", "u1"),
        ("is_buried", "u1"),
        ("is_near_end", "u1"),
        ("walls", "u1"),
        ("meets", "u1"),  # Flags
    ],
    align=True,
)
# What a body touches: anything; one of its group that is arriving, or at rest; one whose post is where it would be;
# one that is passing through; one that has a long way back to its post; one that holds
ANYBODY, NEWCOMER, MATE, RIVAL, PASSER, RETURNER, HOLDER = 1, 2, 4, 8, 16, 32, 64

DISC = np.dtype([("x", "f8"), ("y", "f8"), ("radius", "f8")])

# Two bodies that may touch during a move, how near they may end, and the share of any correction that the first makes
CONTACT = np.dtype([("one", "i4"), ("other", "i4"), ("apart", "f8"), ("share", "f8")])

LONGEST_MOVE = 0.5  # Radii. Two that meet head on can then never pass through each other.


class AgentArrays(NamedTuple):
    agents: Any  # AGENT for each, by ascending id
    planes: Any  # PLANE (n, MOST_PLANES), by row
    bodies: Any  # BODY for each,
    discs: Any  # and DISC in the same order
    slots: Any  # int32 for each row: its bucket, and then the index of its body
    buckets: Any  # int32: where the bodies of each bucket of the spatial hash begin
    contacts: Any  # CONTACT
    seed: int


@inline
def length(x: float, y: float) -> float:
    return np.sqrt(x * x + y * y)


@inline
def heading(tangent: float) -> tuple[float, float]:
    """The unit vector whose half angle has this tangent. Unlike `sin` and `cos`, it is the same on every machine."""
    scale = 1 / (1 + tangent * tangent)
    return (1 - tangent * tangent) * scale, 2 * tangent * scale


@inline
def destination(agent: Any) -> tuple[float, float]:
    return (agent.post_x, agent.post_y) if agent.is_settled else (agent.place_x, agent.place_y)


@inline
def needs_route(agent: Any) -> bool:
    return agent.mode == GOING and not (agent.is_buried or agent.is_new) and (agent.is_astray or not agent.is_settled)


@inline
def lose_way(agent: Any) -> None:
    """There is no route to its destination. It needs another place; or, if it was only going back, it stays here."""
    if agent.is_settled:
        agent.post_x, agent.post_y, agent.is_astray = agent.x, agent.y, False
    else:
        agent.is_stale = True


@inline
def set_out(agent: Any) -> None:
    agent.mode, agent.best, agent.stall, agent.due, agent.waited = GOING, np.inf, 0.0, 0.0, 0.0
