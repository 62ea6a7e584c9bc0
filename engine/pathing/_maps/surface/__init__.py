"""The map that one kind of walker has of a voxel world."""
