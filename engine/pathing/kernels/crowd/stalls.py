"""Noticing that a unit is getting nowhere.

Fixed rules of giving way can send a few units round the same moves for ever, and they cannot see that another way is
free. So the longer a unit is held up, the more chance enters its choices, and the farther it looks for a detour.
"""

from typing import Any

from ..grid.steps import Steps
from ..planning.arrays import FOLLOWING, NONE, UNMEASURED, ahead
from ..planning.ground import cost_at
from ..runtime.compiler import i64, inline, ix
from .arrays import BARRED, DETOUR_AFTER, CrowdArrays, chance, is_queuing

# `held` moves by 2 a tick, and falls by 1 at home, so a unit that is put out of its home every other tick is noticed.
# Chance enters a unit's choices above the first of these values, and is at its strongest from the second.
USUAL_HELD, _FULL_NOISE_HELD, MOST_HELD = 24, 88, 255
_SLOWER = 0.75  # Below this share of its own speed, a unit is worth overtaking.
_OVERTAKING = 2  # The `held` by which a unit behind a slower one has looked for a way round
_LONGEST_WAIT = 32  # In a unit's own steps: how long it will wait for another to complete a step
_PUT_OFF = 16  # In a unit's own steps: how long a move may be put off before that counts as a turn


@inline
def pace(steps: Steps, unit: Any) -> float:
    """The ticks that a unit takes for a step on ground like its own."""
    return max(cost_at(steps, i64(unit.cell)) / unit.speed, 1.0)


@inline
def most_wait_of(steps: Steps, unit: Any) -> float:
    """The ticks for which a unit would wait to push others in mid-step. One not held up goes round them instead."""
    return _LONGEST_WAIT * pace(steps, unit) if unit.held > _OVERTAKING else 0.0


@inline
def has_stood_a_turn(steps: Steps, unit: Any) -> bool:
    """Has a unit that was free to move stood for a turn? A slow unit is as patient, step for step, as a fast one."""
    return (unit.held or unit.left) != 0 and unit.waited + 0.5 > pace(steps, unit) * (_PUT_OFF if unit.is_late else 1)


@inline
def note_progress(arrays: CrowdArrays, steps: Steps, unit: Any) -> None:
    """Update `held` and `stalled` after a unit's turn. Only a new best counts, so to and fro is no progress."""
    unit.queued += 0 < unit.queued < BARRED
    if unit.cell == unit.home:
        unit.best, unit.held = 0, max(unit.held - 1, 0)
        if not unit.held:
            unit.best, unit.stalled = UNMEASURED, 0
    elif unit.left and unit.state == FOLLOWING:
        if unit.left < unit.best:
            unit.best, unit.held, unit.stalled = unit.left, max(unit.held - 2, 0), max(unit.stalled - 1, 0)
        else:
            is_slowed = False
            if arrays.counters[0].slowest < _SLOWER * unit.speed:
                occupant = arrays.reservations[ix(ahead(arrays.routes, unit, 1))].occupant
                is_slowed = occupant != NONE and arrays.units[ix(occupant)].speed < _SLOWER * unit.speed
            unit.held = min(unit.held + 2, USUAL_HELD if is_queuing(unit) else MOST_HELD)  # Fidgeting would be no use.
            rise = DETOUR_AFTER // 2 if is_slowed else 2 if steps.even_cost else 3  # Queues form on slow ground.
            unit.stalled = min(unit.stalled + rise, MOST_HELD)


@inline
def wants_detour(unit: Any) -> bool:
    return unit.stalled >= DETOUR_AFTER and unit.left > 1 and unit.state == FOLLOWING


@inline
def randomness(unit: Any) -> float:
    """How much chance enters a unit's choices: from 0, if it has been held up no longer than is usual, to 1."""
    return min(max(unit.held - USUAL_HELD, 0) / (_FULL_NOISE_HELD - USUAL_HELD), 1.0)


@inline
def breaks_rule(arrays: CrowdArrays, unit: Any, odds: float, salt: int) -> bool:
    """Does a unit break a rule by chance in this tick? `odds` are those of a unit whose `randomness` is 1."""
    return unit.held > USUAL_HELD and chance(arrays, unit, salt) < odds * randomness(unit)
