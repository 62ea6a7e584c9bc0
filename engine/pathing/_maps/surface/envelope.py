"""The lower envelope of a surface: the least cost that each move has had since the map was prepared."""

import math
import weakref
from collections.abc import Generator, Iterator
from typing import Any

import numpy as np

from ..._core.types import EdgeTable, Floats
from ..._search.envelope import CELLS, EDGES, LINKS, Edit, Envelope, Lowering, saving_of
from ...kernels.voxels.directions import ROOTS
from ..edges import edge_table, keys_of

_STEPS_A_NODE = 16


class SurfaceEnvelope(Envelope):
    """A surface's envelope, which has every step that the surface has had. It remembers only what was edited."""

    def __init__(self, tables: Any) -> None:
        super().__init__()
        # For each kind of edit, by pair of nodes: the cost before the first edit, and the least cost since
        self._first: tuple[dict[int, float], ...] = {}, {}, {}
        self._least: tuple[dict[int, float], ...] = {}, {}, {}
        self.attach(tables)

    def attach(self, tables: Any) -> None:
        self._live = weakref.proxy(tables)

    def copy_origin(self) -> Generator[float, None, Any]:
        yield self._live.size / 4
        origin = self._live.copy()
        for kind in (CELLS, EDGES, LINKS):
            pairs = np.fromiter(self._first[kind], np.int64)
            origin.apply(Edit(kind, edge_table(pairs >> 32, pairs & 0xFFFFFFFF, list(self._first[kind].values()))))
        return origin

    def _weight_of(self, edit: Edit) -> int:
        return len(edit.changes) // (_STEPS_A_NODE if edit.kind == EDGES else 1)

    def _lower(self, edit: Edit) -> Iterator[Lowering]:
        (kind, changes), first, least = edit, self._first[edit.kind], self._least[edit.kind]
        pairs = keys_of(changes).tolist()
        for pair, cost in zip(pairs, self._costs_now(kind, changes).tolist(), strict=True):
            least.setdefault(pair, first.setdefault(pair, cost))
        before = np.array([least[pair] for pair in pairs])
        if len(changes := changes[is_lower := changes["cost"] < before]):
            saving = ROOTS[2] * saving_of(before[is_lower], changes["cost"]) if kind == CELLS else math.inf
            yield Lowering(Edit(kind, changes), saving)
            least.update(zip(keys_of(changes).tolist(), changes["cost"].tolist(), strict=True))

    def _costs_now(self, kind: int, changes: EdgeTable) -> Floats:
        return self._live.costs[changes["tail"]] if kind == CELLS else self._live.settings(changes, kind == LINKS)
