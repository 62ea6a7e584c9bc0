"""Navigation meshes. Only `level` and the modules that it imports need Shapely."""
