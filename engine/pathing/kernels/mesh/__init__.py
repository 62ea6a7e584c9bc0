"""Navigation meshes: triangles, what can be seen across them, and the search over their corners."""
