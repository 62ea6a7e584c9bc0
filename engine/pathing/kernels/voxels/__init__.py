"""Voxel worlds: their blocks, and the moves and regions of fliers."""
