"""A lock that compiled code can take."""

from typing import Any

from ..runtime.compiler import inline
from ..runtime.intrinsics import exchange


@inline
def lock(word: Any) -> None:
    """Take a spin lock, so that threads which wrongly share a workspace or a handle take turns and come to no harm."""
    while exchange(word, 1):
        pass


@inline
def unlock(word: Any) -> None:
    exchange(word, 0)
