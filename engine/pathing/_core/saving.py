"""The records that pickles hold, and how an old one is brought up to date.

Pickles name `engine.pathing`, `Map._from_record`, `Grid._restore_size`, `NavMesh._restore_radius`, the keys of these
records, the fields of `Placement` and `Level`, and the attributes of `Path`, `Reach` and `PathBatch`.
None of those may be renamed.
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


def _without_tables(record: Record) -> Record:
    """A mesh's format 2 has the triangles and landmarks that edits have left, or None."""
    return record | {"tables": None}


def _without_orders(record: Record) -> Record:
    """A crowd's format 2 has zones, leaders, holds and a budget. A search that was under way is begun again."""
    units = record["units"]
    zeros = np.zeros(len(unpack(units["cell"], "<i4")))
    units = units | dict.fromkeys(("doubts", "holds", "is_loose"), pack(zeros, "u1"))
    units |= dict.fromkeys(("within", "waited"), pack(zeros, "<i4"))
    units |= dict.fromkeys(("leader", "anchor"), pack(zeros - 1, "<i4"))
    clock = {name: record[name] for name in ("tick", "seed", "credit")} | {"vacated": 1}
    return record | {"units": units, "clock": clock, "budget": None, "search": None, "reviews": []}


def _with_usual_edges(record: Record) -> Record:
    """A crowd's format 3 has how its copies of the map's edges lag behind."""
    return record | {name: record[name] and record[name] | {"edges": None} for name in ("unseen", "search")}


def _before_the_router(record: Record) -> Record:
    """A crowd's format 4 has which requests the router has deferred, the repairs that are owed, and the tolls."""
    units, is_held = record["units"], unpack(record["units"]["holds"], "u1") != 0
    tolled = pack(np.sort(unpack(units["cell"], "<i4")[is_held]), "<i4")
    return record | {"units": units | {"deferred": pack(is_held * 0, "u1")}, "repairs": None, "tolled": tolled}


def _without_queues(record: Record) -> Record:
    """A crowd's format 5 has how long each unit has queued for a lane."""
    return record | {"units": record["units"] | {"queued": pack(unpack(record["units"]["holds"], "u1") * 0, "<u2")}}


def _with_private_grids(record: Record) -> Record:
    """In format 2, agents plan on the grid itself. It may have edits that they had not seen, so all plan again."""

    def replanned(saved: Record) -> Record:
        saved = _before_the_router(saved)
        states, lengths = unpack(saved["units"]["state"], "u1"), unpack(saved["units"]["left"], "<i4")
        units = saved["units"] | {"state": pack(states == 1, "u1"), "doubts": pack(lengths > 0, "u1")}
        return saved | {"units": units, "clock": {"tick": saved["clock"]["tick"]}, "unseen": None, "search": None}

    def shared(world: Record) -> Record:
        return world | {"is_edited": True, "squads": {size: replanned(each) for size, each in world["squads"].items()}}

    return record | {"worlds": [shared(world) if "ground" in world else world for world in record["worlds"]]}


GRID_FORMAT = Format((_without_hierarchy, _without_edges, _without_envelope))
GRAPH_FORMAT = Format((_without_hierarchy, _without_edges, _without_envelope))
MESH_FORMAT = Format((_without_tables,))
CROWD_FORMAT = Format((_without_orders, _with_usual_edges, _before_the_router, _without_queues))
AGENTS_FORMAT = Format((_with_private_grids,))


def pack(array: NDArray[Any], dtype: str) -> bytes:
    return zlib.compress(array.astype(dtype).tobytes(), 1)


def unpack(data: bytes, dtype: str) -> NDArray[Any]:
    return np.frombuffer(zlib.decompress(data), dtype)
