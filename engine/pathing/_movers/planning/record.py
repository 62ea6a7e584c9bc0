"""Checking saved movers, and saving a copy of a map as its differences from that map."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.saving import Record, pack, unpack
from ..._core.types import Floats, Nodes
from ..._maps.edges import changes_between, edge_table, edges_from, edges_record
from ..._maps.grid.edge_set import EdgeSet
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


class Moves(NamedTuple):
    """The moves of a grid, or of a copy that lags behind it."""

    costs: Floats
    links: EdgeSet
    edges: EdgeSet

    def record(self, usual: "Moves") -> Record:
        """Save how these moves differ from the `usual` ones, which the game saves too."""
        cells = np.flatnonzero(self.costs != usual.costs)
        links = [(tail, head, cost) for cost, tail, head in self.links.table().tolist()]
        return {
            "cells": pack(cells, "<i4"),
            "costs": pack(self.costs[cells], "<f8"),
            "links": links if len(self.links.changes_to(usual.links)) else None,
            "edges": {"table": edges_record(self.edges.table())} if len(self.edges.changes_to(usual.edges)) else None,
        }

    def restored(self, saved: Record | None, space: GridSpace) -> "Moves":
        """A copy of these moves, with the differences that were saved, if any were."""
        costs, links, edges = self.costs.copy(), self.links, self.edges
        if saved:
            cells, values = cells_and_values(saved, "costs", "<f8", space.size)
            require((values > 0).all(), "edits")
            costs[cells] = values
        if saved and saved["links"] is not None:
            tails, heads, prices = np.array(saved["links"]).reshape(-1, 3).T
            is_sound = are_nodes([tails, heads], space.size) and (tails != heads).all() and are_nodes(prices, 2**63)
            require(is_sound and len({link[:2] for link in saved["links"]}) == len(tails), "links")
            links = links.changed(changes_between(links.table(), edge_table(tails, heads, prices)))
        if saved and saved["edges"] is not None:
            table = space.checked_steps(edges_from(saved["edges"]["table"], space.size))
            edges = edges.changed(changes_between(edges.table(), table))
        return Moves(costs, links, edges)
