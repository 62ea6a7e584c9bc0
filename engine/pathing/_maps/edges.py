"""Tables of edges, which serve for a graph and for the links of a grid."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.types import Nodes
from ..kernels.graph.regions import label_graph
from ..kernels.search.sources import EDGE


def edge_table(tails: Any, heads: Any, costs: Any) -> NDArray[Any]:
    """EDGE records, sorted by tail and then head."""
    edges = np.zeros(len(tails), EDGE)
    edges["tail"], edges["head"], edges["cost"] = tails, heads, costs
    return edges[np.argsort(edges["tail"].astype(np.int64) << 32 | edges["head"], kind="stable")]


def connected_labels(size: int, tails: Nodes, heads: Nodes) -> Nodes:
    """Labels from 1 that are equal just where edges join nodes, in either direction."""
    labels = np.empty(size, np.int32)
    label_graph(tails, heads, labels)
    return labels
