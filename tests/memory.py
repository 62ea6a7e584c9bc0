"""Measuring the memory that a test takes."""

import contextlib
import sys
import tracemalloc

# The second is the first's name before Python 3.13.
_clear_caches = getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache


class Memory:
    """The bytes that have been allocated since tracing began."""

    def in_use(self):
        _clear_caches()  # Numba's dispatch leaves up to 4,096 strings, or 240 kB, in Python's cache of attributes.
        return tracemalloc.get_traced_memory()[0]

    def peak(self):
        return tracemalloc.get_traced_memory()[1]


@contextlib.contextmanager
def traced():
    tracemalloc.start()
    try:
        yield Memory()
    finally:
        tracemalloc.stop()
