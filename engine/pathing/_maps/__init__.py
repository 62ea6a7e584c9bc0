"""The kinds of map, and `SearchSpace`, the interface through which the rest of the library uses one."""
