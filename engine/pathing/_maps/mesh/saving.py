"""Converting a mesh's tables to plain values and back. Saves keep the tables, which depend on edits and settle ties."""

import numpy as np

from ..._core import checks
from ..._core.saving import MESH_TABLES_FORMAT, Record, pack, unpack
from ..._core.types import Floats, Nodes
from ...kernels.mesh.landmarks import UNREACHED
from ...kernels.runtime.intrinsics import POTENTIALS
from .doors import DoorLabels
from .joining import patch_of
from .links import MaySnap
from .points import check_range
from .surface import are_filled, triangles_of
from .tables import Measures, MeshTables


def record_of(tables: MeshTables) -> Record:
    surface, rows = tables.surface, np.flatnonzero(are_filled(tables.surface)).astype(np.int32)
    record = {
        "triangles": pack(triangles_of(surface, rows), "<f8"),
        "rows": (pack(np.diff(rows, prepend=-1), "<i4"), len(surface.pieces)),
        "costs": pack(surface.faces["cost"][rows], "<f8"),
        "doors": pack(surface.faces["door"][rows], "<i4"),
        "labels": {label: sorted(doors) for label, doors in tables.labels.sets.items() if label},
        "links": list(tables.links.rows),
        "landmarks": pack(tables.potentials[tables.nodes] if len(tables.potentials) else tables.potentials, "<f8"),
    }
    return MESH_TABLES_FORMAT.stamp(record)


def _require(is_sound: object) -> None:
    if not is_sound:
        raise ValueError("this saved mesh is damaged")


def _layout_of(saved: tuple[bytes, int] | None, triangles: int) -> tuple[Nodes, int] | None:
    if saved is None:
        return None
    gaps, count = unpack(saved[0], "<i4"), int(saved[1])
    _require(
        len(gaps) == triangles and (gaps > 0).all() and max(gaps.sum(dtype=np.int64), 2) <= count <= checks.MAX_NODES
    )
    return np.cumsum(gaps, dtype=np.int32) - np.int32(1), count


def tables_of(record: Record, measures: Measures, may_snap: MaySnap) -> MeshTables:
    """The tables that `record_of` has kept, with every door shut."""
    record = MESH_TABLES_FORMAT.upgrade({"format": 1} | record, "NavMesh")
    check_range(points := unpack(record["triangles"], "<f8").reshape(-1, 2), "a saved mesh")
    triangles = points.reshape(-1, 3, 2).copy()
    labels = DoorLabels({int(key): frozenset(doors) for key, doors in record["labels"].items()})
    costs, doors = unpack(record["costs"], "<f8").copy(), unpack(record["doors"], "<i4").astype(np.int32)
    _require(len(costs) == len(doors) == len(triangles) and ((costs > 0) & (costs <= checks.MAX_COST)).all())
    _require(min(labels.sets) == 0 and np.isin(doors, list(labels.sets)).all())
    links = [np.concatenate([np.ravel(row[0]), row[1]]) for row in record["links"] if row]
    _require(all(each.shape == (6,) and np.isfinite(each[:4]).all() and (each[4:] >= 0).all() for each in links))

    def label(_: Floats) -> tuple[Floats, Nodes]:
        return costs, doors

    layout, patch = _layout_of(record["rows"], len(triangles)), patch_of(triangles, measures.tolerance, label)
    tables = MeshTables(measures, patch, layout=layout, labels=labels, links=record["links"], may_snap=may_snap)
    potentials, nodes = unpack(record["landmarks"], "<f8").reshape(-1, POTENTIALS), tables.nodes
    if len(potentials) == len(nodes) > 0 and (potentials >= 0).all():
        tables.potentials = np.full((len(tables.surface.roles), POTENTIALS), UNREACHED)
        tables.potentials[nodes] = potentials
    return tables
