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

# Those columns of the agents' format 2 that its migration reads
_OLD_COLUMNS = {"mode": "u1", "is_settled": "u1", "is_cut_off": "u1", "leader": "<i4"} | dict.fromkeys(
    ("stall", "swerve_x", "swerve_y", "lag", "spread", "toll", "offset_x", "offset_y", "within", "speed"), "<f8"
)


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
    """The agents' format 2 says whether a grid has edits that they have yet to see."""
    return record | {
        "worlds": [world | {"is_edited": True} if "ground" in world else world for world in record["worlds"]]
    }


def _without_turns(record: Record) -> Record:
    """The agents' format 3 has places, right of way and marching. On a grid they plan as discs, so all plan again."""
    old = {name: unpack(record["agents"][name], dtype) for name, dtype in _OLD_COLUMNS.items()}
    zeros, is_sent = np.zeros(len(old["mode"])), (old["mode"] <= 1) & (old["spread"] > 0)
    is_formed, restarts = (old["offset_x"] != 0) | (old["offset_y"] != 0), is_sent & (old["is_settled"] == 0)
    restarts |= is_sent & ((old["leader"] >= 0) | (old["within"] > 0) | (old["is_cut_off"] > 0))
    columns = {  # A column that is left out is zero.
        "<f4": {name: old[name] for name in ("stall", "swerve_x", "swerve_y", "lag", "spread", "toll")}
        | {"due": zeros},
        "<f8": {"march": old["speed"] * is_formed, "ticket": zeros + 1e300, "spent": zeros - 1e300},
        "<i4": dict.fromkeys(("giving_to", "marshal", "blocker"), zeros - 1),
        "u1": {"has_spot": is_formed, "is_new": restarts, "is_settled": (old["is_settled"] > 0) & ~restarts}
        | {"mode": np.where(restarts, 1, old["mode"]), "is_ousted": ~restarts},
    }
    agents = record["agents"] | {name: pack(each, dtype) for dtype in columns for name, each in columns[dtype].items()}

    def upgraded(world: Record) -> Record:
        if "level" in world:
            sizes = {
                size: each | {"cursors": [*each["cursors"], 0], "bare": None} for size, each in world["squads"].items()
            }
            return world | {"squads": sizes}
        rows = [unpack(each["rows"], "<i4") for each in world["squads"].values()]
        return world | {"squads": {}, "unsorted": pack(np.concatenate([zeros[:0], *rows]), "<i4")}

    return record | {"agents": agents, "worlds": list(map(upgraded, record["worlds"])), "clock": 0.0, "news": 0}


GRID_FORMAT = Format((_without_hierarchy, _without_edges, _without_envelope))
GRAPH_FORMAT = Format((_without_hierarchy, _without_edges, _without_envelope))
MESH_FORMAT = Format((_without_tables,))
CROWD_FORMAT = Format((_without_orders, _with_usual_edges, _before_the_router, _without_queues))
AGENTS_FORMAT = Format((_with_private_grids, _without_turns))


def pack(array: NDArray[Any], dtype: str) -> bytes:
    return zlib.compress(array.astype(dtype).tobytes(), 1)


def unpack(data: bytes, dtype: str) -> NDArray[Any]:
    return np.frombuffer(zlib.decompress(data), dtype)
