"""The records of agents. Lengths are measured in radii and times in *beats*, so that no scale is built in.

A beat is the time in which an agent walks its own radius. A *vehicle* is an agent with a limit on its acceleration
or its turns, and has a longer beat if those make it clumsy.
"""

from typing import Any, NamedTuple

import numpy as np

from ..runtime.compiler import inline, ix
from .floors import are_level

NONE = -1
RESTING, GOING, HOLDING, STEERING = range(4)

# The kinds of goal. An order is met at one POINT, anywhere in RANGE of the goal, or by the WALL that the goal is in.
POINT, RANGE, WALL = range(3)
# The stages of an order with many places. An agent is FAR from them; has come as NEAR as its route leads; has chosen a
# free one, and so is PLACED; is QUEUING by one that is taken; or has come to rest IN_PLACE.
FAR, NEAR, PLACED, QUEUING, IN_PLACE = range(5)
REPEATED = 2  # A value of `is_stale`, for an agent at rest that has been given its order again
NO_PRIORITY = 1e300
ONWARD = 14.0
FULL_STOP = 1e30
GROUP_SPREAD = 1.25  # Radii. An agent with a greater spread shares its goal.
TOUCHING = 0.02  # Radii by which a follower may be out of range, since two cannot stand exactly rim to rim

# An agent is sent to a *goal*. Its *place* is where it means to stand, and its *post* is where it came to rest, and
# goes back to if it is pushed. Meanwhile it walks toward its *aim*, a point of its route that it can see.
# The fields that every move reads come first.
AGENT = np.dtype(
    [
        *((name, "f8") for name in ("x", "y", "vx", "vy", "radius", "speed", "mass")),
        ("pace", "f8"),  # Its speed on the ground where it stands
        ("reach", "f8"),  # The longest move that it may now make
        ("want_x", "f8"),  # The velocity that it would have alone
        ("want_y", "f8"),
        ("aim_x", "f8"),
        ("aim_y", "f8"),
        ("waited", "f8"),  # Seconds at the entrance of a link
        ("beyond", "f8"),  # The length of its route after the aim
        ("way", "f8"),  # The length of its route that is left
        ("best", "f8"),  # The least that `way` has been
        ("facing_x", "f8"),  # Its heading, as a unit vector
        ("facing_y", "f8"),
        ("team", "i4"),
        ("layers", "u4"),
        ("stall", "f4"),  # Beats since its way was last at its best
        ("due", "f4"),  # How far it may walk before it looks for a new aim
        ("swerve_x", "f4"),  # What it adds to its velocity to miss others
        ("swerve_y", "f4"),
        ("lag", "f4"),  # Beats that it has lately lost to others
        ("opposed", "f4"),  # Beats for which it keeps right, since it has met one that came the other way
        ("held", "f4"),  # Beats for which it has lately been all but stopped
        ("deference", "f4"),  # Beats for which, at most, it lets its blocker go back into a lane first
        ("delay", "f4"),  # Beats that it has lost in this jam
        ("cooldown", "f4"),  # Beats until its next turn in `decisions.py`
        ("spread", "f4"),  # The radius of the disc that its group will fill; 0 if it has no order
        ("step_price", "f4"),  # What a priced step costs for each unit of length, while it takes one; otherwise 0
        ("leader", "i4"),  # The row of the agent that it follows, or NONE
        ("giving_to", "i4"),  # The row of the agent that it makes way for, or NONE
        ("pacesetter", "i4"),  # The row of the agent on which its formation lines up, or NONE
        ("walls", "u1"),  # How many of its planes are in use
        ("mode", "u1"),
        ("goal_kind", "u1"),  # POINT, RANGE or WALL
        ("stage", "u1"),
        ("side", "i1"),  # While it skirts those who stand in its way: 1 to the left with y up, or -1
        ("bend", "i1"),  # The way that its route turns at its aim, or last did, with the signs of `side`
        ("is_new", "u1"),  # Has it yet to be given a place for its goal?
        ("is_stale", "u1"),  # Might an edit have changed that place? It is REPEATED if that has yet to be judged.
        ("is_settled", "u1"),  # Has it come to rest since its order?
        ("has_been_there", "u1"),  # Has it ever rested at this goal? It is then the last to go through a lane.
        ("has_rival", "u1"),  # Has it found another with as good a right to its place?
        ("is_cut_off", "u1"),
        ("is_barred", "u1"),  # Has it stopped trying to get past others, until something changes?
        ("is_buried", "u1"),  # Is it so far into a wall that it must first walk out?
        ("is_waiting", "u1"),  # Is it waiting for a route or, at rest, for others to pass before it returns?
        ("is_astray", "u1"),  # Does it need a route to get back to its post?
        ("has_priority", "u1"),
        ("has_spot", "u1"),  # Is it in a formation, with room for it there?
        ("is_in_rank", "u1"),  # Does it keep station on its pacesetter, and not to its own route?
        ("returns", "u1"),  # How often it has set out for its post since anyone pushed past
        ("closings", "u1"),  # How often it has closed up toward its group's goal
        ("retries", "u1"),  # How often it has tried again, though barred, with nothing changed
        ("met", "u1"),  # At rest, what it touched in the last move
        ("failures", "u1"),  # How many priorities it has given up without getting nearer than `noted_way`
        ("tier", "u1"),  # Its position in a chain of agents that make way for one with a priority
        ("since_choice", "u1"),  # Decisions since it last chose a place
        ("wants_detour", "u1"),
        ("is_escaping", "u1"),  # Is it leaving a dead end, so that another can get in?
        ("is_vehicle", "u1"),
        ("touches_aim", "u1"),  # On a mesh: is its aim on a border or a link, so that it must not cut the corner?
        ("edit_flags", "u1"),  # On a mesh: flags for what edits may have done to its route
        ("is_braking", "u1"),  # Has a vehicle yet to stop, since it came to rest?
        ("is_shoved", "u1"),  # Is a `push` under way?
        ("is_obstacle", "u1"),  # Do routes go round it? All do if it holds; otherwise, those of other teams.
        ("is_paused", "u1"),  # Is its speed 0? It then holds, and `resumes` the mode that it had.
        ("resumes", "u1"),
        ("has_more", "u1"),  # Has it orders to come after this one?
        *((name, "f8") for name in ("goal_x", "goal_y")),  # For one that is steered, its velocity
        *((name, "f8") for name in ("place_x", "place_y", "post_x", "post_y", "within")),
        ("at", "i4"),  # Its aim's height in the route's stack among cells, or its aim's row in the pool on a mesh
        ("stop", "i4"),  # Its aim's cell among cells, or the end of its route in the pool on a mesh
        ("id", "i8"),
        ("zone", "f8"),  # How far from the goal its places are, at most
        ("offset_x", "f8"),  # From the middle of its formation
        ("offset_y", "f8"),
        ("march", "f8"),  # The speed of the slowest member of its formation
        ("dearest", "f8"),  # The greatest cost of the ground that its route is about to cross
        ("priority", "f8"),  # Its right of way: the lower, the better
        ("dropped_priority", "f8"),  # The last priority that it gave up
        ("outranked", "f8"),  # The priority that it makes way for
        ("barrier", "f8", (4,)),  # The ends of a line across a jam, which its route goes round
        ("onward_x", "f8"),  # A point of its route that is at least ONWARD radii off, if it has one
        ("onward_y", "f8"),
        ("aside_x", "f8"),  # The direction in which it makes way or skirts
        ("aside_y", "f8"),
        ("turn", "f4"),  # Beats for which its priority has been in use
        ("futile", "f4"),  # Beats for which its priority has moved nobody on
        ("unneeded", "f4"),  # Beats for which its priority has not been needed
        ("patience", "f4"),  # The `delay` at which it next looks for another way
        ("worth", "f4"),  # How much longer that way may be
        ("noted_way", "f4"),  # Its `way` when it began to queue, or when its run of `failures` began
        ("drift", "f4"),  # How far its goal has moved since it chose its place
        ("straggle", "f4"),  # For a pacesetter, how far its formation's last straggler is behind
        ("slowdown", "f4"),  # For a pacesetter, the greatest share of pace that dearer ground costs one in rank
        ("blocker", "i4"),  # The row of one that it last found in its way, or NONE
        *((name, "f8") for name in ("acceleration", "turn_rate")),
        ("own_x", "f8"),  # The velocity at which a vehicle drives, whatever pushes it
        ("own_y", "f8"),
        ("sharpness", "f8"),  # For a vehicle, 1 less the cosine of the bend at its aim; or FULL_STOP
        ("shove_x", "f8"),  # What is left of a push
        ("shove_y", "f8"),
        ("shove_time", "f8"),  # The seconds that are left of the push
        # Among voxels, the heights of its feet, of its points, and of its body. On other maps they are all 0.
        *((name, "f8") for name in ("z", "goal_z", "place_z", "post_z", "aim_z", "height")),
    ],
    align=True,
)
ROW_FIELDS = ("leader", "giving_to", "pacesetter", "blocker")

# A move (dx, dy) keeps clear of a wall if `dx * x + dy * y >= -gap`.
PLANE = np.dtype([("x", "f8"), ("y", "f8"), ("gap", "f8")])
MOST_PLANES = 6
MOST_NEARBY = 1024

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
        ("meets", "u1"),  # Flags for what it touches, as listed below
        ("opposed", "u1"),  # The agent's `opposed`, in whole beats
        ("warned", "u1"),  # The value to which those that it meets raise `opposed`
        ("has_right", "u1"),  # Has it a priority, or is it making way for one?
    ],
    align=True,
)
# What a body touches: anything; one of its group that is arriving, or at rest; one whose post is where it would be;
# one that is passing through; one that has a long way back to its post; one that stands firm
ANYBODY, NEWCOMER, MATE, RIVAL, PASSER, RETURNER, FIRM = 1, 2, 4, 8, 16, 32, 64

DISC = np.dtype([("x", "f8"), ("y", "f8"), ("radius", "f8"), ("team", "i4"), ("layers", "u4")])

# Two bodies that may touch during a move, how near they may end, and the share of any correction that the first makes
CONTACT = np.dtype([("one", "i4"), ("other", "i4"), ("apart", "f8"), ("share", "f8")])
HOSTILE = -1.0  # The share for two of different teams, each of which takes back only its own advance
SLOP = 0.96  # In sums of radii: two at rest may be this near.

# The spatial hash of the last move: its corner, its buckets in a unit of length and along each axis, and the extreme
# radii. Also the seconds that have been played, the pitch of the map's floors, and whether it has heights.
SCENE = np.dtype(
    [
        *((name, "f8") for name in ("x", "y", "per_side", "least_radius", "most_radius", "clock", "pitch")),
        *((name, "i8") for name in ("columns", "rows", "has_heights")),
    ]
)

_BEAT_TURN, _BEAT_GAIN = 0.5, 0.25  # In a beat, a vehicle can turn so many radians, and gain this share of its pace.
LONGEST_MOVE = 0.5  # Radii. Two that meet head on can then never pass through each other.


class AgentArrays(NamedTuple):
    """The agents' records, and the scratch memory of a move, as the kernels take them."""

    agents: Any  # AGENT for each, by ascending id
    planes: Any  # PLANE (n, MOST_PLANES), by row
    bodies: Any  # BODY for each agent
    discs: Any  # DISC for each agent, in the order of `bodies`
    slots: Any  # int32 for each row: its bucket, and then the index of its body
    buckets: Any  # int32: where the bodies of each bucket of the spatial hash begin
    contacts: Any  # CONTACT
    scene: Any  # One SCENE
    must_decide: Any  # uint8 for each row: has the last move left it something to decide?
    nearby: Any  # Scratch: int32 (2, MOST_NEARBY)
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
def turned(x: float, y: float, tangent: float) -> tuple[float, float]:
    """A vector, turned to the left by the angle of `heading`."""
    cos, sin = heading(tangent)
    return x * cos - y * sin, y * cos + x * sin


@inline
def unit(x: float, y: float) -> tuple[float, float]:
    """A vector's direction; along the x axis if it has none."""
    far = length(x, y)
    return (x / far, y / far) if far > 1e-150 else (1.0, 0.0)


@inline
def tempo(agent: Any) -> float:
    """An agent's beats in a second."""
    walking = agent.pace / agent.radius
    if not agent.is_vehicle or not walking:
        return walking
    return min(walking, agent.turn_rate / _BEAT_TURN, agent.acceleration / (_BEAT_GAIN * agent.pace))


@inline
def is_rolling(agent: Any) -> bool:
    """Is an agent a vehicle that is moving under its own power?"""
    return agent.is_vehicle != 0 and (agent.own_x != 0 or agent.own_y != 0)


@inline
def top_speed(agent: Any) -> float:
    """The fastest that an agent may now move: by itself, or as it brakes, and with any push."""
    speed = agent.pace if agent.mode != HOLDING or agent.is_buried else 0.0
    if agent.is_vehicle:
        speed = max(speed, length(agent.own_x, agent.own_y))
    return speed + length(agent.shove_x, agent.shove_y) / agent.shove_time if agent.is_shoved else speed


@inline
def shove_share(agent: Any, seconds: float) -> float:
    """The share of what is left of a push that falls in a move of this time."""
    far = length(agent.shove_x, agent.shove_y)
    return min(seconds / agent.shove_time, LONGEST_MOVE * agent.radius / far, 1.0)


@inline
def destination(agent: Any) -> tuple[float, float]:
    return (agent.post_x, agent.post_y) if agent.is_settled else (agent.place_x, agent.place_y)


@inline
def destination_height(agent: Any) -> float:
    return agent.post_z if agent.is_settled else agent.place_z


@inline
def has_same_goal(agent: Any, other: Any) -> bool:
    return agent.goal_x == other.goal_x and agent.goal_y == other.goal_y and agent.goal_z == other.goal_z


@inline
def shares_goal(agent: Any) -> bool:
    """Was an agent sent to its goal with others?"""
    return agent.spread > GROUP_SPREAD * agent.radius


@inline
def needs_route(agent: Any) -> bool:
    return agent.mode == GOING and not (agent.is_buried or agent.is_new) and (agent.is_astray or not agent.is_settled)


@inline
def lose_way(agent: Any) -> None:
    """Note that an agent has no route. It needs another place; or, if it was only going back, it stays here."""
    if agent.is_settled and agent.spread and agent.post_x == agent.place_x and agent.post_y == agent.place_y:
        agent.is_settled = agent.is_astray = False  # Its order is met nowhere else.
    if agent.is_settled:
        agent.post_x, agent.post_y, agent.is_astray = agent.x, agent.y, False
    else:
        agent.is_stale, agent.stage = True, FAR


@inline
def set_out(agent: Any) -> None:
    agent.mode, agent.best, agent.stall, agent.due, agent.waited = GOING, np.inf, 0.0, 0.0, 0.0
    agent.held = agent.cooldown = agent.futile = agent.side = agent.is_obstacle = 0


@inline
def clear_barrier(agent: Any) -> None:
    """Let an agent's route go through the jam that it has been kept from."""
    agent.barrier[0] = agent.barrier[1] = agent.barrier[2] = agent.barrier[3] = 0.0


@inline
def start_afresh(agent: Any) -> None:
    """Have an agent take up its order from where it stands, and forget the jams that it has been in."""
    agent.is_new, agent.is_settled, agent.is_astray, agent.is_barred, agent.stage = True, False, False, False, FAR
    agent.failures = agent.bend = agent.deference = agent.delay = agent.patience = agent.wants_detour = 0
    clear_barrier(agent)
    set_out(agent)


@inline
def is_level_with(arrays: AgentArrays, agent: Any, y: float, z: float) -> bool:
    """Is an agent on the floor of a point that has this y, and within its own height of that?"""
    return are_level(arrays.scene[0].pitch, agent.y, y) and abs(z - agent.z) <= agent.height


@inline
def could_touch(agent: Any, z: float, other: Any) -> bool:
    """With its feet at some height, would an agent be neither above another nor below it?"""
    return -agent.height <= z - other.z <= other.height


@inline
def shortfall(arrays: AgentArrays, agent: Any) -> float:
    """How far an agent is from being in RANGE. It is negative inside, and inf on another floor."""
    if agent.leader == NONE:
        is_level = is_level_with(arrays, agent, agent.goal_y, agent.goal_z)
        return length(agent.goal_x - agent.x, agent.goal_y - agent.y) - agent.within if is_level else np.inf
    leader = arrays.agents[ix(agent.leader)]
    if not is_level_with(arrays, agent, leader.y, leader.z):
        return np.inf
    return length(leader.x - agent.x, leader.y - agent.y) - leader.radius - agent.radius - agent.within


@inline
def is_in_range(arrays: AgentArrays, agent: Any) -> bool:
    return shortfall(arrays, agent) <= (TOUCHING * agent.radius if agent.leader != NONE else 0.0)


@inline
def needs_own_place(agent: Any) -> bool:
    """Is an agent's order met only in a place of its own, and not behind others? That is so if it names a range."""
    return agent.goal_kind == RANGE or (agent.goal_kind == WALL and agent.within > 0)


@inline
def depth_of(agent: Any) -> float:
    """How far into RANGE an agent goes, so that a nudge does not take it out again."""
    return min(agent.within / 2, 0.1 * agent.radius)


@inline
def is_firm(agent: Any) -> bool:
    """Must others go round an agent? They must if it holds, or would be out of place if it gave way."""
    return agent.mode == HOLDING or (
        agent.stage == IN_PLACE and (agent.goal_kind == WALL or agent.within < 2 * agent.radius)
    )


@inline
def is_standing_enemy(other: Any, agent: Any) -> bool:
    """Is another of a different team, and standing still, by choice or because it is stopped?"""
    return other.team != agent.team and (other.held > 2 or not (other.want_x or other.want_y))


@inline
def must_go_round(agent: Any, other: Any) -> bool:
    return is_firm(other) or is_standing_enemy(other, agent)


@inline
def note_sharpness(agent: Any, x: float, y: float) -> None:
    """Set a vehicle's `sharpness`, for a route that goes on from its aim to this point."""
    (u, v), (to_u, to_v) = unit(agent.aim_x - agent.x, agent.aim_y - agent.y), unit(x - agent.aim_x, y - agent.aim_y)
    agent.sharpness = max(1 - u * to_u - v * to_v, 0.0)


@inline
def note_bend(agent: Any, x: float, y: float) -> None:
    """Set an agent's `bend`, if its route turns at its aim to go on to this point."""
    (u, v), dx, dy = unit(agent.aim_x - agent.x, agent.aim_y - agent.y), x - agent.aim_x, y - agent.aim_y
    aside = u * dy - v * dx
    if abs(aside) > 0.05 * length(dx, dy):
        agent.bend = 1 if aside > 0 else -1


@inline
def take_detour(agent: Any) -> None:
    """Note that an agent has left its jam for another way, which it will not give up lightly."""
    agent.has_priority, agent.priority, agent.giving_to, agent.due = False, NO_PRIORITY, NONE, 0.0
    agent.delay, agent.patience = 0.0, 2 * agent.patience + 3 * agent.worth / agent.radius
