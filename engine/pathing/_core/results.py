"""What queries return."""

import enum
import operator
from collections.abc import Iterator
from typing import Any, Generic, NamedTuple, Protocol, SupportsIndex, TypeAlias, overload

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..kernels.search import plan
from .checks import bound_of, number
from .types import Floats, Labels, Node_co, Nodes, Number


class Status(enum.IntEnum):
    """How a query ended."""

    FOUND = plan.FOUND
    PARTIAL = plan.PARTIAL  #: The goal cannot be reached, and the path ends as near it as possible.
    NO_PATH = plan.NO_PATH
    START_BLOCKED = plan.START_BLOCKED
    GOAL_BLOCKED = plan.GOAL_BLOCKED
    TOO_FAR = plan.TOO_FAR  #: No route costs `max_cost` or less.

    def __str__(self) -> str:
        return self.name


STATUSES = tuple(Status)


class Stats(NamedTuple):
    """The work that a query took."""

    expanded: int  #: Nodes whose successors were listed.
    visited: int  #: Fringe entries looked at.
    iterations: int  #: Values that the limit took.


NO_WORK = (0, 0, 0)


class Tariff(Protocol):
    """What moves cost on a map as it was when a path was found. Few paths are asked, so they are priced only then."""

    def price(self, tails: Nodes, heads: Nodes) -> "Moves":
        """For ends in the form that `Path.cells` has."""


Moves: TypeAlias = tuple[Floats, NDArray[np.bool_]]  # The cost of each, and whether it is a link
Pricing: TypeAlias = Tariff | Moves | None  # None in what an older release saved


def moves_of(pricing: Pricing, tails: Nodes, heads: Nodes) -> Moves | None:
    return pricing if pricing is None or isinstance(pricing, tuple) else pricing.price(tails, heads)


def part_of(pricing: Pricing, which: slice | Nodes) -> Pricing:
    return (pricing[0][which].copy(), pricing[1][which].copy()) if isinstance(pricing, tuple) else pricing


def _points_in(cells: Any) -> Any:
    if cells is not None and cells.dtype != np.float64:
        raise AttributeError("only a path on a NavMesh has points; on a grid, use to_world(path.cells)")
    return cells


class Path(Generic[Node_co]):
    """A route, or the reason why there is none. With no route it is empty and false, and costs `inf`.

    `cells` is an `(n, 2)` int32 array from the start to the goal, both included. Iterating gives `(x, y)` tuples. On a
    graph, read `nodes` instead, and on a mesh, `points`.

    On a path from `find_nearest` or `request_nearest`, `goal_index` is the place among the goals of the one that it
    went to, or ends nearest if it is partial. On any other path, and with no route, it is None.
    """

    __slots__ = ("_names", "_pricing", "_work", "cells", "cost", "goal_index", "status")

    def __init__(
        self,
        status: Status,
        cost: float,
        cells: NDArray[Any],
        work: tuple[int, ...] = NO_WORK,
        names: Labels | None = None,
        pricing: Pricing = None,
        goal_index: int | None = None,
    ) -> None:
        self.status = status
        self.cost = cost
        self.goal_index = goal_index
        self.cells: NDArray[np.int32] = cells
        self._work = work  # Ends with the three counts of `Stats`.
        self._names = names  # On a graph whose nodes have labels: the labels along this path.
        self._pricing = pricing

    @property
    def costs(self) -> Floats:
        """The cost so far at each cell, on the map as it was when the path was found."""
        totals = np.zeros(len(self))
        np.minimum(self._moves()[0].cumsum(), self.cost, out=totals[1:])
        totals[-1:] = self.cost
        return totals

    @property
    def links(self) -> NDArray[np.bool_]:
        """For each move, from `cells[i]` to `cells[i + 1]`: is it a link?"""
        return self._moves()[1].copy()

    def up_to(self, budget: Number) -> "Path[Node_co]":
        """The longest start of the path that costs no more than `budget`. If it is cut short, it is `PARTIAL`."""
        budget, costs = number(budget, "budget", 0), self.costs
        count = int(costs.searchsorted(bound_of(budget)))
        is_on_leg = count < len(self) and costs[count - 1] < budget and self.cells.dtype == np.float64
        if is_on_leg and not self._moves()[1][count - 1]:
            return self._cut_on_leg(count, budget, budget - costs[count - 1])
        status, cost = (self.status, self.cost) if count == len(self) else (Status.PARTIAL, float(costs[count - 1]))
        names = None if self._names is None else self._names[:count]
        moves = part_of(self._moves(), slice(max(count - 1, 0)))
        return Path(status, cost, self.cells[:count].copy(), self._work, names, moves, self.goal_index)

    def _cut_on_leg(self, count: int, cost: float, rest: float) -> "Path[Node_co]":
        """A path on a mesh can end anywhere but along a link."""
        points: Any = self.points[: count + 1].copy()
        lengths, links = (each[:count].copy() for each in self._moves())
        points[-1] = points[-2] + (points[-1] - points[-2]) * (rest / lengths[-1])
        lengths[-1] = rest
        return Path(Status.PARTIAL, cost, points, self._work, None, (lengths, links), self.goal_index)

    def _moves(self) -> Moves:
        if len(self) < 2:
            return np.zeros(0), np.zeros(0, bool)
        if (moves := moves_of(self._pricing, self.cells[:-1], self.cells[1:])) is None:
            raise ValueError("this path was saved by a release that kept no costs of steps; find it again")
        self._pricing = moves
        return moves

    @property
    def stats(self) -> Stats:
        return Stats(*self._work[-3:])

    @property
    def nodes(self) -> Labels:
        """The nodes of a path on a graph, by the labels that the graph was given."""
        if self.cells.ndim != 1:
            raise AttributeError("a path on a grid has cells, not nodes, and one on a mesh has points")
        return self.cells if self._names is None else self._names

    @property
    def points(self) -> Floats:
        """On a mesh: a `(k, 2)` array of the start, each bend and the goal."""
        return _points_in(self.cells)

    def __len__(self) -> int:
        return len(self.cells)

    def __iter__(self) -> Iterator[Node_co]:
        nodes: Any = self.nodes.tolist() if self.cells.ndim == 1 else map(tuple, self.cells.tolist())
        return iter(nodes)

    def __contains__(self, cell: object) -> bool:
        if self.cells.ndim == 2 and isinstance(cell, list | np.ndarray):
            cell = tuple(np.atleast_1d(cell).tolist())
        nodes: Iterator[object] = iter(self)
        return cell in nodes

    @overload
    def __getitem__(self, index: SupportsIndex) -> Node_co: ...
    @overload
    def __getitem__(self, index: slice) -> list[Node_co]: ...
    def __getitem__(self, index: SupportsIndex | slice) -> object:
        if isinstance(index, slice):
            return list(self)[index]
        index = operator.index(index)
        if not -len(self) <= index < len(self):
            raise IndexError(f"there is no step {index} in {self!r}")
        return self.nodes.item(index) if self.cells.ndim == 1 else tuple(self.cells[index].tolist())

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[np.int32]:
        return np.array(self.nodes if self.cells.ndim == 1 else self.cells, dtype, copy=copy)

    def __reduce__(self) -> tuple[object, ...]:
        moves = moves_of(self._pricing, self.cells[:-1], self.cells[1:])
        return Path, (self.status, self.cost, self.cells, self._work[-3:], self._names, moves, self.goal_index)

    def __repr__(self) -> str:
        route = f" from {self[0]!r} to {self[-1]!r}, length {len(self)}, cost {self.cost:.6g}" if self else ""
        return f"<Path {self.status.name}{route}>"


def named_path(
    status: Status, cost: float, cells: NDArray[np.int32], work: tuple[int, ...], names: Any, pricing: Pricing = None
) -> Path[Any]:
    """A path that takes its labels, if there are any, from those of a whole graph."""
    return Path(status, cost, cells, work, None if names is None else names[cells], pricing)


class PathBatch(Generic[Node_co]):
    """The results of many queries, in the order asked.

    `status` (uint8 values of `Status`) and `costs` have an item for each. Path `i` is `batch[i]`, and lies in
    `cells[offsets[i]:offsets[i + 1]]`. If paths were not asked for, `cells` and `offsets` are None.
    """

    _pricing: Pricing = None

    def __init__(
        self,
        status: NDArray[np.uint8],
        costs: NDArray[np.float64],
        cells: NDArray[np.int32] | None,
        offsets: NDArray[np.int64] | None,
        work: NDArray[np.int64],
        names: Labels | None = None,
        pricing: Pricing = None,
    ) -> None:
        self.status = status
        self.costs = costs
        self.cells = cells
        self.offsets = offsets
        self._work = work
        self._names = names
        self._pricing = pricing

    @property
    def points(self) -> Floats | None:
        """On a mesh, what `cells` is on a grid."""
        return _points_in(self.cells)

    def __len__(self) -> int:
        return len(self.status)

    def __getitem__(self, index: SupportsIndex) -> Path[Node_co]:
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"there is no path {index} in a batch of {len(self)}")
        if self.cells is None or self.offsets is None:
            raise ValueError("this batch was made with paths=False, so it has only status and costs")
        index = operator.index(index) % len(self)
        first, stop = self.offsets[index : index + 2].tolist()
        cells, work = self.cells[first:stop].copy(), tuple(self._work[index].tolist())
        pricing = part_of(self._pricing, slice(first, max(stop - 1, first)))
        return named_path(STATUSES[self.status[index]], float(self.costs[index]), cells, work, self._names, pricing)

    def __iter__(self) -> Iterator[Path[Node_co]]:
        return map(self.__getitem__, range(len(self)))

    def __getstate__(self) -> dict[str, Any]:
        moves = None if self.cells is None else moves_of(self._pricing, self.cells[:-1], self.cells[1:])
        return self.__dict__ | {"_pricing": moves}

    def __repr__(self) -> str:
        return f"<PathBatch of {len(self)}, {np.count_nonzero(self.status == Status.FOUND)} found>"
