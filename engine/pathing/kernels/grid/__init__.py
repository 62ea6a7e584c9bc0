"""Square and hexagonal grids: their moves, heuristics, jumps, regions and lines."""
