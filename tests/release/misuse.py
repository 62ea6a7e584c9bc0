"""Wrong calls: each is a right call with one argument spoiled."""

import collections
import copy
import decimal
import fractions
import math

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array

from engine.pathing import Crowd, FlowField, Graph, Grid, HexGrid, Pathfinder, PathQueue

NAN, INF = math.nan, math.inf

NEVER_RIGHT = ["1", b"12", object(), len, Grid, 1j, [[0, 0], [0]], [None, None], ("0", "0"), np.ones((2, 2, 2), int)]
NEVER_RIGHT += [NAN, (NAN, 0), np.array([NAN]), np.array(["a", "b"]), np.zeros((2, 2), "M8[s]"), np.zeros(2, "i4,i4")]
OFF_THE_MAP = [(-1, 0), (0, -1), (99, 0), (0, 2**31), (2**32, 0), (2**64, 0), (0, -(10**400)), (0.0, 0.0), (0.5, 0)]
OFF_THE_MAP += [(True, False), (0, 0, 0), (INF, 0), np.array([2**63, 0], np.uint64), np.array([-1, 0], np.int8)]
NOT_A_NODE = [-1, 99, 2**32, 10**400, 0.5, np.uint64(2**63), "town 99"]

# What each kind of argument must refuse, besides those that are never right.
WRONG = {
    "cell": [*OFF_THE_MAP, None, 0, (), (0,), [(0, 0)], {0, 1}, {0: 0, 1: 0}, np.zeros((2, 1), int)],
    "cells": [*OFF_THE_MAP, *([cell] for cell in OFF_THE_MAP), 0, np.zeros((3, 2)), np.ones((99, 2), bool)],
    "node": [*NOT_A_NODE, None, [0], (0, 0)],
    "nodes": [*NOT_A_NODE, *([node] for node in NOT_A_NODE), [[0, 0]]],
    "cost": [None, 1e-5, 5e-324, 1e8, 10**400, [1], np.ones(2)],
    "amount": [-1, -1e-300, -INF, 10**400, [1]],
    "price": [-1, -1e-300, -INF, 1e8, 10**400, [1, 2]],
    "count": [-1, 1.0, 0.5, INF, True, [1]],
    "kind": [-1, 256, 2**64, 1.0, True, [1, 2, 3], [[256]]],
    "factors": [None, 1, [1], {1}, {-1: 1}, {256: 1}, {0.0: 1}, {"1": 1}, {1: -1}, {1: NAN}, {1: None}, {1: 10**400}],
    "flag": [None, 2, 0.5, "no", [True], np.ones(2, bool)],
    "table": [None, 1, [], [[]], [1, 1], [[None]], [[NAN]], [["1"]], [[1j]], [[10**400]], np.ma.ones((1, 1))],
    "points": [None, 1, (1, 2, 3), (INF, 0), [[1], [2]]],
    "ids": [None, -1, 10**9, 2**64, 0.0, True, [[0]], np.array([2**63], np.uint64)],
    "other": [-5],
    "anything": [],
}
WRONG["table"] += [np.broadcast_to(1, (2**20, 2**20)), np.broadcast_to(1, (1, 2**15)), [[1]] * 2**15]

# These may be taken or refused.
ODD = [0, 1, 3, -0.0, 2**63, 10**30, 1e308, -1e308, 5e-324, INF, np.float16(2), np.uint8(1), np.int8(-128), np.True_]
ODD += [fractions.Fraction(1, 3), decimal.Decimal(1), np.array(1), np.array(None), range(2), range(0), {}, set(), ""]
ODD += [np.zeros((0, 2)), np.zeros((2, 0), int), np.zeros((3, 4), ">i2")[::2, ::-2], np.zeros((1, 2), object), ...]
ODD += [np.zeros(2, np.uint8), collections.deque([0, 0]), bytearray(2), slice(2), (1e308, -1e308), (5e-324, 1), "xy"]
ODD += [np.ones((2, 2), np.longdouble), np.broadcast_to(0, (3, 2)), np.ma.zeros(2, int), np.timedelta64(1, "s")]
ODD += [value for values in WRONG.values() for value in values]


def constructors():
    """Each call is a function and, for each argument, its kind and a right value."""
    table, free = ("table", [[1, 2]]), "anything"
    edges = {"edges": ("other", [(0, 1)]), "costs": (free, [1]), "directed": ("flag", True)}
    return [
        (Grid, {"costs": table, "diagonal": ("other", "cut"), "diagonal_cost": ("amount", 2), "wrap": ("other", "x")}),
        (HexGrid, {"costs": table, "layout": ("other", "odd-q")}),
        (Grid, {"costs": table, "kinds": ("kind", [[0, 255]])}),
        (Grid.from_walls, {"mask": table}),
        (Graph, {**edges, "positions": ("other", [(0, 0), (1, 1)]), "size": ("count", 2)}),
        (Graph, {"edges": ("other", [(0, 1), (1, 2)]), "costs": ("other", 1)}),
        (Graph.from_scipy, {"matrix": ("other", csr_array(np.eye(2))), "positions": ("other", None)}),
        (Graph.from_networkx, {"graph": ("other", nx.path_graph(2)), "weight": (free, "w"), "positions": (free, None)}),
    ]


def queries(player):
    world, finder = player.case.grid, player.finder()
    one = ("node" if isinstance(world, Graph) else "cell", player.case.cell())
    many = (one[0] + "s", player.case.cells(2))
    options = {"blocked": many, "partial": ("flag", True), "max_cost": ("amount", 9)}
    options |= {"extra": ("other", {one[1]: 2}), "within": ("count", 1), "stop_at": many}
    batch = {"threads": ("count", 2), "paths": ("flag", True), "executor": ("other", None)}
    reach = finder.reachable(one[1], 3)
    return [
        (Pathfinder, {"grid": ("other", world), "method": ("other", "cells")}),
        (PathQueue, {"grid": ("other", world)}),
        (FlowField, {"grid": ("other", world), "goals": many, "max_cost": ("amount", 5)}),
        (FlowField, {"grid": ("other", world), "goals": many, "values": ("anything", [1, -2])}),
        (finder.find(one[1], one[1]).up_to, {"budget": ("amount", 1)}),
        (world.connected, dict.fromkeys("ab", one if isinstance(world, Graph) else many)),
        (finder.find, {"start": one, "goal": one, **options}),
        (finder.find_nearest, {"start": one, "goals": many, **options}),
        (finder.find_many, {"starts": many, "goals": many, **options, **batch}),
        (finder.reachable, {"start": one, "max_cost": ("amount", 3), "blocked": many}),
        (finder.trace, {"start": one, "goal": one}),
        (player.trace.step, {"expansions": ("count", 1)}),
        (reach.path_to, {"cell": one}),
        (reach.__contains__, {"cell": one}),
        (player.field.next_cells, {"cells": many, "blocked": many}),
        (player.field.path_from, {"cell": one}),
    ]


def grid_queries(player):
    grid, one, many = player.case.grid, ("cell", player.case.cell()), ("cells", player.case.cells(2))
    return [
        (Crowd, {"grid": ("other", grid), "seed": ("count", 1), "budget": ("count", 50)}),
        (grid.would_disconnect, {"cells": many, "sources": many, "targets": many}),
        (grid.nearest_open, {"cell": many}),
        (grid.around, {"cells": many, "steps": ("count", 1)}),
        (grid.line_of_sight, {"a": many, "b": many}),
        (grid.visible, {"cell": one, "radius": ("amount", 3)}),
        (player.field.directions, {"points": ("points", (0, 0))}),
        (grid.is_clear, {"path": many}),
        (grid.smooth, {"path": ("cells", [one[1]]), "blocked": many, "radius": ("amount", 0.5)}),
        (grid.for_size, {"n": ("count", 2)}),
        (grid.for_costs, {"factors": ("factors", {1: 2})}),
        (grid.to_world, {"cells": ("points", (0, 0)), "y_up": ("anything", True)}),
        (grid.to_cells, {"points": ("points", (0, 0)), "clip": ("anything", True)}),
        (player.crowd.positions, {"fraction": ("amount", 0.5)}),
        (player.crowd.path, {"id": ("ids", 0)}),
    ]


def changes(case, grid, queue, crowd):
    one = ("node" if crowd is None else "cell", case.cell())
    calls = [
        (queue.request, {"start": one, "goal": one, "priority": ("anything", 1), "max_cost": ("amount", 9)}),
        (queue.request, {"start": one, "goal": one, "allow_stale": ("flag", True)}),
        (queue.request_nearest, {"start": one, "goals": (one[0] + "s", [one[1]]), "within": ("count", 1)}),
        (queue.update, {"ms": ("amount", 1), "expansions": ("count", 9)}),
    ]
    if crowd is None:
        return calls
    some, other, ids = ("cells", one[1]), ("cells", case.cell()), ("ids", crowd.ids[:1])
    a, b = (("cells", cell) for cell in (one[1], (one[1][0] - 1, one[1][1])))
    return [
        *calls,
        (grid.set_cost, {"cell": some, "cost": ("cost", 2)}),
        (grid.set_edge, {"a": a, "b": b, "cost": ("price", 1), "two_way": ("flag", True)}),
        (grid.set_region, {"top_left": one, "costs": ("table", [[2]]), "kinds": ("kind", [[1]])}),
        (grid.set_kind, {"cells": some, "kind": ("kind", 1)}),
        (grid.add_link, {"a": some, "b": other, "cost": ("amount", 1), "kind": ("kind", 1)}),
        (grid.add_link, {"a": some, "b": other, "cost": ("amount", 1), "two_way": ("flag", True)}),
        (grid.remove_link, {"a": some, "b": other}),
        (grid.set_placement, {"tile_size": ("amount", 8), "origin": ("points", (1, 1))}),
        (crowd.add, {"cells": ("cells", [one[1]]), "speed": ("anything", 1)}),
        (crowd.move_to, {"ids": ids, "goals": ("cells", one[1]), "within": ("count", 1)}),
        (crowd.follow, {"ids": ids, "targets": ("ids", crowd.ids[1:2]), "within": ("count", 1)}),
        (crowd.hold, {"ids": ids}),
        (crowd.stop, {"ids": ids}),
        (crowd.set_speed, {"ids": ids, "speed": ("anything", 1)}),
        (crowd.remove, {"ids": ids}),
    ]


def harmless(player):
    return constructors() + queries(player) + (grid_queries(player) if hasattr(player, "crowd") else [])


def state_of(grid, queue, crowd):
    if crowd is None:
        return len(queue)
    units = [column.tolist() for column in (crowd.ids, crowd.cells, crowd.goals, crowd.speeds, crowd.arrived)]
    kinds = grid.kinds.tolist(), grid.link_kinds
    return len(queue), grid.costs.tolist(), kinds, grid.links, grid.version, grid.tile_size, grid.origin, units


def is_refused(function, arguments, name, value, parts):
    """Make a call with one argument replaced. A refusal must say something and change nothing."""
    before = state_of(*parts)
    try:
        function(**{key: right for key, (_, right) in arguments.items()} | {name: value})
    except (ValueError, TypeError) as error:
        assert 0 < len(str(error)) < 1000 and state_of(*parts) == before, (function, name, value)
        return True
    except Exception as error:
        error.add_note(f"from {function} with {name}={value!r:.200}")
        raise
    return False


def pass_something_wrong(player):
    parts = player.case.grid, player.queue, getattr(player, "crowd", None)
    for function, arguments in harmless(player) + changes(player.case, *parts):
        name = player.pick(*arguments)
        if (kind := arguments[name][0]) != "anything":
            value = player.pick(*player.pick(NEVER_RIGHT, WRONG[kind]))
            assert is_refused(function, arguments, name, value, parts), (function, name, value)


def pass_something_odd(player):
    """A change that might be accepted is made to a copy, which must then still work."""
    grid = copy.deepcopy(player.case.grid)
    parts = grid, PathQueue(grid), Crowd(grid) if hasattr(player, "crowd") else None
    for function, arguments in harmless(player) + changes(player.case, *parts):
        is_refused(
            function, arguments, player.pick(*arguments), player.pick(*player.pick(NEVER_RIGHT, ODD, ODD)), parts
        )
    parts[1].request(*player.case.cells(2))
    parts[1].update(ms=INF)
    if parts[2] is not None:
        parts[2].step()


def index_wrongly(player):
    finder, cell = player.finder(), player.case.cell()
    for result in (finder.find(cell, cell), finder.find_many(cell, cell)):
        for index in (1, -2, 2**63, -(10**400)):
            with pytest.raises(IndexError):
                result[index]
        for index in (0.0, None, "0", [0], (0,)):
            with pytest.raises(TypeError):
                result[index]
