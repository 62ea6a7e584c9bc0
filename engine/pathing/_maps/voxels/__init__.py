"""Voxel worlds, and the map that fliers have of one."""
