"""The checks on a saved game, and how it holds the links and edges of a copy that lags behind its map."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.saving import Record, unpack
from ..._core.types import Nodes
from ..._maps.edges import changes_between, edge_table, edges_from, edges_record
from ..._maps.grid.edge_set import EdgeSet
from ..._maps.grid.links import link_changes
from ..._maps.grid.space import GridSpace


def require(is_sound: Any, what: str) -> None:
    if not is_sound:
        raise ValueError(f"this saved Crowd or Agents is damaged: its {what} do not fit its map or each other")


def are_nodes(values: Any, size: int, least: int = 0) -> bool:
    return bool(np.all((np.asarray(values) >= least) & (np.asarray(values) < size)))


def cells_and_values(record: Record, name: str, dtype: str, size: int) -> tuple[Nodes, NDArray[Any]]:
    cells, values = unpack(record["cells"], "<i4"), unpack(record[name], dtype)
    require(len(cells) == len(values) and are_nodes(cells, size), "edits")
    return cells.astype(np.int32), values


def links_record(links: NDArray[Any], usual: NDArray[Any]) -> list[tuple[int, int, float]] | None:
    """A copy's links, or None if they are the usual ones."""
    return [(tail, head, cost) for cost, tail, head in links.tolist()] if link_changes(links, usual) else None


def links_from(saved: list[tuple[int, int, float]] | None, usual: NDArray[Any], size: int) -> NDArray[Any]:
    if saved is None:
        return usual
    tails, heads, costs = np.array(saved).reshape(-1, 3).T
    is_sound = are_nodes([tails, heads], size) and (tails != heads).all() and are_nodes(costs, 2**63)
    require(is_sound and len({link[:2] for link in saved}) == len(saved), "links")
    return edge_table(tails, heads, costs)


def lagging_record(edges: EdgeSet, usual: EdgeSet) -> Record | None:
    """A copy's closed and priced steps, or None if they are the usual ones."""
    return {"table": edges_record(edges.table())} if len(edges.changes_to(usual)) else None


def lagging_from(saved: Record | None, usual: EdgeSet, space: GridSpace) -> EdgeSet:
    if saved is None:
        return usual
    return usual.changed(changes_between(usual.table(), space.checked_steps(edges_from(saved["table"], space.size))))
