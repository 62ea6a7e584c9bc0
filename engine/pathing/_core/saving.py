"""The records that pickles hold, and how an old one is brought up to date.

Pickles name `engine.pathing`, `Map._from_record`, `_restore_size` and `_restore_costs` on each kind of grid,
`NavMesh._restore_radius`, the keys of these records, the fields of `Placement`, and the attributes of
`Path`, `Reach` and `PathBatch`. None of those may be renamed.
"""

import dataclasses
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Record = dict[str, Any]


@dataclasses.dataclass
class Format:
    """The versions of one kind of saved record, as the migrations between them.

    To change the record, append a migration. The first takes format 1 to format 2, and so on.
    """

    migrations: tuple[Callable[[Record], Record], ...] = ()

    @property
    def version(self) -> int:
        return len(self.migrations) + 1

    def stamp(self, record: Record) -> Record:
        return {"format": self.version, **record}

    def upgrade(self, record: Record, what: str) -> Record:
        saved = record["format"]
        if saved not in range(1, self.version + 1):
            raise ValueError(
                f"this {what} was saved in format {saved!r}, but this release of fringe-engine reads format "
                f"{self.version}; upgrade it"
            )
        for migrate in self.migrations[saved - 1 :]:
            record = migrate(record)
        return record


def _without_hierarchy(record: Record) -> Record:
    """Upgrade a map to format 2, which adds the `max_bytes` of its hierarchy, or None."""
    return record | {"hierarchy": None}


def _without_edges(record: Record) -> Record:
    """Upgrade a map to format 3, which adds what `set_edge` has done, or None."""
    return record | {"set_edges": None}


def _without_envelope(record: Record) -> Record:
    """Upgrade a map to format 4, which adds the edits that its prepared tables depend on, or None."""
    return record | {"envelope": None}


def _without_kinds(record: Record) -> Record:
    """Upgrade a grid to format 5, which adds its cells' kinds (None if all are 0), and a kind on each link."""
    return record | {"kinds": None, "links": [(*link, 0) for link in record["links"]]}


def _without_tables(record: Record) -> Record:
    """Upgrade a mesh to format 2, which adds the triangles and landmarks that edits have left, or None."""
    return record | {"tables": None}


def level_with_features(level: Record) -> Record:
    """Upgrade the record of a level that had obstacles alone to one that may have areas, doors, ground and links."""
    features = {key: ("obstacle", shape, None, 1.0, 0) for key, shape in level["obstacles"].items()}
    return level | {"blocks": [], "bounds": None, "grain": 0.0, "features": features, "links": {}, "open_doors": []}


def _without_features(record: Record) -> Record:
    """Upgrade a mesh to format 3, whose level may have areas, doors, ground and links."""
    return record | {"level": level_with_features(record["level"])}


def _on_even_ground(record: Record) -> Record:
    """Upgrade a mesh's tables to format 2, which adds its links, and the rows, costs and doors of its triangles."""
    count = len(unpack(record["triangles"], "<f8")) // 6
    ground = {"costs": pack(np.ones(count), "<f8"), "doors": pack(np.zeros(count), "<i4")}
    return record | ground | {"rows": None, "labels": {}, "links": []}


GRID_FORMAT = Format((_without_hierarchy, _without_edges, _without_envelope, _without_kinds))
GRAPH_FORMAT = Format((_without_hierarchy, _without_edges, _without_envelope))
VOXELS_FORMAT, WALKERS_FORMAT = Format(), Format()
MESH_FORMAT = Format((_without_tables, _without_features))
MESH_TABLES_FORMAT = Format((_on_even_ground,))


def pack(array: NDArray[Any], dtype: str) -> bytes:
    return zlib.compress(array.astype(dtype).tobytes(), 1)


def unpack(data: bytes, dtype: str) -> NDArray[Any]:
    return np.frombuffer(zlib.decompress(data), dtype)
