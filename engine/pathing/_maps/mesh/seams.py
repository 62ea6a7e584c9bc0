"""What an edit within a box finds there: the triangles that it replaces, and the lines that it keeps or draws again."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.types import Bounds, Floats, Nodes
from ..._search.calls import call, listing
from ...kernels.mesh.patches import SEAM, list_in_box, list_seams, mark_meeting
from ...kernels.mesh.triangles import Surface


def seams_in(surface: Surface, box: Bounds) -> tuple[Nodes, NDArray[Any]]:
    """The triangles that meet a box, and a SEAM for each of their edges that is more than a diagonal."""
    triangles = listing(lambda out: call(list_in_box, surface, box, out))
    seams = np.empty(3 * len(triangles), SEAM)
    return triangles, seams[: call(list_seams, surface, box, triangles, seams)]


def meeting(lines: Floats, box: Bounds) -> Floats:
    """A fresh array of those `(k, 2, 2)` lines that meet a box."""
    call(mark_meeting, lines := np.ascontiguousarray(lines), box, is_meeting := np.empty(len(lines), bool))
    return lines[is_meeting]
