"""The helpers that each kind of map implements for a *size class*: the agents of about one size on it.

An `index` is an agent's number within its class.
Where ground lies over ground, a z says which is meant: that which is nearest it. On other maps every z is 0.
"""

from typing import Any

import numpy as np

from ..runtime.compiler import abstract, inline

# A wall with the open side on its left when y is up, and how far a centre must keep from it
WALL_PIECE = np.dtype([(name, "f8") for name in ("ax", "ay", "bx", "by", "keep", "gap", "x", "y")])
SKIN = 0.995  # The share of a radius that walls stop, so that a disc can enter a gap of just its width
PLACE_SKIN = 0.998  # The share of a radius that a place keeps from walls
IN_A_WALL = -1
TRAP = 6.0  # Agents are kept from straying onto ground that is more than so many times dearer.
TRAP_MARGIN = 0.01  # Radii that a centre keeps from such ground, and from a line which it may cross only the other way
_ROUNDING = 1 + 2e-7  # Makes up for the tolerance with which walls become planes


@abstract
def find_place(terrain: Any, agent: Any) -> tuple[float, float, float, bool, int]:
    """The reachable point nearest an agent's goal, whether a nearer one is out of reach, and the work."""
    raise NotImplementedError


@abstract
def is_clear(terrain: Any, agent: Any, x: float, y: float, to_x: float, to_y: float) -> bool:
    """Could an agent walk this line, from the ground that is nearest its own height?"""
    raise NotImplementedError


@abstract
def fits(terrain: Any, agent: Any, x: float, y: float, z: float) -> bool:
    """Would an agent be clear of walls at this point?"""
    raise NotImplementedError


@abstract
def can_reach(terrain: Any, agent: Any, x: float, y: float, z: float) -> bool:
    """Does any route lead an agent to this point, at which it fits?"""
    raise NotImplementedError


@abstract
def is_walled(terrain: Any, x: float, y: float, z: float) -> bool:
    """Is a point inside a wall, and not off the map?"""
    raise NotImplementedError


@abstract
def ask_way(terrain: Any, agent: Any, index: int, is_fresh: bool) -> None:
    """Ask for a route to an agent's destination, which is new or has moved; or, if the agent is FAR, to its `zone`."""
    raise NotImplementedError


@abstract
def drop_route(terrain: Any, agent: Any, index: int) -> None:
    raise NotImplementedError


@abstract
def take_aim(terrain: Any, agent: Any, index: int, is_rushed: bool) -> int:
    """Set an agent's aim, what lies `beyond` it and when the next is `due`. Returns the work."""
    raise NotImplementedError


@abstract
def list_walls(terrain: Any, agent: Any, reach: float, out: Any) -> int:
    """Write the walls within reach that face an agent, as many as fit. Returns their number, or IN_A_WALL."""
    raise NotImplementedError


@abstract
def refuge(terrain: Any, agent: Any) -> tuple[float, float]:
    """A point close by where an agent fits; or its own position, if there is none."""
    raise NotImplementedError


@inline
def height_after(terrain: Any, agent: Any, x: float, y: float, z: float, to_x: float, to_y: float) -> float:
    """The height at which an agent would end a line from this point; inf if it could not walk the line."""
    return 0.0 if is_clear(terrain, agent, x, y, to_x, to_y) else np.inf


@inline
def pitch_of(terrain: Any) -> float:
    """How far apart the map's floors lie, or 0 if it has none."""
    return 0.0


@inline
def cost_under(terrain: Any, agent: Any) -> float:
    return 1.0


@inline
def is_trap(terrain: Any, agent: Any, x: float, y: float) -> bool:
    """Is the ground at a point so much dearer than an agent's own that it must not stray there?"""
    return False


@inline
def link_exit(terrain: Any, agent: Any, index: int) -> tuple[bool, float, float, float]:
    """Whether an agent has waited at a link for as long as that takes, and where the link leads."""
    return False, 0.0, 0.0, 0.0


@inline
def pass_link(terrain: Any, agent: Any, index: int) -> None:
    """Move an agent's route on to the other end of the link at which it waits."""


@inline
def must_touch_aim(terrain: Any) -> bool:
    """Must an agent reach each aim? If not, aims come so close together that it may walk past one."""
    return False


@inline
def put_wall(out: Any, count: int, ax: float, ay: float, bx: float, by: float, keep: float) -> int:
    if count < len(out):
        wall = out[count]
        wall.ax, wall.ay, wall.bx, wall.by, wall.keep = ax, ay, bx, by, keep * _ROUNDING
    return count + 1
