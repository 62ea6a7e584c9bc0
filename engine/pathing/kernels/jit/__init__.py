"""The kernels that are linked into users' own compiled functions."""
