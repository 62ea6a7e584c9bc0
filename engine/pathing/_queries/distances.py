"""The cost from each of many nodes to each of many others."""

import math

import numpy as np

from .._core.types import NOWHERE, Floats, Nodes, one_node
from .._search.router import Router
from .._search.searcher import SearchSpec, slice_of
from .._search.snapshot import Snapshot
from ..kernels.hierarchy.labels import cost_table
from ..kernels.search.plan import RUNNING
from ..kernels.search.route import Answers, blank_answers

_LABEL_BYTES = 1 << 23  # The memory for the labels of the targets that are dealt with together
_ROWS_A_CALL = 256
_SAMPLES = 8
_JUMP_WEIGHT = 4  # An expansion that jumps takes about as long as this many of a flood.


def cost_matrix(snapshot: Snapshot, searcher: Router, method: str, sources: Nodes, targets: Nodes) -> Floats:
    (sources, rows), (targets, columns) = (np.unique(nodes, return_inverse=True) for nodes in (sources, targets))
    costs = np.full((len(sources), len(targets)), np.inf)
    open_rows, open_columns = (np.flatnonzero(snapshot.pieces[nodes]) for nodes in (sources, targets))
    if len(open_rows) and len(open_columns):
        solve = _by_tree if snapshot.hierarchy_for(method) else _by_fringe
        costs[np.ix_(open_rows, open_columns)] = solve(snapshot, searcher, sources[open_rows], targets[open_columns])
    return costs[np.ix_(rows, columns)]


def _by_tree(snapshot: Snapshot, searcher: Router, sources: Nodes, targets: Nodes) -> Floats:
    """Read the costs from the hierarchy, for a block of sources and targets at a time."""
    hierarchy = snapshot.hierarchy
    assert hierarchy is not None
    tree, costs = hierarchy.tree, np.empty((len(sources), len(targets)))
    count = min(max(_LABEL_BYTES // ((hierarchy.vertices + 1) * tree.weights.itemsize), 64), len(targets))
    labels = np.empty((count + 1, hierarchy.vertices), tree.weights.dtype)
    for left in range(0, len(targets), count):
        for top in range(0, len(sources), _ROWS_A_CALL):
            ends = sources[top : top + _ROWS_A_CALL], targets[left : left + count]
            block = np.empty([len(nodes) for nodes in ends])
            cost_table(tree, searcher.ws, searcher.scratch_for(hierarchy), *ends, labels, top == 0, block)
            costs[top : top + _ROWS_A_CALL, left : left + count] = block
    if tree.far < math.inf:  # Integer weights cannot tell a very dear route from none.
        for row in np.flatnonzero(np.isinf(costs).any(axis=1)).tolist():
            lost = np.flatnonzero(np.isinf(costs[row]))
            costs[row, lost] = _flood(snapshot, searcher, int(sources[row]), targets[lost], False)
    return costs


def _by_fringe(snapshot: Snapshot, searcher: Router, sources: Nodes, targets: Nodes) -> Floats:
    """Find the costs by a flood from each node of the smaller side, unless a search for each pair takes less."""
    backward = len(targets) < len(sources)
    origins, others = (targets, sources) if backward else (sources, targets)
    costs = np.empty((len(origins), len(others)))
    for row, origin in enumerate(origins.tolist()):
        costs[row] = _flood(snapshot, searcher, origin, others, backward)
        if row == 0 and len(origins) > 1:
            work = int(searcher.ws.run["expanded"][0]) // len(others)
            if _pairs_take_less(snapshot, searcher, sources, targets, work):
                return _by_pairs(snapshot, searcher, sources, targets)
    return costs.T if backward else costs


def _flood(snapshot: Snapshot, searcher: Router, origin: int, others: Nodes, backward: bool) -> Floats:
    """The costs between one open node and others, by a flood that stops soon after it has settled them all."""
    costs, wanted = np.full(len(others), np.inf), np.arange(len(others))
    if snapshot.sealed or not backward:
        wanted = np.flatnonzero(np.isin(snapshot.region_of(others), snapshot.regions_from(origin)))
    plan, nodes, budget = snapshot.flood(backward=backward), others[wanted], 256 + len(others)
    outcome = searcher.begin(SearchSpec(plan, one_node(origin)), 0)
    while outcome.status == RUNNING and searcher.costs_of(nodes).max(initial=0) > searcher.ws.run["limit"][0]:
        outcome = searcher.advance(plan, min(budget + outcome.expanded // 8, slice_of(plan)))
    costs[wanted] = searcher.costs_of(nodes)
    return costs


def _pairs_take_less(snapshot: Snapshot, searcher: Router, sources: Nodes, targets: Nodes, share: int) -> bool:
    """Do a few pairs take fewer expansions, on average, than a pair's `share` of a flood?"""
    if not snapshot.sealed:
        return False
    plan, left = snapshot.plan("auto"), _SAMPLES * share // (1 if snapshot.jumps is None else _JUMP_WEIGHT)
    for turn in range(_SAMPLES):
        start, goal = sources[turn * len(sources) // _SAMPLES], targets[turn * 3 % _SAMPLES * len(targets) // _SAMPLES]
        if snapshot.region_of(start) == snapshot.region_of(goal):
            left -= searcher.begin(SearchSpec(plan, one_node(start), one_node(goal)), left).expanded
        if left <= 0:
            return False
    return True


def _by_pairs(snapshot: Snapshot, searcher: Router, sources: Nodes, targets: Nodes) -> Floats:
    searcher.set_options(NOWHERE, NOWHERE, NOWHERE, 0, 1)
    binding, costs = searcher.bind(snapshot, "auto"), np.empty((len(sources), len(targets)))
    ends = np.column_stack([targets, targets])
    for row, source in enumerate(sources.tolist()):
        ends[:, 0], answers, first, resumes = source, blank_answers(len(ends), False), 0, False
        while first < len(ends):
            rest = Answers(*(column[first:] for column in answers))
            count, _, _, status = searcher.answer_some(binding, ends[first:], math.inf, rest, 0, resumes, False)
            first, resumes = first + count, status == RUNNING
        costs[row] = answers.costs
    return costs
