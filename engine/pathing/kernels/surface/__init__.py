"""The surface that walkers have in a voxel world: its nodes, its moves and its regions."""
