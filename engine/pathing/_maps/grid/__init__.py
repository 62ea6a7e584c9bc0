"""Square and hexagonal grids."""
