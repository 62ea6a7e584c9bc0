"""Tables of the moves that may follow each move, for each pattern of open neighbours.

A move from a cell is pruned when the cell's parent has a better way to the same place within the 3x3 block. "Better" is
cheaper, or as cheap and ending in a move of higher rank. Of all the cheapest ways into a cell, the one whose last move
ranks highest is never pruned, so every cell keeps its true cost.
"""

import functools
import itertools

import numpy as np
from numpy.typing import NDArray

from ..._core.portable import angle_of
from ...kernels.grid.lattice import DX, DY, NE, NW, PATTERN, PLAIN, SE, SW, E, N, S
from ...kernels.search.workspace import NO_MOVE

Table = NDArray[np.uint8]

_CENTRE = (0, 0)
_RING = list(zip(DX.tolist(), DY.tolist(), strict=True))
_PATTERNS = np.arange(PLAIN)
_OPEN = {_CENTRE: np.ones(PLAIN, bool)} | {cell: _PATTERNS >> d & 1 == 1 for d, cell in enumerate(_RING)}


def _is_legal(rule: str, tail: tuple[int, int], head: tuple[int, int]) -> NDArray[np.bool_]:
    """For each pattern: may one step between these two cells of the block?"""
    legal = _OPEN[tail] & _OPEN[head]
    if tail[0] == head[0] or tail[1] == head[1]:
        return legal
    sides = _OPEN[tail[0], head[1]].astype(int) + _OPEN[head[0], tail[1]]
    return legal & (sides >= {"never": 3, "no_cut": 2, "cut": 1, "always": 0}[rule])


def _ring_lengths(rule: str, diagonal: float) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The lengths of single steps, and of shortest routes, among a cell's eight neighbours, avoiding the cell.

    Both arrays are indexed `[pattern, from, to]`.
    """
    steps = np.full((PLAIN, 8, 8), np.inf)
    for (i, tail), (j, head) in itertools.permutations(enumerate(_RING), 2):
        across, down = abs(tail[0] - head[0]), abs(tail[1] - head[1])
        if max(across, down) == 1:
            steps[_is_legal(rule, tail, head), i, j] = diagonal if across == down else 1
    routes = steps.copy()
    routes[:, range(8), range(8)] = 0
    for k in range(8):
        routes = np.minimum(routes, routes[:, :, k, None] + routes[:, None, k, :])
    return steps, routes


def _rank(rule: str, dx: int, dy: int) -> bool:
    """The rank of a move, for breaking ties. Straight beats diagonal, and on a 4-way map vertical beats horizontal."""
    return dx == 0 if rule == "never" else dx == 0 or dy == 0


@functools.lru_cache(maxsize=32)
def square_moves(rule: str, diagonal: float) -> Table:
    """The moves worth making from a square cell, as bits, by the move that entered it and its pattern."""
    steps, routes = _ring_lengths(rule, diagonal)
    lengths = [diagonal] * 4 + [1] * 4
    table = np.zeros((NO_MOVE + 1, PATTERN + 1), np.uint8)
    for d, cell in enumerate(_RING):
        legal = _is_legal(rule, _CENTRE, cell).astype(np.uint8) << d
        table[NO_MOVE] |= np.tile(legal, 2)
        higher = [k for k, (x, y) in enumerate(_RING) if _rank(rule, cell[0] - x, cell[1] - y) > _rank(rule, *cell)]
        for via in range(8):
            parent, own = via ^ 2, lengths[via] + lengths[d]
            # Whatever the costs, it never pays to go back, or to a cell one straight step from the parent.
            beside_parent = abs(_RING[parent][0] - cell[0]) + abs(_RING[parent][1] - cell[1]) <= 1
            if not beside_parent:
                tied = (routes[:, parent, higher] + steps[:, higher, d] <= own).any(axis=1)
                table[via, :PLAIN] |= legal
                table[via, PLAIN:] |= legal * ~(tied | (routes[:, parent, d] < own))
    return table


@functools.cache
def hex_moves(rows: bool) -> Table:
    """The table of moves for hexagons in rows or columns. A cell that the parent touches is always pruned."""
    table = np.tile(np.arange(PATTERN + 1).astype(np.uint8), (NO_MOVE + 1, 1))
    for shifted, slanted in enumerate([(NW, SW if rows else NE), (SE, NE if rows else SW)]):
        ring = sorted([*range(E, N + 1), *slanted], key=lambda d: float(angle_of(DX[d], DY[d])))
        for place, parent in enumerate(ring):
            behind = sum(1 << ring[(place + turn) % 6] for turn in (-1, 0, 1))
            table[parent ^ 2, shifted * PLAIN : (shifted + 1) * PLAIN] &= ~behind & 0xFF
    return table


def sweeps_of(rule: str) -> int:
    """A bit for each direction whose cells branch into rays."""
    return 1 << E | 1 << (E ^ 2) if rule == "never" else 1 << SE | 1 << SW | 1 << NW | 1 << NE


@functools.lru_cache(maxsize=32)
def corner_patterns(rule: str, diagonal: float) -> NDArray[np.int64]:
    """For each pattern, 1 if a plain cell with it stops some jump."""
    table = square_moves(rule, diagonal)
    stops = np.zeros(PATTERN + 1, bool)
    for via in (E, S, E ^ 2, N):
        stops[PLAIN:] |= (table[via, PLAIN:] & ~table[via, PATTERN] != 0) & _OPEN[_RING[via ^ 2]]
    return stops.astype(np.int64)
