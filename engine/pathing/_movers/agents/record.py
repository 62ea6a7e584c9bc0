"""Agents as plain values, for saved games. Each column is stored by name, so its layout may change."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._core.saving import Record, pack, unpack
from ...kernels.agents.arrays import AGENT, NONE, ROW_FIELDS, STEERING
from ..planning.record import are_nodes, require
from ..roster import LEAST_AMOUNT, MOST_AMOUNT
from .store import AgentStore, enrol, sorted_by_size
from .world import World

_COLUMNS = {name: AGENT[name].base.newbyteorder("<").str for name in AGENT.names or () if name != "walls"}


def record_of(store: AgentStore) -> Record:
    worlds = [
        {"map": world.source, "squads": {size: each.record() for size, each in world.classes.items()}, **world.record()}
        for world in store.worlds
    ]
    agents = {name: pack(store.arrays.agents[name], dtype) for name, dtype in _COLUMNS.items()}
    moment = {"clock": float(store.arrays.scene["clock"][0]), "news": store.news}
    return {"agents": agents, "worlds": worlds, "seed": store.arrays.seed, "next_id": store.next_id} | moment


def store_of(record: Record, world_of: Callable[[Any, Record], World]) -> AgentStore:
    worlds = [world_of(saved["map"], saved) for saved in record["worlds"]]
    store = AgentStore(worlds[0], int(record["seed"]), len(unpack(record["agents"]["id"], "<i8")))
    agents = store.arrays.agents
    for name in _COLUMNS.keys() & record["agents"].keys():  # Older formats lack some.
        column = unpack(record["agents"][name], _COLUMNS[name])
        require(column.size == agents[name].size and (name == "best" or np.isfinite(column).all()), "agents")
        agents[name] = column.reshape(agents[name].shape)
    for name in ("radius", "speed", "mass"):
        require(((agents[name] >= LEAST_AMOUNT) & (agents[name] <= MOST_AMOUNT)).all(), "agents")
    require(all(are_nodes(agents[name], len(agents), NONE) for name in ROW_FIELDS), "orders")
    require((agents["mode"] <= STEERING).all() and math.isfinite(record["clock"]), "orders")
    for world, saved in zip(worlds, record["worlds"], strict=True):
        world.share(worlds)
        world.classes = {size: world.new_class(size, each) for size, each in saved["squads"].items()}
        if "unsorted" in saved:  # The rows of agents whose routes a migration has dropped
            require(are_nodes(rows := np.sort(unpack(saved["unsorted"], "<i4")), len(agents)), "sizes")
            enrol(world, sorted_by_size(world, agents["radius"][rows]), rows, agents)
    store.worlds, store.next_id = worlds, record["next_id"]
    store.arrays.scene["clock"], store.news = record["clock"], int(record["news"])
    rows = np.concatenate([np.zeros(0, int), *(each.rows for each in store.classes)])
    require(np.array_equal(np.sort(rows), np.arange(len(agents))), "sizes")
    store.worlds[1:] = [world for world in worlds[1:] if any(len(each.rows) for each in world.classes.values())]
    require(all(each.fits(agents[each.rows]) for each in store.classes), "routes")
    return store
