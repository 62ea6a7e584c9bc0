"""Which of its goals a path went to."""

import numpy as np
import pytest

from engine.pathing import Graph, Grid, NavMesh, Pathfinder, PathQueue

from ..worlds import SHAPES, random_case, reloaded


def both_ways(world, start, goals, **options):
    """The path from the finder, and that from a queue."""
    ticket = (queue := PathQueue(world)).request_nearest(start, goals, **options)
    while not ticket.done:
        queue.update(expansions=50)
    return Pathfinder(world).find_nearest(start, goals, **options), ticket.path


@pytest.mark.parametrize("shape", sorted(set(SHAPES)))
@pytest.mark.parametrize("seed", range(12))
def test_it_is_the_first_goal_that_is_nearest_the_end(seed, shape):
    case = random_case(seed, shape=shape)
    for turn in range(12):
        goals = case.cells(5) * 2
        for path in both_ways(case.grid, case.cell(), goals, within=turn % 4, partial=turn % 3 == 0):
            if path.status.name == "FOUND":
                steps = case.emptied.costs_from(path[-1])
                gaps = [steps[goal] for goal in goals]
                assert min(gaps) <= turn % 4
            else:
                gaps = [round(case.gap(path[-1], goal), 9) for goal in goals] if path else []
            assert path.goal_index == (gaps.index(min(gaps)) if gaps else None)


def test_the_goals_of_a_mask_are_counted_row_by_row():
    mask = np.array([[0, 0, 0, 1], [1, 0, 0, 1]], bool)
    assert [path.goal_index for path in both_ways(Grid(np.ones((2, 4))), (0, 0), mask)] == [1, 1]


def test_it_is_kept_by_cuts_and_saves_and_other_queries_have_none():
    finder, queue = Pathfinder(grid := Grid(np.ones((1, 9)))), PathQueue(grid)
    path = finder.find_nearest((4, 0), [(0, 0), (7, 0)])
    assert [each.goal_index for each in (path, path.up_to(1), reloaded(path))] == [1, 1, 1]
    assert type(path.goal_index) is int and finder.find_nearest((4, 0), (0, 0)).goal_index == 0
    ticket = queue.request((0, 0), (1, 0))
    queue.update(expansions=99)
    others = finder.find((0, 0), (1, 0)), finder.find_many((0, 0), (1, 0))[0], finder.find_nearest((0, 0), [])
    assert [each.goal_index for each in (*others, ticket.path)] == [None] * 4


def test_on_a_graph_within_counts_edges_in_their_own_direction():
    edges, costs = [(0, 1), (1, 2), (2, 3), (4, 1), (0, 4)], [1, 1, np.inf, 1, 9]
    graph = Graph(edges, costs, directed=True, positions=[(0, 0), (1, 0), (2, 0), (3, 0), (1, 1), (-9, 0)])
    for goals, options, end, index in (
        ([4, 2, 2], {}, 2, 1),
        ([5, 3], {"within": 2}, 1, 1),
        ([4, 2], {"within": 1, "blocked": [0]}, 0, 0),
        ([5, 3], {"partial": True}, 2, 1),
    ):
        assert [(path[-1], path.goal_index) for path in both_ways(graph, 0, goals, **options)] == [(end, index)] * 2


def test_on_a_mesh_it_counts_the_goals_as_they_were_given():
    mesh = NavMesh([(0, 0), (10, 0), (10, 10), (0, 10)], [[(2, -1), (3, -1), (3, 9), (2, 9)]])
    for path in both_ways(mesh, (1, 1), [(9, 9), (1, 8), (4, 1), (1, 8)]):
        assert (path[-1], path.goal_index, path.up_to(1).goal_index) == ((1, 8), 1, 1)
    assert [path.goal_index for path in both_ways(mesh, (1, 1), [(-5, 1), (11, 5)], partial=True)] == [1, 1]
    assert [path.goal_index for path in both_ways(mesh, (1, 1), [(-5, 1)])] == [None, None]
