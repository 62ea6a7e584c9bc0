"""The lower envelope of a map: each move at the least cost that it has had since `prepare`.

Landmarks that hold for the envelope, and a tree whose shape fits it, are right for the map too. The envelope only ever
falls, so they come out the same whenever they are repaired. That makes a path depend on the edits alone.

The tree's shape takes in openings one at a time, in order, and its unit of weight is chosen again at each new cost that
does not fit. Calibration is done once, on the map as it was prepared. A saved map holds the list of lowerings, and how
the map differs from what was prepared. When that list covers an eighth of the map, a new envelope begins.
"""

import abc
import math
from collections.abc import Generator, Iterator
from typing import Any, NamedTuple

import numpy as np

from .._core.saving import Record, pack, unpack
from .._core.types import EdgeTable, Floats
from ..kernels.search.sources import CLOSED, EDGE

CELLS, LINKS, EDGES = range(3)
MOST_COSTS = 1024  # The most distinct costs that an envelope remembers
_COLUMNS = {"tail": "<i4", "head": "<i4", "cost": "<f8"}


class Edit(NamedTuple):
    """A change to a map, as its tables take it. A cell is both the tail and the head of its row."""

    kind: int
    changes: EdgeTable


class Lowering(NamedTuple):
    """An edit that has lowered the cost of some moves in an envelope."""

    edit: Edit
    saving: float  # The most that it takes off the cost of a route; inf if it may open a new one


class Envelope(abc.ABC):
    """A map as it was when it was prepared, and the edits that have lowered it since."""

    def __init__(self) -> None:
        self.lowerings: list[Lowering] = []
        self.lowered = 0  # How many nodes the lowerings count as, in all
        self.costs: dict[float, None] = {}  # The costs that edits have written, in order, up to one past MOST_COSTS

    def take_in(self, edit: Edit) -> None:
        """Record an edit that is about to be made to the map."""
        if len(self.costs) <= MOST_COSTS:
            self._note_costs(edit.changes["cost"])
        for lowering in self._lower(edit):
            self.lowerings.append(lowering)
            self.lowered += self._weight_of(lowering.edit)

    def record(self, tables: Any) -> Record:
        """The envelope as a saved game holds it, given the map's tables as they are now."""
        return {
            "origin": edits_record(tables.edits_to(self.origin())),
            "lowerings": edits_record([lowering.edit for lowering in self.lowerings]),
            "costs": list(self.costs),
        }

    @staticmethod
    def from_record(record: Record, tables: Any) -> "Envelope":
        origin = tables.copy()
        for edit in edits_from(record["origin"], tables):
            origin.apply(edit)
        envelope: Envelope = origin.new_envelope()
        for edit in edits_from(record["lowerings"], tables):
            envelope.take_in(edit)
        envelope.costs = dict.fromkeys(cost for cost in map(float, record["costs"]) if 0 <= cost < CLOSED)
        for edit in origin.edits_to(tables):  # They change nothing, unless a damaged record lies above the map.
            envelope.take_in(edit)
        envelope.attach(tables)
        return envelope

    def origin(self) -> Any:
        """New tables for the map as it was when it was prepared."""
        steps = self.copy_origin()
        try:
            while True:
                next(steps)
        except StopIteration as end:
            return end.value

    @abc.abstractmethod
    def copy_origin(self) -> Generator[float, None, Any]:
        """Build the `origin` in steps, as a repair does, and return it. The map may be edited between the steps."""

    def attach(self, tables: Any) -> None:  # noqa: B027 - not every kind of envelope reads its map
        """Read from these tables whatever no edit has touched."""

    def _weight_of(self, edit: Edit) -> int:
        """How many nodes a lowering counts as."""
        return len(edit.changes)

    def _note_costs(self, costs: Floats) -> None:
        for cost in (costs if len(costs) == 1 else np.unique(costs)[: MOST_COSTS + 3]).tolist():
            if cost < CLOSED and len(self.costs) <= MOST_COSTS:
                self.costs[cost] = None

    @abc.abstractmethod
    def _lower(self, edit: Edit) -> Iterator[Lowering]:
        """Say what an edit changes in the envelope. Each change counts as made once it has been yielded."""


def saving_of(before: Floats, after: Floats) -> float:
    """The sum of some falls in cost. A closed cell or edge costs inf."""
    return math.fsum((before - after).tolist())


def edits_record(edits: list[Edit]) -> Record:
    """Edits as a saved game holds them."""
    rows = np.concatenate([np.zeros(0, EDGE), *(edit.changes for edit in edits)])
    kinds, counts = np.array([(edit.kind, len(edit.changes)) for edit in edits]).reshape(-1, 2).T
    columns = {name: pack(rows[name], dtype) for name, dtype in _COLUMNS.items()}
    return {"kinds": pack(kinds, "u1"), "counts": pack(counts, "<u4"), **columns}


def edits_from(record: Record, tables: Any) -> list[Edit]:
    """The edits in a record that `edits_record` made, checked against a map's tables."""
    kinds, counts = unpack(record["kinds"], "u1").tolist(), unpack(record["counts"], "<u4")
    columns = {name: unpack(record[name], dtype) for name, dtype in _COLUMNS.items()}
    if len(kinds) == len(counts) and counts.all() and all(len(each) == counts.sum() for each in columns.values()):
        rows = np.zeros(counts.sum(), EDGE)
        for name, column in columns.items():
            rows[name] = column
        ends, edits = np.append(rows["tail"], rows["head"]), list(map(Edit, kinds, np.split(rows, counts.cumsum())))
        is_in_range = ((ends >= 0) & (ends < tables.size)).all() and (rows["cost"] >= 0).all()
        if is_in_range and all(_is_sorted(edit.changes) and tables.accepts(edit) for edit in edits):
            return edits
    raise ValueError("this saved game is damaged: its edits do not fit its map")


def _is_sorted(rows: EdgeTable) -> bool:
    return len(rows) < 2 or bool((np.diff(rows["tail"].astype(np.int64) << 32 | rows["head"]) > 0).all())
