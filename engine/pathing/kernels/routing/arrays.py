"""What the router reads, and where it keeps a query that is under way."""

from typing import Any, NamedTuple

import numpy as np

from ..hierarchy.query import CRAMPED
from ..search.workspace import Workspace

# How a query is answered: with no options; with those that are option_nodes; the same by one search of cells; by one flood.
BARE, WITH_OPTIONS, DIRECT, FLOODED = range(4)
LISTED_GOALS = -1  # In place of a goal

# The kernels that the router calls by address. Up to ESTIMATES they are the fringe loop, each with its own plan. NEARBY
# is BY_CELLS with no landmarks, so a short search never waits for those. The one after each of the two has many goals.
METHODS = range(10)
BY_JUMPS, BY_CELLS, BY_CELLS_TO_MANY, NEARBY, NEARBY_TO_MANY, FLOOD, FLOOD_BACK, ESTIMATES, TREE, STRATEGY = METHODS
METHOD = np.dtype([("code", "i8"), ("plan", "i8"), ("scratch", "i8")])  # Addresses. `code` is 0 until it is linked.

# In place of a status: what the caller must supply before the query can resume. CRAMPED asks for more scratch.
NEEDS_ROWS, NEEDS_METHOD, NEEDS_REGIONS = range(CRAMPED + 1, CRAMPED + 4)

# What a query is doing. `solve` and `strategy` describe each.
SCREEN, PROBE, JUMP, CLIMB, SEARCH, DONE, QUICK_SEARCH, RANK, JUMP_IN_TURN, SIDESTEP, ESCAPE, BRIDGE, ENCLOSE = range(
    13
)

ENDLESS = 1 << 60
IN_SIGHT, QUICK_EXPANSIONS = 5, 96  # Steps to a goal, and the expansions that are then tried before all else
MOST_ENDS = 2048  # Starts and goals in one query of the tree
ANY_REGION = -1

QUERY = np.dtype(
    [
        # The option_nodes options, which stand for any number of queries
        ("walls", "i8"),  # How many of `option_nodes` are blocked nodes,
        ("stops", "i8"),  # stops,
        ("targets", "i8"),  # and goals.
        ("within", "i8"),
        ("mask", "i8"),  # More blocked nodes, for `mask_holds`; or 0
        # This query
        ("mode", "i8"),
        ("start", "i8"),
        ("goal", "i8"),
        ("bound", "f8"),
        ("writes", "i8"),  # Are the cells of the path wanted?
        ("hindrances", "i8"),  # Bits for those that it has
        ("is_plain", "i8"),  # Has it one goal and no hindrances?
        ("laid", "i8"),  # Bits for what the overlay holds
        ("goals", "i8"),  # How many are worth a search
        ("waiting", "i8"),  # How many of those have yet to take their turn
        ("is_enclosed", "i8"),  # Has a search back from the goals met only blocked nodes?
        # Its present stage
        ("stage", "i8"),
        ("method", "i8"),
        ("limit", "f8"),  # The search's own bound
        ("most", "i8"),  # The expansions that it is worth
        ("is_begun", "i8"),
        ("first", "i8"),  # A range: of the goals whose turn it is, or of the stretch that is being redrawn
        ("last", "i8"),
        ("hindered", "i8"),  # The first cell of the route that costs more to enter than it would with no options
        ("tries", "i8"),  # Of stretches round that cell
        ("escapes", "i8"),  # The floods from an end so far,
        ("side", "i8"),  # which end the last was from,
        ("flooded", "i8"),  # and its expansions.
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
    option_nodes: Any  # int32
    goals: Any  # int32
    floors: Any  # float64 beside `goals`: a lower bound on the cost to each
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
    backward: Any  # Without them
    pieces: Any  # As in `Plan`
    regions: Any
    sealed: bool
    reach: Any  # int32: a region or ANY_REGION, the number that it leads to, and those in order
    width: int  # The nodes in a row. Those of a graph are all in one.
    has_only_steps: bool
    has_jumps: bool
    is_reversible: bool  # Is each route, turned round, a route of the same cost?
    has_tree: bool
    may_loop: bool  # These three are the tree's.
    near: int
    probe: int
