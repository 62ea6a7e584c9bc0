"""The fringe search, on any source of successors and under any heuristic."""
