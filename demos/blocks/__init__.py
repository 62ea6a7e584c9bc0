"""Walkers and fliers in a world of blocks."""
