"""What has changed on a map since the routes were last reviewed.

A mover that stands fast is an edit too: a toll so high that routes go round it.
"""

import abc
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.saving import Record, pack, unpack
from ..._core.types import NOWHERE, Mask, Nodes
from ...kernels.planning.arrays import Routes
from ...kernels.planning.edits import Edits, review
from .memory import PlanningMemory
from .record import are_nodes, cells_and_values, require

_MOST_OPENINGS = 16
_NO_OPENINGS, _NO_MARKS = np.zeros((0, 2), np.int64), np.zeros(0, np.uint8)


def merged(one: Nodes, other: Nodes) -> Nodes:
    """The distinct cells of two lists, in order. `np.union1d` takes several times as long."""
    cells = np.sort(np.concatenate([one, other]))
    return cells[np.diff(cells, prepend=-1) != 0]


def is_among(cells: Nodes, ordered: Nodes) -> Mask:
    return ordered.searchsorted(cells, "right") > ordered.searchsorted(cells)


def some_openings(pairs: NDArray[Any]) -> NDArray[np.int64]:
    """A few of the moves that have become cheaper, evenly chosen."""
    return np.ascontiguousarray(pairs[:: len(pairs) // (_MOST_OPENINGS + 1) + 1], np.int64).reshape(-1, 2)


class _Batch:
    """A set of edits that the routes are to be checked against. It borrows a table of marks only while it needs one."""

    def __init__(self, memory: PlanningMemory, record: Record | None = None) -> None:
        self._memory, self.marks, self.openings = memory, _NO_MARKS, _NO_OPENINGS
        self.marked: list[Nodes] = []
        if record:
            cells, marks = cells_and_values(record, "marks", "u1", memory.size)
            if len(cells):
                self.marks, self.marked = memory.borrow_marks(), [cells]
                self.marks[cells] = marks
            self.openings = np.array(record["openings"], np.int64).reshape(-1, 2)
            require(are_nodes(self.openings, memory.size), "edits")

    def __bool__(self) -> bool:
        return bool(self.marked) or len(self.openings) > 0

    def mark(self, write: Callable[[Any], Nodes]) -> None:
        """Call `write` with the table of marks. It must return the cells that had no mark before."""
        if not len(self.marks):
            self.marks = self._memory.borrow_marks()
        if len(marked := write(self.marks)):
            self.marked.append(marked)

    def clear(self) -> None:
        marks, marked = self.marks, self.marked
        self.marks, self.marked, self.openings = _NO_MARKS, [], _NO_OPENINGS
        for cells in marked:
            marks[cells] = 0
        if len(marks):
            self._memory.return_marks(marks)

    def record(self) -> Record:
        cells = np.flatnonzero(self.marks)
        return {"cells": pack(cells, "<i4"), "marks": pack(self.marks[cells], "u1"), "openings": self.openings.tolist()}


class EditTracker(abc.ABC):
    """Keeps a map's moves as the planner last saw them, with tolls, and has routes reviewed."""

    def __init__(self, toll: float, memory: PlanningMemory, record: Record | None) -> None:
        self.toll = toll
        self.tolled = unpack(record["tolled"], "<i4").astype(np.int32) if record else NOWHERE  # Cells, in order
        require(are_nodes(self.tolled, memory.size) and (np.diff(self.tolled) > 0).all(), "edits")
        reviews = (record and record["reviews"]) or (None, None)
        self._in_review, self._next = (_Batch(memory, saved) for saved in reviews)

    @property
    def has_work(self) -> bool:
        return bool(self._in_review or self._next)

    @abc.abstractmethod
    def tolled_steps(self, snapshot: Any) -> tuple[Any, Any]:
        """The moves of a snapshot that has been taken in, with tolls: one set for movers, one for short searches."""

    @abc.abstractmethod
    def catch_up(self, snapshot: Any, tolled: Nodes | None) -> tuple[Nodes, Nodes]:
        """Take in edits, and new tolls if any are given.

        Returns the cells that a copy of the map must take in, and the cells of real edits, leaving out mere tolls.
        """

    def review(self, routes: Routes, steps: Any, budget: int) -> int:
        """Go on checking the routes, a batch of edits at a time. Returns the budget left."""
        while self.has_work and budget > 0:
            if not self._in_review:
                self._in_review, self._next, routes.progress["next_review"] = self._next, self._in_review, 0
            batch = self._in_review
            budget = review(routes, steps, Edits(batch.marks, batch.openings), bool(batch.marked), budget)
            if routes.progress["next_review"][0] >= len(routes.records):
                batch.clear()
        return budget

    def record(self, snapshot: Any) -> Record:
        reviews = [self._in_review.record(), self._next.record()]
        return {"unseen": self._unseen(snapshot), "tolled": pack(self.tolled, "<i4"), "reviews": reviews}

    def _have_reviewed(self, dearer: Nodes, openings: NDArray[Any]) -> None:
        """Add to the next batch some cells that have become dearer, and the ends of moves that have become cheaper."""
        batch = self._next
        if len(dearer):
            batch.mark(lambda marks: self._mark(marks, dearer))
        if len(openings):
            batch.openings = some_openings(np.concatenate([batch.openings, some_openings(openings)]))

    @abc.abstractmethod
    def _mark(self, marks: Any, dearer: Nodes) -> Nodes:
        """Mark the `dearer` cells, and any whose moves they may have changed. Returns the cells that had no mark."""

    @abc.abstractmethod
    def _unseen(self, snapshot: Any) -> Record:
        """How the tracker's view lags behind a snapshot, for a saved game."""
