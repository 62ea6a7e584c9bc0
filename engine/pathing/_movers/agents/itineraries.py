"""Orders to go somewhere, and those that agents have yet to begin: queued ones, and patrols."""

import dataclasses
from collections import Counter, deque
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.portable import length
from ..._core.types import Floats
from ...kernels.agents.arrays import NONE, AgentArrays
from ...kernels.agents.orders import ORDER
from ..planning.record import require
from ..roster import Rows

_PACKING = 0.7  # The share of the ground that a group covers once it has gathered

Order = tuple[float, ...]  # A row of ORDER


def orders_for(arrays: AgentArrays, rows: Rows, goals: Floats, within: float, is_formation: bool) -> Floats:
    """A table of ORDER for sending some agents to one goal, or to one each."""
    agents, orders = arrays.agents, np.zeros((len(rows), len(ORDER)))
    orders[:, :2], orders[:, 5], orders[:, 6], layers = goals[:, :2], within, goals[:, 2], agents["layers"][rows]
    groups = np.zeros(len(rows), np.int64)  # Those with one goal, on the same layers
    if len(goals) > 1:
        groups = np.unique(goals[:, :2].view(np.complex128)[:, 0], return_inverse=True)[1]
    for column in (orders[:, 6], layers):
        if (column != column[:1]).any():
            groups = np.unique(groups + 1j * column, return_inverse=True)[1]
    orders[:, 4] = np.sqrt(np.bincount(groups, agents["radius"][rows] ** 2) / _PACKING)[groups]
    if is_formation:
        orders[:, 2:4] = _shape_of(agents, rows, arrays.scene["pitch"][0])
    return orders


def _shape_of(agents: NDArray[Any], rows: Rows, pitch: float) -> Floats:
    """The offsets of some agents from their middle, seen from above. Those that march together keep their stations."""
    pacesetters = agents["pacesetter"][rows]
    names = ("offset_x", "offset_y") if pacesetters[0] != NONE and (pacesetters == pacesetters[0]).all() else ("x", "y")
    points = np.column_stack([agents[name][rows] for name in names])
    if pitch and names[0] == "x":
        points[:, 1] = (points[:, 1] + 1) % pitch
    shape: Floats = points - points.mean(axis=0)
    return shape


def pacesetter_of(agents: NDArray[Any], rows: Rows, offsets: Floats) -> int:
    """The row of a formation's pacesetter: of the biggest members that can move, the one nearest its middle."""
    radii = agents["radius"][rows] * (agents["speed"][rows] > 0)  # Where the biggest can go, all can.
    return int(rows[np.where(radii == radii.max(), length(*offsets.T), np.inf).argmin()])


@dataclasses.dataclass(slots=True)
class Itinerary:
    """What one agent does next. It takes the `legs` in turn, and then goes round the `circuit` if it has one."""

    legs: deque[tuple[Order, int]]  # Each with the number of its formation, or 0
    circuit: tuple[tuple[float, float, float], ...] = ()
    spread: float = 0.0  # The spread of the group that is on the circuit together
    turn: int = 0  # The index of the point that it goes to next

    def take(self) -> Order:
        if self.legs:
            return self.legs.popleft()[0]
        (x, y, z), self.turn = self.circuit[self.turn], (self.turn + 1) % len(self.circuit)
        return x, y, 0.0, 0.0, self.spread, 0.0, z


class Itineraries:
    """The orders that agents have yet to begin, by id. An agent's `has_more` says whether it has any."""

    def __init__(self, record: dict[int, Any] | None = None) -> None:
        self._by_id: dict[int, Itinerary] = {}
        self._members: Counter[int] = Counter()  # How many have yet to begin each formation
        for key, (legs, circuit, spread, turn) in (record or {}).items():
            require(all(len(order) == len(ORDER) and np.isfinite(order).all() for order, _ in legs), "orders")
            require(0 <= turn < len(circuit) if circuit else len(legs) > 0, "orders")
            self._by_id[key] = Itinerary(deque(legs), circuit, float(spread), turn)
            self._members.update(number for _, number in legs if number)
        for circuit in {id(each.circuit): each.circuit for each in self._by_id.values() if each.circuit}.values():
            require(np.shape(circuit)[1:] == (3,) and np.isfinite(circuit).all(), "orders")

    def __bool__(self) -> bool:
        return bool(self._by_id)

    @property
    def ids(self) -> list[int]:
        return sorted(self._by_id)

    def cancel(self, agents: NDArray[Any], rows: Rows) -> None:
        if self._by_id:
            for key in agents["id"][rows[agents["has_more"][rows] != 0]].tolist():
                self._members.subtract(number for _, number in self._by_id.pop(key).legs if number)
            self._members, agents["has_more"][rows] = +self._members, False

    def append(self, agents: NDArray[Any], rows: Rows, orders: Floats, is_formation: bool) -> None:
        """Queue an order for each of some agents. It ends any patrol."""
        number = max(self._members, default=0) + 1 if is_formation else 0
        for itinerary, order in zip(self._of(agents, rows), orders.tolist(), strict=True):
            itinerary.legs.append((tuple(order), number))
            itinerary.circuit, itinerary.turn = (), 0
        if number:
            self._members[number] = len(rows)

    def patrol(self, agents: NDArray[Any], rows: Rows, points: Floats, spreads: Floats) -> None:
        """Have agents go round some points, after the orders that they have queued."""
        circuit = tuple(map(tuple, points.tolist()))
        for itinerary, spread in zip(self._of(agents, rows), spreads.tolist(), strict=True):
            itinerary.circuit, itinerary.spread, itinerary.turn = circuit, spread, 0

    def are_on(self, agents: NDArray[Any], rows: Rows, points: Floats) -> NDArray[np.bool_]:
        """Which of some agents are already going round just these points?"""
        circuit, found = tuple(map(tuple, points.tolist())), map(self._by_id.get, agents["id"][rows].tolist())
        turns = np.array(
            [each.turn if each and not each.legs and each.circuit == circuit else NONE for each in found], np.intp
        )
        x, y, z = points[turns - 1].T  # One that has the patrol only queued is bound for somewhere else.
        is_on: NDArray[np.bool_] = (turns != NONE) & (agents["goal_x"][rows] == x) & (agents["goal_y"][rows] == y)
        return is_on & (agents["goal_z"][rows] == z) & (agents["leader"][rows] == NONE)

    def advance(self, agents: NDArray[Any], rows: Rows) -> Iterator[tuple[Rows, Floats, bool]]:
        """Take the next orders of agents that are ready, as rows, orders and whether those are a formation.

        A formation sets off once all its members are ready.
        """
        parties: dict[int, list[tuple[int, int]]] = {}
        for row, key in zip(rows.tolist(), agents["id"][rows].tolist(), strict=True):
            legs = self._by_id[key].legs
            parties.setdefault(legs[0][1] if legs else 0, []).append((row, key))
        for number, members in parties.items():
            if len(members) >= self._members[number]:
                del self._members[number]
                orders = np.array([self._by_id[key].take() for _, key in members], np.float64)
                for row, key in members:
                    if not (self._by_id[key].legs or self._by_id[key].circuit):
                        agents["has_more"][row] = False
                        del self._by_id[key]
                yield np.array([row for row, _ in members], np.intp), orders, number > 0

    def record(self) -> dict[int, Any]:
        return {key: (list(each.legs), each.circuit, each.spread, each.turn) for key, each in self._by_id.items()}

    def _of(self, agents: NDArray[Any], rows: Rows) -> list[Itinerary]:
        agents["has_more"][rows] = True
        return [self._by_id.setdefault(key, Itinerary(deque())) for key in agents["id"][rows].tolist()]
