"""Paths at any angle through a level of polygons."""
