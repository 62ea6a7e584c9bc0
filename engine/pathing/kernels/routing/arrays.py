"""What the router reads, and where it keeps a query that is under way."""

from typing import Any, NamedTuple

import numpy as np

from ..hierarchy.query import NEEDS_SCRATCH
from ..search.workspace import Workspace

# How a query is answered. BARE uses no options. The rest use those that `set_options` wrote: WITH_OPTIONS by any
# stages, DIRECT by one search of cells, and FLOODED by one flood.
BARE, WITH_OPTIONS, DIRECT, FLOODED = range(4)
LISTED_GOALS = -1  # In place of a goal

# The kernels that the router calls by address. Up to ESTIMATES they are the fringe loop, each with its own plan. NEARBY
# is BY_CELLS with no landmarks, so a short search never waits for those. Each ..._TO_MANY, which serves many goals,
# must come right after its form for one goal.
METHODS = range(10)
BY_JUMPS, BY_CELLS, BY_CELLS_TO_MANY, NEARBY, NEARBY_TO_MANY, FLOOD, FLOOD_BACK, ESTIMATES, TREE, STRATEGY = METHODS
METHOD = np.dtype([("code", "i8"), ("plan", "i8"), ("scratch", "i8")])  # Addresses. `code` is 0 until it is linked.

# In place of a status: what the caller must supply before the query can resume. NEEDS_SCRATCH is another.
NEEDS_ROWS, NEEDS_METHOD, NEEDS_REGIONS = range(NEEDS_SCRATCH + 1, NEEDS_SCRATCH + 4)

# What a query is doing. `solve` and `strategy` describe each.
(
    SCREEN,
    PROBE,
    JUMP,
    CLIMB,
    SEARCH,
    DONE,
    QUICK_SEARCH,
    RANK,
    JUMP_IN_TURN,
    REROUTE,
    FLOOD_AT_END,
    CLIMB_FROM_FLOOD,
    CHECK_ENCLOSED,
) = range(13)

ENDLESS = 1 << 60
QUICK_RANGE, QUICK_EXPANSIONS = 5, 96  # Steps to a goal, and the expansions that are then tried before all else
MOST_ENDS = 2048  # Starts and goals in one query of the tree
ANY_REGION = -1

QUERY = np.dtype(
    [
        # The options, which hold for any number of queries
        ("walls", "i8"),  # How many of `option_nodes` are blocked nodes. These come first.
        ("stops", "i8"),  # How many stops follow the blocked nodes
        ("targets", "i8"),  # How many goals follow the stops
        ("within", "i8"),
        ("mask", "i8"),  # More blocked nodes, for `mask_holds`; or 0
        # This query
        ("mode", "i8"),
        ("start", "i8"),
        ("goal", "i8"),
        ("bound", "f8"),
        ("writes", "i8"),  # Are the cells of the path wanted?
        ("hindrances", "i8"),  # Bits for WALLS, STOPS and EXTRA, where the query has them
        ("is_plain", "i8"),  # Has it one goal and no hindrances?
        ("laid", "i8"),  # Bits for what the overlay holds
        ("goals", "i8"),  # How many goals are worth a search
        ("waiting", "i8"),  # How many goals have yet to take their turn
        ("is_enclosed", "i8"),  # Has a search back from the goals met only blocked nodes?
        # Its present stage
        ("stage", "i8"),
        ("method", "i8"),
        ("limit", "f8"),  # The search's own bound
        ("most", "i8"),  # The expansions that it is worth
        ("is_begun", "i8"),
        ("first", "i8"),  # A range: of the goals whose turn it is, or of the stretch that is being rerouted
        ("last", "i8"),
        ("hindered", "i8"),  # The first cell of the route that costs more to enter than it would with no options
        ("tries", "i8"),  # How many stretches round the hindered cell have been tried
        ("end_floods", "i8"),  # How many floods from an end there have been
        ("side", "i8"),  # The end that the last flood was from: 0 for the start, 1 for the goals
        ("flooded", "i8"),  # The expansions that the last flood was given
        # Its result so far
        ("status", "i8"),
        ("cost", "f8"),
        ("length", "i8"),
        ("expanded", "i8"),
        ("visited", "i8"),
        ("iterations", "i8"),
        ("spent", "i8"),  # All its work, as the number of expansions that would take as long
    ],
    align=True,
)


class Query(NamedTuple):
    """The memory of one query. All that it needs in order to pause and go on is here and in the workspace."""

    state: Any  # One QUERY
    option_nodes: Any  # int32: the blocked nodes, stops and goals that `set_options` was given
    goals: Any  # int32
    lower_bounds: Any  # float64 beside `goals`: a lower bound on the cost to each
    offsets: Any  # float64 for each of MOST_ENDS: the cost of the way to a frontier node


def new_query(option_nodes: int, goals: int, state: Any = None) -> Query:
    state = np.zeros(1, QUERY) if state is None else state
    return Query(
        state, np.empty(option_nodes, np.int32), np.empty(goals, np.int32), np.empty(goals), np.empty(MOST_ENDS)
    )


class Router(NamedTuple):
    """A snapshot of a map and the ways to search it, with the memory to do so."""

    ws: Workspace  # Its `ends` has room for MOST_ENDS, and for all the goals and a start.
    query: Query
    methods: Any  # METHOD for each of METHODS
    forward: Any  # Steps or Edges, with the query's extra costs
    backward: Any  # Steps or Edges, without the extra costs
    pieces: Any  # As in `Plan`
    regions: Any
    sealed: bool
    reach: Any  # int32: a region or ANY_REGION, how many regions it leads to, and those regions in order
    width: int  # The nodes in a row. Those of a graph are all in one.
    has_only_steps: bool
    has_jumps: bool
    is_reversible: bool  # Is each route, turned round, a route of the same cost?
    has_tree: bool
    may_loop: bool  # As in `Tree`
    near: int  # `near` and `probe` are as in `Hierarchy`.
    probe: int
