"""Agents as plain values, for saved games. Each column is stored by name, so its layout may change."""

import math

import numpy as np

from ..._core.saving import Record, pack, unpack
from ...kernels.agents.arrays import AGENT, NONE, ROW_FIELDS, STEERING
from ..planning.record import are_nodes, require
from .itineraries import Itineraries
from .store import AgentStore
from .traits import AMOUNTS
from .world import Faction, World
from .worlds import Worlds

_COLUMNS = {name: AGENT[name].base.newbyteorder("<").str for name in AGENT.names or () if name != "walls"}
_UNBOUNDED = ("best", "acceleration", "turn_rate")


def _record_of_world(world: World) -> Record:
    classes = {size: each.record() for size, each in world.classes.items()}
    return {"map": world.source, "faction": tuple(world.faction), "classes": classes, **world.record()}


def record_of(store: AgentStore) -> Record:
    return {
        "agents": {name: pack(store.arrays.agents[name], dtype) for name, dtype in _COLUMNS.items()},
        "worlds": [_record_of_world(world) for world in store.worlds],
        "itineraries": store.itineraries.record(),
        "seed": store.arrays.seed,
        "next_id": store.next_id,
        "clock": float(store.arrays.scene["clock"][0]),
        "news": store.events,
    }


def _restore_columns(agents: np.ndarray, columns: Record) -> None:
    """Fill the agents' records. A migration gives a column as one number, where that is the same for all."""
    require(columns.keys() >= _COLUMNS.keys(), "agents")
    for name, dtype in _COLUMNS.items():
        saved = columns[name]
        column = unpack(saved, dtype) if isinstance(saved, bytes) else np.full(agents[name].size, saved, dtype)
        require(column.size == agents[name].size and (name in _UNBOUNDED or np.isfinite(column).all()), "agents")
        agents[name] = column.reshape(agents[name].shape)
    for name, (least, most) in AMOUNTS.items():
        require(((agents[name] >= least) & (agents[name] <= most)).all(), "agents")
    require((abs(agents["facing_x"] ** 2 + agents["facing_y"] ** 2 - 1) < 1e-3).all(), "agents")
    require((agents["team"] >= 0).all() and ((agents["speed"] > 0) != agents["is_paused"]).all(), "agents")
    require((agents["shove_time"] > 0)[agents["is_shoved"] != 0].all(), "agents")
    require(all(are_nodes(agents[name], len(agents), NONE) for name in ROW_FIELDS), "orders")
    require((np.maximum(agents["mode"], agents["resumes"]) <= STEERING).all(), "orders")


def store_of(record: Record) -> AgentStore:
    worlds = Worlds()
    for saved in record["worlds"]:
        worlds.all.append(worlds.new_world(saved["map"], Faction(*saved["faction"]), saved))
    require(len(worlds.all) > 0, "maps")
    store = AgentStore(worlds, int(record["seed"]), len(unpack(record["agents"]["id"], "<i8")))
    _restore_columns(agents := store.arrays.agents, record["agents"])
    store.itineraries, store.next_id = Itineraries(record["itineraries"]), record["next_id"]
    require(store.itineraries.ids == agents["id"][agents["has_more"] != 0].tolist(), "orders")
    require(math.isfinite(record["clock"]), "orders")
    for world, saved in zip(list(worlds), record["worlds"], strict=True):
        world.share(worlds.all)
        world.classes = {size: world.new_class(size, each) for size, each in saved["classes"].items()}
        if "unsorted" in saved:  # The rows of agents whose routes a migration has dropped
            require(are_nodes(rows := np.sort(unpack(saved["unsorted"], "<i4")), len(agents)), "sizes")
            for placing in worlds.sort(world.source, agents[rows]):
                worlds.enrol(placing, rows[placing.indices], agents)
    store.arrays.scene["clock"], store.events = record["clock"], int(record["news"])
    rows = np.concatenate([np.zeros(0, int), *(each.rows for each in worlds.classes)])
    require(np.array_equal(np.sort(rows), np.arange(len(agents))), "sizes")
    worlds.free_unused([])
    require(all(each.fits(agents[each.rows]) for each in worlds.classes), "routes")
    return store
