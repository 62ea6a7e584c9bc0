"""Turning nodes back into cells, on any map in three dimensions."""

from typing import Any

from ..runtime.compiler import i64, kernel
from ..search.sources import move_between, position
from ..search.workspace import Workspace
from .keys import key_at


@kernel
def write_route(source: Any, ws: Workspace, rows: Any, cells: Any, costs: Any, links: Any) -> None:
    """Write the cells of the path at the head of `rows`, what each move costs, and whether it is a link."""
    for index in range(len(cells)):
        cells[index, 0], cells[index, 1], cells[index, 2] = position(source, i64(rows[index, 0]))
    for index in range(len(costs)):
        costs[index], links[index] = move_between(source, ws, i64(rows[index, 0]), i64(rows[index + 1, 0]))


@kernel
def price_moves(source: Any, ws: Workspace, tails: Any, heads: Any, costs: Any, links: Any) -> None:
    """Write what each of some moves costs, and whether it is a link."""
    for index in range(len(costs)):
        costs[index], links[index] = move_between(source, ws, i64(tails[index]), i64(heads[index]))


@kernel
def write_keys(source: Any, nodes: Any, keys: Any) -> None:
    for index in range(len(nodes)):
        x, y, z = position(source, i64(nodes[index]))
        keys[index] = key_at(x, y, z)
