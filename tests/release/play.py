"""Right calls on every part of the interface, each judged by the oracle. A method named `do_...` is one turn."""

import copy
import itertools
import math

import numpy as np
import pytest

from engine.pathing import Crowd, FlowField, Pathfinder, PathQueue

from ..core.test_options import check_answer
from ..worlds import reloaded, same


def clone_of(rng, value):
    return copy.deepcopy(value) if rng.integers(2) else reloaded(value)


class Player:
    """Long-lived users of one map of any kind."""

    def __init__(self, case):
        self.case, self.rng = case, case.rng
        self.finders = [Pathfinder(case.grid, method=method) for method in ("auto", "cells", "classic")]
        self.goals = case.cells(case.rng.integers(1, 4))
        self.field = FlowField(case.grid, self.goals)
        self.kept = []  # Earlier paths, each beside a copy of itself.
        self.start_afresh()

    def start_afresh(self):
        """Make the things that a saved game does not hold."""
        self.queue, self.tickets = PathQueue(self.case.grid), {}
        self.traced = self.case.cells(2)
        self.trace = self.finder().trace(*self.traced)

    def saved(self):
        return {"finders": self.finders, "field": self.field}

    def turns(self):
        return [getattr(self, name) for name in dir(self) if name.startswith("do_")]

    def pick(self, *options):
        return options[self.rng.integers(len(options))]

    def finder(self):
        return self.pick(self.finders[0], *self.finders)

    def budget(self):
        return self.pick(0, 1e300, *self.case.oracle().costs_from(self.case.cell()).values())

    def options(self):
        return {
            "blocked": self.case.cells(self.pick(0, 0, 0, 1, 4, 20)),
            "partial": self.pick(False, True),
            "max_cost": self.budget() if self.rng.random() < 0.3 else None,
        }

    def do_find(self):
        (start, goal), options = self.case.cells(2), self.options()
        path = self.finder().find(start, goal, **options)
        check_answer(self.case, path, start, [goal], **options)
        self.kept = [*self.kept[-3:], (path, clone_of(self.rng, path))]
        assert all(itertools.starmap(same, self.kept))

    def do_find_nearest(self):
        start, goals, options = self.case.cell(), self.case.cells(self.pick(1, 3, 20)), self.options()
        check_answer(self.case, path := self.finder().find_nearest(start, goals, **options), start, goals, **options)
        assert (path.goal_index is None) == (not path)
        assert path.status.name != "FOUND" or path.goal_index == goals.index(path[-1])

    def do_distances(self):
        sources, targets = self.case.cells(self.pick(1, 4)), self.case.cells(self.pick(1, 4))
        rows = map(self.case.oracle().costs_from, sources)
        expected = np.array([[costs.get(target, math.inf) for target in targets] for costs in rows])
        assert self.finder().distances(sources, targets) == pytest.approx(expected, rel=1e-8)

    def do_find_many(self):
        finder, count, options = self.finder(), self.pick(0, 1, 12), self.options()
        starts, goals = self.case.cells(count), self.case.cells(count)
        batch = clone_of(self.rng, finder.find_many(starts, goals, threads=self.pick(None, 1, 3), **options))
        for path, start, goal in zip(batch, starts, goals, strict=True):
            assert same(path, finder.find(start, goal, **options))
        if count:
            check_answer(self.case, batch[-1], starts[-1], goals[-1:], **options)

    def do_reachable(self):
        start, budget, blocked = self.case.cell(), self.budget(), self.case.cells(self.pick(0, 5))
        reach, oracle = self.finder().reachable(start, budget, blocked=blocked), self.case.oracle(blocked, start)
        expected = {cell: cost for cell, cost in oracle.costs_from(start).items() if cost <= budget * (1 + 1e-9)}
        assert reach.costs.tolist() == pytest.approx(sorted(expected.values()))
        for cell in self.case.cells(3):
            assert (cell in reach) == bool(reach.path_to(cell)) == (cell in expected)
            if cell in expected:
                oracle.check(reach.path_to(cell), start, cell)

    def do_connected(self):
        a, b = self.case.cells(2)
        assert self.case.grid.connected(a, b) == (self.case.oracle().cost(a, b) < math.inf)

    def do_prepare(self):
        if self.rng.random() < 0.4:
            self.case.grid.prepare(hierarchy=self.pick(False, True))

    def do_request(self):
        (start, goal), options = self.case.cells(2), self.options()
        ticket = self.queue.request(start, goal, self.pick(0, 0, 1, -math.inf, 10**30), **options)
        self.tickets[ticket] = start, goal, options
        if self.rng.random() < 0.2:
            unwanted = self.pick(*self.tickets)
            unwanted.cancel()
            del self.tickets[unwanted]

    def do_update(self):
        for ticket in self.queue.update(expansions=self.pick(0, 1, 5, 20, 60, 60, 10**30)):
            start, goal, options = self.tickets.pop(ticket)
            check_answer(self.case, ticket.path, start, [goal], **options)
        assert len(self.queue) == len(self.tickets) and not any(ticket.done for ticket in self.tickets)

    def do_flow(self):
        oracle, cell = self.case.oracle(), self.case.cell()
        expected, path = oracle.costs_to(self.goals), self.field.path_from(cell)
        assert path.cost == pytest.approx(expected.get(cell, math.inf))
        assert sorted(self.field.costs[self.field.costs < math.inf]) == pytest.approx(sorted(expected.values()))
        if path:
            oracle.check_steps(path)
            assert path[0] == cell and path[-1] in self.goals
            assert np.array_equal(self.field.next_cells(path)[:-1], np.asarray(path)[1:])

    def do_trace(self):
        if self.trace.step(self.pick(0, 1, 8, 40)):
            self.case.oracle().check(self.trace.path, *self.traced)
            self.traced = self.case.cells(2)
            self.trace = self.finder().trace(*self.traced)
        seen = np.concatenate([self.trace.now, self.trace.later, self.trace.explored])
        assert len(np.unique(seen, axis=0)) == len(seen)


class GridPlayer(Player):
    """The same, with edits, sight, placement and a crowd."""

    def __init__(self, case):
        super().__init__(case)
        self.crowd, self.ids = Crowd(case.grid, seed=int(self.rng.integers(99))), []

    def saved(self):
        return {**super().saved(), "crowd": self.crowd}

    def do_edit(self):
        version = self.case.grid.version
        for _ in range(self.pick(1, 1, 6)):
            self.case.edit()
        assert self.case.grid.version >= version
        assert np.array_equal(self.case.grid.costs, np.where(self.case.costs > 0, self.case.costs, math.inf))

    def do_would_disconnect(self):
        walls, sources, targets = self.case.cells(self.pick(0, 1, 9)), self.case.cells(2), self.case.cells(2)
        served = self.case.oracle(walls).costs_to(targets)
        assert self.case.grid.would_disconnect(walls, sources, targets) == any(cell not in served for cell in sources)

    def do_nearest_open(self):
        cell, open_cells = self.case.cell(), self.case.oracle().nodes
        found = self.case.grid.nearest_open(cell)
        assert found in (open_cells or [None])
        assert all(self.case.gap(cell, found) <= self.case.gap(cell, other) + 1e-9 for other in open_cells)

    def do_is_clear(self):
        oracle = self.case.oracle()
        for path, _ in self.kept:
            is_clear = bool(path) and path[0] in oracle.index and {*itertools.pairwise(path)} <= oracle.moves.keys()
            assert self.case.grid.is_clear(path) == is_clear

    def do_smooth(self):
        grid, oracle = self.case.grid, self.case.oracle()
        path = self.finder().find(*self.case.cells(2))
        if path and not hasattr(grid, "layout"):
            corners = list(map(tuple, grid.smooth(path).tolist()))
            assert (corners[0], corners[-1]) == (path[0], path[-1]) and {*corners} <= {*path}
            assert all(pair in oracle.moves or grid.line_of_sight(*pair) for pair in itertools.pairwise(corners))

    def do_place(self):
        owner, cells = getattr(self.case, "case", self.case).grid, self.case.cells(4)
        size, slanted = self.pick(1, 0.001, (64, 32), 10**9), self.pick(False, not hasattr(owner, "layout"))
        owner.set_placement(size, self.rng.uniform(-99, 99, 2), y_up=self.pick(False, True), isometric=slanted)
        assert np.array_equal(self.case.grid.to_cells(owner.to_world(cells)), cells)

    def do_enlist(self):
        vacant = {*self.case.cells(6)} & {*self.case.oracle().nodes} - {*map(tuple, self.crowd.cells.tolist())}
        self.ids += self.crowd.add(sorted(vacant), self.pick(1, 1, 0.4, 1e-9, 1e9)).tolist()
        if len(self.ids) > 12:
            self.crowd.remove([self.ids.pop(self.rng.integers(len(self.ids))) for _ in range(5)])

    def do_order(self):
        chosen = [unit for unit in self.ids if self.rng.integers(2)]
        self.crowd.move_to(chosen, self.pick(self.case.cell(), self.case.cells(len(chosen))), within=self.pick(0, 0, 2))

    def do_order_otherwise(self):
        chosen = [unit for unit in self.ids if self.rng.integers(2)]
        self.crowd.follow(chosen[1::2], chosen[:1], within=self.pick(1, 3))
        self.pick(self.crowd.hold, self.crowd.stop)(chosen[2:3])

    def do_hasten(self):
        speeds = self.rng.choice([1, 1, 0.4, 1e-9, 1e9], len(self.ids))
        self.crowd.set_speed(self.ids, speeds)
        assert np.array_equal(self.crowd.speeds, speeds)

    def do_march(self):
        oracle = self.case.oracle()
        for _ in range(self.pick(1, 6)):
            before = list(map(tuple, self.crowd.cells.tolist()))
            self.crowd.step()
            after = list(map(tuple, self.crowd.cells.tolist()))
            assert self.crowd.ids.tolist() == self.ids and len({*after}) == len(after)
            for a, b in zip(before, after, strict=True):
                assert a == b or (a, b) in oracle.moves or (a not in oracle.index and b in oracle.index), (a, b)
        assert np.isfinite(self.crowd.positions(self.rng.random())).all()
        assert not (self.crowd.arrived & self.crowd.stuck).any()
