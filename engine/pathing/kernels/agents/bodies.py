"""How one agent carries itself among others, and what it does when they hold it up."""

from typing import Any

import numpy as np

from ..planning.arrays import scrambled
from ..runtime.compiler import i64, inline
from .arrays import GOING, HOLDING, NONE, RESTING, STEERING, heading, length

_IDLE_GIVE, _STEERED_GIVE = 6.0, 0.25  # Beside one of the same mass that is on its way
_TURNING, _INERTIA = (
    1.0,
    0.8,
)  # Beats in which a swerve builds up, and in which one that is jostled regains its velocity
_MOST_SWERVE = 1.5  # Of its pace

# One that has lost so many beats bears right by this slope. That makes a roundabout of a knot, and lanes in a door.
_PATIENCE, _VEER = 10.0, 0.3
_USUAL_LOSS = 0.3

# After so many beats with no progress, it takes chances for a spell at a time: it gives way, or tries another heading.
_JAMMED, _SPELL, _YIELDING, _WOBBLE = 32.0, 8.0, 0.4, 0.78


@inline
def _take_a_chance(agent: Any, seed: int) -> bool:
    """True if it gives way."""
    draw = scrambled(seed, agent.id, i64(agent.stall / _SPELL), 1)
    cos, sin = heading(((draw - _YIELDING) / (1 - _YIELDING) - 0.5) * _WOBBLE)
    is_going = draw >= _YIELDING
    x, y = agent.want_x * is_going, agent.want_y * is_going
    agent.want_x, agent.want_y = x * cos - y * sin, y * cos + x * sin
    return not is_going


@inline
def embody(agent: Any, row: int, body: Any, seed: int) -> None:
    is_idle = agent.mode == RESTING or (agent.is_settled and agent.way < 2 * agent.radius)
    if agent.mode == GOING and agent.stall > _JAMMED and not agent.is_buried:
        is_idle |= _take_a_chance(agent, seed)
    wanted = length(agent.want_x, agent.want_y)
    per_wanted = 1 / wanted if wanted else 0.0
    body.dx, body.dy, body.reach, body.pace, body.row, body.leader = (
        0.0,
        0.0,
        agent.reach,
        agent.pace,
        row,
        agent.leader,
    )
    body.mode, body.is_buried, body.walls, body.meets = agent.mode, agent.is_buried, agent.walls, 0
    body.is_near_end = agent.is_settled or agent.way < 1.5 * agent.spread + 4 * agent.radius
    body.vx, body.vy = (agent.want_x + agent.vx) / 2, (agent.want_y + agent.vy) / 2
    body.way_x, body.way_y = agent.want_x * per_wanted, agent.want_y * per_wanted
    give = _STEERED_GIVE if agent.mode == STEERING else _IDLE_GIVE if is_idle else 1.0
    body.give = give / agent.mass * (agent.mode != HOLDING)
    body.group = agent.leader + 0.1234567 if agent.leader != NONE else agent.goal_x + agent.goal_y * 1.6180339887
    if agent.mode > GOING or agent.offset_x or agent.offset_y:
        body.group = np.nan


@inline
def propose(agent: Any, body: Any, seconds: float) -> None:
    """Turn the swerves that have been added up in a body's move into the move that it would like."""
    x, y, beats = agent.want_x, agent.want_y, seconds * agent.pace / agent.radius
    if agent.mode == GOING and not agent.is_buried:
        wanted, asked, share = length(x, y), length(body.dx, body.dy), min(beats / _TURNING, 1.0)
        scale = min(_MOST_SWERVE * wanted / asked, 1.0) * min(agent.way / (6 * agent.radius), 1.0) if asked else 0.0
        agent.swerve_x += (body.dx * scale - agent.swerve_x) * share
        agent.swerve_y += (body.dy * scale - agent.swerve_y) * share
        if not scale and abs(agent.swerve_x) + abs(agent.swerve_y) < 1e-3 * agent.pace:
            agent.swerve_x = agent.swerve_y = 0.0
        veer = _VEER * min(agent.lag / _PATIENCE, 1.0) * (not body.is_near_end)
        x, y = x + agent.swerve_x - y * veer, y + agent.swerve_y + x * veer
        share = min(wanted / max(length(x, y), 1e-300), 1.0)
        x, y = x * share, y * share
        if body.meets:
            share = min(beats / _INERTIA, 1.0)
            x, y = agent.vx + (x - agent.vx) * share, agent.vy + (y - agent.vy) * share
    else:
        agent.swerve_x = agent.swerve_y = 0.0
    body.dx, body.dy = x * seconds, y * seconds


@inline
def note_lag(agent: Any, seconds: float) -> None:
    wanted = agent.want_x**2 + agent.want_y**2
    lost = 1 - (agent.vx * agent.want_x + agent.vy * agent.want_y) / wanted if wanted else 0.0
    agent.lag = min(max(agent.lag + (lost - _USUAL_LOSS) * seconds * agent.pace / agent.radius, 0.0), 1.5 * _PATIENCE)
