"""How kernels are compiled and stored. Every use of Numba's private interfaces is in this package."""
