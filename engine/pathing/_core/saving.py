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
    """The record of one kind of object. To change it, append a migration: the first takes format 1 to 2, and so on."""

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
    """Format 2 has the `max_bytes` of the map's hierarchy, or None."""
    return record | {"hierarchy": None}


def _without_edges(record: Record) -> Record:
    """Format 3 of a map has what `set_edge` has done, or None."""
    return record | {"set_edges": None}


def _without_envelope(record: Record) -> Record:
    """Format 4 of a map has the edits that its prepared tables depend on, or None."""
    return record | {"envelope": None}


def _without_kinds(record: Record) -> Record:
    """Format 5 of a grid has the kinds of its cells, or None if all are 0, and a kind at the end of each link."""
    return record | {"kinds": None, "links": [(*link, 0) for link in record["links"]]}


def _without_tables(record: Record) -> Record:
    """A mesh's format 2 has the triangles and landmarks that edits have left, or None."""
    return record | {"tables": None}


def level_with_features(level: Record) -> Record:
    """The record of a level that had obstacles alone, as one that may have areas, doors, ground and links."""
    features = {key: ("obstacle", shape, None, 1.0, 0) for key, shape in level["obstacles"].items()}
    return level | {"blocks": [], "bounds": None, "grain": 0.0, "features": features, "links": {}, "open_doors": []}


def _without_features(record: Record) -> Record:
    """A mesh's format 3 has all that can be added to a level."""
    return record | {"level": level_with_features(record["level"])}


def _on_even_ground(record: Record) -> Record:
    """Format 2 of a mesh's tables has the rows, costs and doors of its triangles, and its links."""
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
