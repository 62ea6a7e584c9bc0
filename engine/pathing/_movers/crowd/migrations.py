"""How the record of a crowd that an earlier release saved is brought up to date."""

import numpy as np

from ..._core.saving import Format, Record, pack, unpack


def _without_orders(record: Record) -> Record:
    """Upgrade to format 2, which adds zones, leaders, holds and a budget. A search under way is begun again."""
    units = record["units"]
    zeros = np.zeros(len(unpack(units["cell"], "<i4")))
    units = units | dict.fromkeys(("doubts", "holds", "is_loose"), pack(zeros, "u1"))
    units |= dict.fromkeys(("within", "waited"), pack(zeros, "<i4"))
    units |= dict.fromkeys(("leader", "anchor"), pack(zeros - 1, "<i4"))
    progress = {name: record[name] for name in ("tick", "seed", "credit")} | {"vacated": 1}
    return record | {"units": units, "clock": progress, "budget": None, "search": None, "reviews": []}


def _with_usual_edges(record: Record) -> Record:
    """Upgrade to format 3, which adds how the planner's copies of the map's edges lag behind the map."""
    return record | {name: record[name] and record[name] | {"edges": None} for name in ("unseen", "search")}


def _before_the_router(record: Record) -> Record:
    """Upgrade to format 4, which adds the requests that the router deferred, the repairs owed, and the tolls."""
    units, is_held = record["units"], unpack(record["units"]["holds"], "u1") != 0
    tolled = pack(np.sort(unpack(units["cell"], "<i4")[is_held]), "<i4")
    return record | {"units": units | {"deferred": pack(is_held * 0, "u1")}, "repairs": None, "tolled": tolled}


def _without_queues(record: Record) -> Record:
    """Upgrade to format 5, which adds how long each unit has queued for a lane."""
    return record | {"units": record["units"] | {"queued": pack(unpack(record["units"]["holds"], "u1") * 0, "<u2")}}


def _with_one_world(record: Record) -> Record:
    """Upgrade to format 6, which adds the other worlds that some units walk on, and which units are stranded."""
    stranded = pack(unpack(record["units"]["holds"], "u1") * 0, "u1")
    return record | {"units": record["units"] | {"is_stranded": stranded}, "worlds": []}


def _on_the_level(record: Record) -> Record:
    """Upgrade to format 7, which adds how far above its cell each unit is drawn, in every world."""

    def levelled(world: Record) -> Record:
        return world | {
            "units": world["units"] | {"height_lag": pack(unpack(world["units"]["holds"], "u1") * 0, "<f4")}
        }

    return levelled(record) | {"worlds": [levelled(world) for world in record["worlds"]]}


CROWD_FORMAT = Format(
    (_without_orders, _with_usual_edges, _before_the_router, _without_queues, _with_one_world, _on_the_level)
)
