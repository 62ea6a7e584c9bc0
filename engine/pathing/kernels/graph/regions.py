"""Region labels for graphs."""

from typing import Any

from ..runtime.compiler import kernel
from ..search.disjoint_sets import number_trees, unite


@kernel
def label_graph(tails: Any, heads: Any, labels: Any) -> None:
    """Label the nodes of a graph from 1, ignoring the direction of its edges."""
    for node in range(len(labels)):
        labels[node] = node
    for index in range(len(tails)):
        unite(labels, tails[index], heads[index])
    number_trees(labels)
