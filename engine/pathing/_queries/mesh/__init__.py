"""The queries on navigation meshes, behind `Pathfinder` and `PathQueue`."""
