"""A map's tables, the leases on them, its accelerators, and the workspaces that searches run in."""
