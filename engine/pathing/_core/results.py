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
    """The way in which a query ended. The members have the values 0 to 5, in this order.

    Attributes:
        FOUND: The path reaches the goal.
        PARTIAL: The goal is out of reach, and the path ends as near it as possible.
        NO_PATH: No route leads to the goal.
        START_BLOCKED: The start is a wall.
        GOAL_BLOCKED: Every goal is a wall or is blocked.
        TOO_FAR: No route costs `max_cost` or less. Where blocked cells or one-way edges bar the way, there may be no
            route at all.
    """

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
    """A count of the work that a query took.

    Attributes:
        expanded: The number of nodes that were expanded. With a hierarchy, the rows that were read count too.
        visited: The number of fringe entries that were visited. With a hierarchy, the weights that were read count too.
        iterations: The number of cost limits under which the search ran.
    """

    expanded: int  #: Nodes whose successors were listed.
    visited: int  #: Fringe entries looked at.
    iterations: int  #: Values that the limit took.


NO_WORK = (0, 0, 0)


class LazyPricing(Protocol):
    """An object that can price moves as they were when a path was found.

    Few paths are asked for their `costs`, so their moves are priced only on demand.
    """

    def price(self, tails: Nodes, heads: Nodes) -> "Moves":
        """Return the costs of the moves from `tails` to `heads`, which are in the form that `Path.cells` has."""


Moves: TypeAlias = tuple[Floats, NDArray[np.bool_]]  # The cost of each move, and whether it is a link
Pricing: TypeAlias = LazyPricing | Moves | None  # None in what an older release saved


def moves_of(pricing: Pricing, tails: Nodes, heads: Nodes) -> Moves | None:
    return pricing if pricing is None or isinstance(pricing, tuple) else pricing.price(tails, heads)


def part_of(pricing: Pricing, which: slice | Nodes) -> Pricing:
    return (pricing[0][which].copy(), pricing[1][which].copy()) if isinstance(pricing, tuple) else pricing


def _points_in(cells: Any) -> Any:
    if cells is not None and cells.dtype != np.float64:
        raise AttributeError("only a path on a NavMesh has points; on a grid, use to_world(path.cells)")
    return cells


class Path(Generic[Node_co]):
    """A route that a query found, or the reason why there is none.

    With no route, the path is empty and false. Iterating or indexing it gives `(x, y)` tuples, and `len(path)` and
    `cell in path` work.

    Attributes:
        status: A `Status` that says how the query ended.
        cost: The cost of the whole route, or `inf` if there is none. On a mesh with no areas or links, it is the
            length.
        cells: An `(n, 2)` int32 array of the cells from the start to the goal, both included. On a graph, it holds each
            node's place in `graph.nodes`, so read `nodes` instead. On a mesh, read `points`.
        goal_index: After `find_nearest` or `request_nearest`, the index of the goal that the path went to. With
            `within`, that is the goal fewest steps from its end, and on a `PARTIAL` path the nearest in a straight
            line. Of equal goals, the first counts. The goals of a mask are counted row by row, as `np.argwhere` lists
            them. It is None if there is no route, and after any other query.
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
        """The cost so far at each cell, on the map as it was when the path was found.

        A path that release 1.0 saved has no such costs, and raises `ValueError`.
        """
        totals = np.zeros(len(self))
        np.minimum(self._moves()[0].cumsum(), self.cost, out=totals[1:])
        totals[-1:] = self.cost
        return totals

    @property
    def links(self) -> NDArray[np.bool_]:
        """An array of booleans that says whether each move, from `cells[i]` to `cells[i + 1]`, is a link."""
        return self._moves()[1].copy()

    def up_to(self, budget: Number) -> "Path[Node_co]":
        """Return as much of the start of the path as costs no more than `budget`.

        If that cuts the path short, the result's status is `PARTIAL`. It keeps the same `goal_index`. On a mesh, it may
        end between two points.
        """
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
        """Cut a mesh's path short, at a cost of `rest` along the leg that ends at point `count`, which is no link."""
        points: Any = self.points[: count + 1].copy()
        lengths, links = self._moves()[0][:count].copy(), self._moves()[1][:count].copy()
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
        """The work that the query took, as a `Stats`."""
        return Stats(*self._work[-3:])

    @property
    def nodes(self) -> Labels:
        """The nodes of a path on a graph, by the labels that the graph was given."""
        if self.cells.ndim != 1:
            raise AttributeError("a path on a grid has cells, not nodes, and one on a mesh has points")
        return self.cells if self._names is None else self._names

    @property
    def points(self) -> Floats:
        """The points of a path on a mesh, as a `(k, 2)` float64 array.

        They are the start, each bend, each change of cost, the ends of each link, and the goal.
        """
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
    """The results of `Pathfinder.find_many`, in the order asked.

    `batch[i]` is a `Path`. A batch also has a length, and can be iterated.

    Attributes:
        status: A uint8 array with the value of each query's `Status`.
        costs: A float64 array with the cost of each path.
        cells: The cells of all the paths, end to end, or None with `paths=False`. On a mesh, read `points` instead.
        offsets: Where each path lies: path `i` is `cells[offsets[i]:offsets[i + 1]]`. It is None with `paths=False`.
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
        """The points of all the paths on a mesh, end to end. `offsets` divides them as it does `cells`."""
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
