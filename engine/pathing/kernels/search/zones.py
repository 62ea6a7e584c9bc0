"""The nodes that lie within some steps of a goal, as if nothing were in the way."""

from typing import Any

from ..runtime.compiler import ix, kernel
from .sources import beside


@kernel
def spread_zone(backward: Any, goals: Any, within: int, marks: Any, out: Any) -> tuple[int, int]:
    """List them, nearest first. Returns where those begin that are just `within` steps off, and where they end.

    `marks` is scratch, with a zero for each node.
    """
    rim = count = 0
    for goal in goals:
        if not marks[ix(goal)]:
            marks[ix(goal)], out[count], count = 1, goal, count + 1
    while within > 0 and rim < count:
        inner, rim, within = out[rim:count], count, within - 1
        for node in inner:
            which, other = 0, -1
            while other != -2:
                which, other = which + 1, beside(backward, node, which)
                if other >= 0 and not marks[ix(other)]:
                    marks[ix(other)], out[count], count = 1, other, count + 1
    return rim, count
