"""Planning on a walkers' map: its nodes as movers hold them, its edits, and the copy that jobs search."""

import math
from typing import Any

import numpy as np

from ..._core.saving import Record, pack, unpack
from ..._core.types import NOWHERE, Nodes
from ..._maps.surface.space import SurfaceSpace
from ..._maps.voxels.cells import MAX_COORDINATE
from ..._search.calls import call, listing
from ..._search.envelope import edits_from, edits_record
from ..._search.searcher import Searcher
from ...kernels.grid.boxes import list_nodes
from ...kernels.planning import surface_ground  # noqa: F401 - it registers its bodies of the helpers
from ...kernels.planning.arrays import NO_JOB, Routes
from ...kernels.planning.edits import DEARER, NEARBY
from ...kernels.surface.nodes import TILE
from .jobs import JobsOnOwnCopy
from .memory import PlanningMemory
from .record import are_nodes, cells_and_values, require
from .tracker import EditTracker, is_among, merged

_COPYING, _NODE = 1500, 12  # The work of copying edits: a fixed part, and a part for each node


class NumberedSurface:
    """A walkers' map under one numbering of its nodes.

    Whatever uses it must hold the map's lock, and must be made anew once it `is_outdated`.
    """

    width = TILE  # Nodes are numbered by tiles, so those in a square of such rows lie together.

    def __init__(self, space: SurfaceSpace, *, has_level_zones: bool = False) -> None:
        """Take the numbers as they are. With `has_level_zones`, a zone keeps within a walker's height of its middle."""
        self.zone_height = space.footings.footings.rules.height - 1 if has_level_zones else MAX_COORDINATE * 2
        self.space, self.tables, self.holders = space, space.tables, space.footings.holders
        self.tables.plain()
        self.size, self._epoch = space.size, space.footings.epoch
        self.height = 2 * math.isqrt(self.size)  # With the width, this tells how long a usual route is.

    @property
    def is_outdated(self) -> bool:
        return self._epoch != self.space.footings.epoch

    def nodes(self, values: Any, role: str) -> Nodes:
        """The nodes of a user's cells. A closed cell may need a new number, which can make this `is_outdated`."""
        return self.tables.number(self.space.nodes(values, role))

    def check_open(self, values: Any, role: str) -> None:
        """Refuse cells on which no walker can stand, before they are given numbers."""
        for cell in self.space.cells((keys := self.space.nodes(values, role))[~self.space.are_open(keys)])[:1].tolist():
            raise ValueError(f"{role} has {tuple(cell)}, where a walker cannot stand; nearest_open() finds a cell")

    def cells(self, nodes: Nodes) -> Nodes:
        return self.space.footings.cells_at(nodes)

    def cell(self, node: int) -> tuple[int, ...]:
        return tuple(self.space.footings.cells_at(node).tolist())

    def zone_size(self, within: int) -> int:
        """The most nodes in a zone. Footings of one column are at least a block and a walker apart."""
        rules = self.space.footings.footings.rules
        return (2 * within + 1) ** 2 * (2 * within * max(rules.climb, 1) // (rules.height + 1) + 1)


def _nodes_in(record: Record | None, name: str, size: int) -> Nodes:
    nodes = unpack(record[name], "<i4").astype(np.int32) if record else NOWHERE
    require(are_nodes(nodes, size), "edits")
    return nodes


class SurfaceTracker(EditTracker):
    """Keeps a surface's costs as the planner last saw them, with tolls. Its log says which nodes have other moves."""

    def __init__(
        self, space: NumberedSurface, snapshot: Any, toll: float, memory: PlanningMemory, record: Record | None
    ) -> None:
        super().__init__(toll, memory, record)
        self._space, self._version, self.costs = space, snapshot.version, snapshot.forward.costs.copy()
        self._unseen_nodes = _nodes_in(unseen := record and record["unseen"], "nodes", space.size)
        if unseen:
            cells, costs = cells_and_values(unseen, "costs", "<f8", space.size)
            require((costs > 0).all(), "edits")
            self.costs[cells] = costs

    def tolled_steps(self, snapshot: Any) -> tuple[Any, Any]:
        return (steps := snapshot.forward._replace(costs=self.costs, zone_height=self._space.zone_height)), steps

    def catch_up(self, snapshot: Any, tolled: Nodes | None) -> tuple[Nodes, Nodes]:
        live, edited = snapshot.forward, self._edited(snapshot)
        cells = edited if tolled is None else merged(edited, np.setxor1d(self.tolled, tolled, assume_unique=True))
        tolled, old, new = self.tolled if tolled is None else tolled, self.costs[cells], live.costs[cells]
        new[is_among(cells, tolled)] *= self.toll
        links = (
            live.more[is_among(live.more["tail"], edited) & (live.more["tail"] != 0)] if len(edited) else live.more[:0]
        )
        openings = np.concatenate(
            [cells[new < old].repeat(2).reshape(-1, 2), np.column_stack([links["tail"], links["end"]])]
        )
        if len(edited):
            self._next.mark(lambda marks: self._raise(marks, edited, NEARBY))
        self._have_reviewed(cells[new > old], openings)
        self.costs[cells], self.tolled, self._version, self._unseen_nodes = new, tolled, snapshot.version, NOWHERE
        return cells, edited

    def _edited(self, snapshot: Any) -> Nodes:
        """The sorted nodes whose moves have changed since the last `catch_up`; all nodes if the log cannot tell."""
        if snapshot.version == self._version:
            return self._unseen_nodes
        if (boxes := self._space.tables.changes_since(self._version)) is None:
            return np.arange(len(snapshot.pieces), dtype=np.int32)
        return merged(self._unseen_nodes, listing(call, list_nodes, 0, boxes))

    def _mark(self, marks: Any, dearer: Nodes) -> Nodes:
        return self._raise(marks, dearer, DEARER)

    @staticmethod
    def _raise(marks: Any, nodes: Nodes, mark: int) -> Nodes:
        unmarked, marks[nodes] = nodes[marks[nodes] == 0], np.maximum(marks[nodes], mark)
        return unmarked

    def _unseen(self, snapshot: Any) -> Record:
        cells = np.flatnonzero(self.costs != snapshot.forward.costs[: len(self.costs)])
        nodes = self._edited(snapshot)
        return {"nodes": pack(nodes, "<i4"), "cells": pack(cells, "<i4"), "costs": pack(self.costs[cells], "<f8")}


class SurfaceJobs(JobsOnOwnCopy):
    """Runs jobs on a copy of a surface's costs and moves."""

    def __init__(self, space: NumberedSurface, tracker: Any, record: Record | None) -> None:
        self._space, self._tracker, self._copy = space, tracker, space.tables.copy()
        self._lag = _nodes_in(record, "lag", space.size)  # The nodes at which the copy may differ from the map
        if record and record["edits"]:
            for edit in edits_from(record["edits"], self._copy):
                self._copy.apply(edit)
        else:
            self._lag = merged(self._lag, tracker.tolled)
        self.searcher = Searcher(space.size, self._copy.plain())
        self._bind()

    @property
    def is_outdated(self) -> bool:
        """Has the map numbered its nodes anew, so that the copy means nothing?"""
        return self._space.is_outdated

    def note(self, snapshot: Any, cells: Nodes) -> None:
        self._lag = merged(self._lag, cells)
        self._is_current = not len(self._lag)

    def copy_edits(self, routes: Routes, budget: int) -> int:
        if self._is_current or routes.progress["job"][0] != NO_JOB:
            return budget
        self._copy.retire()
        for edit in self._copy.edits_to(self._space.tables, self._lag, self._tracker.costs):
            self._copy.apply(edit)
        work, self._lag = _COPYING + _NODE * len(self._lag), NOWHERE
        self._bind()
        return budget - min(work, budget // 2)

    def end_tick(self, routes: Routes) -> None:
        """Do nothing, since this copies all edits at once and keeps no count of them."""

    def record(self, routes: Routes) -> Record:
        edits = None if self.is_outdated else edits_record(self._space.tables.edits_to(self._copy))
        return {"edits": edits, "lag": pack(self._lag, "<i4"), **self._record_search(routes)}

    def _turned(self, heuristic: Any) -> Any:
        rates = heuristic.rates
        return super()._turned(heuristic._replace(rates=rates._replace(rise=rates.fall, fall=rates.rise)))

    def _bind(self) -> None:
        self._copy.follow_store()
        snapshot, self._is_current = self._copy.plain(), not len(self._lag)
        self._aim_at(snapshot, snapshot.forward._replace(zone_height=self._space.zone_height), snapshot.backward)
