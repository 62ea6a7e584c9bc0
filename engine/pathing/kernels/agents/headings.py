"""Which way agents face. Angles are kept as vectors and half-angle tangents, which are the same on every machine."""

from typing import Any

import numpy as np

from ..runtime.compiler import inline, ix
from .arrays import GOING, NONE, RESTING, AgentArrays, is_level_with, is_rolling, length, turned

_USUAL_RATE = 9.0  # Radians a second, for an agent with no limit of its own
_EASING = 0.1  # Seconds in which such an agent makes most of a small turn
_ALIGNED = 5e-3  # The sine of an angle that is not worth turning through


@inline
def tangent_of(angle: float) -> float:
    """The tangent of half an angle, or a little less."""
    half = min(angle / 2, 1e6)
    return half + half * half * half * (1 / 3)


@inline
def tangent_to(agent: Any, x: float, y: float) -> float:
    """The tangent of half the turn from an agent's heading to a direction. It is huge for one that is behind."""
    far, ahead = length(x, y), agent.facing_x * x + agent.facing_y * y
    return (agent.facing_x * y - agent.facing_y * x) / (far + ahead) if far + ahead > 1e-12 * far else 1e12


@inline
def turn_heading(arrays: AgentArrays, agent: Any, seconds: float) -> bool:
    """For one move, turn an agent the way that it goes, or to its leader if it rests. True if it has turned.

    One that has a turn rate is turned as it drives, and so only at rest here.
    """
    rate = agent.turn_rate if agent.is_vehicle else np.inf
    if agent.mode == RESTING and agent.leader != NONE and not (agent.want_x or agent.want_y or is_rolling(agent)):
        leader = arrays.agents[ix(agent.leader)]
        if not is_level_with(arrays, agent, leader.y, leader.z):
            return False
        x, y = leader.x - agent.x, leader.y - agent.y
    elif rate < np.inf or (agent.mode == GOING and agent.is_settled and agent.way < agent.radius):
        return False
    elif agent.is_vehicle:
        x, y = agent.own_x, agent.own_y
    elif agent.want_x or agent.want_y:  # Its velocity alone would shake in a press.
        x, y = (
            (agent.want_x, agent.want_y)
            if agent.is_shoved
            else (agent.want_x + agent.vx / 2, agent.want_y + agent.vy / 2)
        )
    else:
        return False
    aside, ahead = agent.facing_x * y - agent.facing_y * x, agent.facing_x * x + agent.facing_y * y
    is_turning = (abs(aside) > _ALIGNED * ahead) & (
        agent.is_paused == 0
    )  # A branch on this would often be mispredicted.
    most = tangent_of(min(rate, _USUAL_RATE) * seconds) * is_turning
    half = aside / (2 * ahead + abs(aside)) if ahead > 0 else 1.0 if aside >= 0 else -1.0  # Roughly `tangent_to`
    tangent = min(max(half * min(seconds * (1 / _EASING), 1.0), -most), most)
    agent.facing_x, agent.facing_y = turned(agent.facing_x, agent.facing_y, tangent)
    return is_turning
