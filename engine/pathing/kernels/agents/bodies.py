"""How an agent's wanted velocity becomes its proposed move among others, and what it tries when they hold it up."""

from typing import Any

import numpy as np

from ..planning.arrays import scrambled
from ..runtime.compiler import i64, inline
from .arrays import GOING, HOLDING, NONE, PLACED, RESTING, STEERING, is_firm, is_rolling, length, shove_share, turned

_IDLE_GIVE, _STEERED_GIVE = 6.0, 0.25  # Beside one of the same mass that is on its way
_TURNING, _INERTIA = (
    1.0,
    0.8,
)  # Beats in which a swerve builds up, and in which one that is jostled regains its velocity
_MOST_SWERVE = 1.5  # Of its pace

# One that has lost so many beats bears right by this slope, which makes a roundabout of a knot and lanes in a door.
# It bears wide of a corner instead, unless it has lately met an oncomer, or one that has.
_PATIENCE, _VEER = 10.0, 0.3
_WIDE = 1.5  # That slope is so many times as great.
_USUAL_LOSS = 0.3
_STOPPED = 0.6  # The share of its pace that one has lost if it is held

# After so many beats with no progress, it takes chances for a spell at a time: it gives way, or tries another heading.
_JAMMED, _SPELL, _YIELDING, _WOBBLE = 32.0, 8.0, 0.4, 0.78
# A vehicle that has gone back to its post so often tries another way in, or two would shunt each other for ever.
_ROUTINE = 2


@inline
def _take_a_chance(agent: Any, seed: int) -> tuple[float, float]:
    """The velocity that a jammed agent tries."""
    draw = scrambled(seed, agent.id, i64(agent.stall / _SPELL), 1)
    if draw < _YIELDING:
        return 0.0, 0.0
    return turned(agent.want_x, agent.want_y, ((draw - _YIELDING) / (1 - _YIELDING) - 0.5) * _WOBBLE)


@inline
def _is_free(agent: Any) -> bool:
    """Is an agent on its way, and making way for nobody?"""
    return agent.mode == GOING and agent.giving_to == NONE and not agent.is_buried


@inline
def _is_near_end(agent: Any) -> bool:
    return agent.is_settled != 0 or agent.stage >= PLACED or agent.way < 1.5 * agent.spread + 4 * agent.radius


@inline
def _swerved(agent: Any, x: float, y: float, is_near_end: bool, wanted: float) -> tuple[float, float]:
    """A velocity with an agent's swerve and its veer added, at no more than the speed that it wants."""
    veer = _VEER * min(agent.lag / _PATIENCE, 1.0) * (not is_near_end)
    veer *= 1.0 if agent.opposed or not agent.bend else -_WIDE * agent.bend
    x, y = x + agent.swerve_x - y * veer, y + agent.swerve_y + x * veer
    share = min(wanted / max(length(x, y), 1e-300), 1.0)
    return x * share, y * share


@inline
def intent(agent: Any, seed: int) -> tuple[float, float]:
    """The velocity that a vehicle would take at once, if it could."""
    if not _is_free(agent):
        return agent.want_x, agent.want_y
    x, y = _take_a_chance(agent, seed) if agent.stall > _JAMMED else (agent.want_x, agent.want_y)
    if agent.is_settled and agent.returns > _ROUTINE and agent.way > 2 * agent.radius:
        x, y = turned(x, y, (scrambled(seed, agent.id, agent.returns, 3) - 0.5) * _WOBBLE)
    return _swerved(agent, x, y, _is_near_end(agent), length(x, y))


@inline
def fill_body(agent: Any, row: int, body: Any, seed: int) -> None:
    """Describe an agent to those that it meets. This changes no agent, so a move may be begun again."""
    x, y = agent.want_x, agent.want_y
    is_idle = agent.mode == RESTING or (agent.is_settled and agent.way < 2 * agent.radius)
    is_idle = (is_idle and not (agent.is_escaping or is_firm(agent))) or agent.giving_to != NONE
    if _is_free(agent) and agent.stall > _JAMMED:
        x, y = _take_a_chance(agent, seed)
        is_idle |= not (x or y)
    wanted = length(x, y)
    per_wanted = 1 / wanted if wanted else 0.0
    body.dx, body.dy, body.reach, body.pace = 0.0, 0.0, agent.reach, agent.pace
    body.row, body.leader, body.has_right = row, agent.leader, agent.has_priority or agent.giving_to != NONE
    body.mode, body.is_buried, body.walls, body.meets = agent.mode, agent.is_buried, agent.walls, 0
    body.is_near_end = _is_near_end(agent)
    body.opposed, body.warned = agent.opposed, 0
    body.vx, body.vy = (x + agent.vx) / 2, (y + agent.vy) / 2
    body.way_x, body.way_y = x * per_wanted, y * per_wanted
    give = _STEERED_GIVE if agent.mode == STEERING else _IDLE_GIVE if is_idle else 1.0
    body.give = give / agent.mass * (agent.mode != HOLDING or agent.is_shoved != 0 or is_rolling(agent))
    goal = agent.goal_x + agent.goal_y * 1.6180339887 + agent.goal_z * 2.7182818284
    body.group = agent.leader + 0.1234567 if agent.leader != NONE else goal
    if agent.mode > GOING or agent.has_spot:
        body.group = np.nan


@inline
def propose(agent: Any, body: Any, seconds: float) -> None:
    """Turn the swerves that have been added up in a body's move into the move that it would like."""
    wanted, beats = length(agent.want_x, agent.want_y), seconds * agent.pace / agent.radius
    x, y = body.way_x * wanted, body.way_y * wanted
    if _is_free(agent):
        asked, share = length(body.dx, body.dy), min(beats / _TURNING, 1.0)
        scale = min(_MOST_SWERVE * wanted / asked, 1.0) * min(agent.way / (6 * agent.radius), 1.0) if asked else 0.0
        agent.swerve_x += (body.dx * scale - agent.swerve_x) * share
        agent.swerve_y += (body.dy * scale - agent.swerve_y) * share
        if agent.way < agent.radius / 4 or (
            not scale and abs(agent.swerve_x) + abs(agent.swerve_y) < 1e-3 * agent.pace
        ):
            agent.swerve_x = agent.swerve_y = 0.0
        x, y = _swerved(agent, x, y, body.is_near_end != 0, wanted)
        if body.meets and not agent.has_priority:
            share = min(beats / _INERTIA, 1.0)
            x, y = agent.vx + (x - agent.vx) * share, agent.vy + (y - agent.vy) * share
    else:
        agent.swerve_x = agent.swerve_y = 0.0
    if agent.is_vehicle:
        x, y = agent.own_x, agent.own_y
    body.dx, body.dy = x * seconds, y * seconds
    if agent.is_shoved and not agent.is_buried:  # No wall would stop one that is in a wall.
        share = shove_share(agent, seconds)
        body.dx, body.dy = body.dx + agent.shove_x * share, body.dy + agent.shove_y * share


@inline
def note_lag(agent: Any, warned: int, beats: float) -> None:
    """Count the time that an agent has lost in its last move."""
    x, y = (agent.own_x, agent.own_y) if agent.is_vehicle else (agent.want_x, agent.want_y)
    wanted = x * x + y * y
    lost = 1 - (agent.vx * x + agent.vy * y) / wanted if wanted and not agent.is_shoved else 0.0
    agent.lag = min(max(agent.lag + (lost - _USUAL_LOSS) * beats, 0.0), 1.5 * _PATIENCE)
    agent.opposed = max(agent.opposed - beats, warned)
    agent.held = min(max(agent.held + (beats if lost > _STOPPED else -beats), 0.0), 12.0)
