"""How the record of agents that an earlier release saved is brought up to date."""

import numpy as np

from ..._core.saving import Format, Record, pack, unpack

# Those columns of the agents' format 2 that its migration reads
_OLD_COLUMNS = {"mode": "u1", "is_settled": "u1", "is_cut_off": "u1", "leader": "<i4"} | dict.fromkeys(
    ("stall", "swerve_x", "swerve_y", "lag", "spread", "toll", "offset_x", "offset_y", "within", "speed"), "<f8"
)
_EDITED = 1  # The event that has agents look again for their places
_ZERO_IN_3 = """
    opposed held deference delay pause room stage side bend has_been_there is_barred has_ticket is_in_rank closings
    retries met failures tier since_choice wants_detour is_escaping zone dearest outranked gate onward_x onward_y
    aside_x aside_y turn futile calm patience worth record drift strain
"""
_ZERO_IN_4 = """
    team is_vehicle is_braking is_shoved is_paused resumes has_more own_x own_y sharpness shove_x shove_y shove_time
    drag touches_aim doubts
"""
_RENAMED_IN_6 = {
    "calm": "unneeded",
    "doubts": "edit_flags",
    "drag": "slowdown",
    "gate": "barrier",
    "has_ticket": "has_priority",
    "is_ousted": "has_rival",
    "marshal": "pacesetter",
    "pause": "cooldown",
    "record": "noted_way",
    "room": "goal_kind",
    "spent": "dropped_priority",
    "strain": "straggle",
    "ticket": "priority",
    "toll": "step_price",
}


def _with_unseen_edits(record: Record) -> Record:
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
    columns = {
        "<f4": {name: old[name] for name in ("stall", "swerve_x", "swerve_y", "lag", "spread", "toll")}
        | {"due": zeros},
        "<f8": {"march": old["speed"] * is_formed, "ticket": zeros + 1e300, "spent": zeros - 1e300},
        "<i4": dict.fromkeys(("giving_to", "marshal", "blocker"), zeros - 1),
        "u1": {"has_spot": is_formed, "is_new": restarts, "is_settled": (old["is_settled"] > 0) & ~restarts}
        | {"mode": np.where(restarts, 1, old["mode"]), "is_ousted": ~restarts},
    }
    agents = dict.fromkeys(_ZERO_IN_3.split(), 0) | record["agents"]
    agents |= {name: pack(each, dtype) for dtype in columns for name, each in columns[dtype].items()}

    def upgraded(world: Record) -> Record:
        if "level" in world:
            return world
        rows = [unpack(each["rows"], "<i4") for each in world["squads"].values()]
        return world | {"squads": {}, "unsorted": pack(np.concatenate([zeros[:0], *rows]), "<i4")}

    return record | {"agents": agents, "worlds": list(map(upgraded, record["worlds"])), "clock": 0.0, "news": 0}


def _without_traits(record: Record) -> Record:
    """The agents' format 4 has teams, layers, vehicles, headings, pushes and queued orders.

    On a mesh, routes have costs and links, so all plan again.
    """
    old, worlds = dict(record["agents"]), []
    for world in record["worlds"]:
        if "level" in world:
            rows = np.concatenate(
                [np.zeros(0, int), *(unpack(each["rows"], "<i4") for each in world["squads"].values())]
            )
            for name in ("at", "stop"):
                column = unpack(old[name], "<i4")
                old[name] = pack(np.where(np.isin(np.arange(len(column)), rows), 0, column), "<i4")
            world = {"map": world["map"], "squads": {}, "unsorted": pack(rows, "<i4"), "turn": 0.0}
        worlds.append(world | {"faction": (0, 1)})
    columns: Record = dict.fromkeys(_ZERO_IN_4.split(), 0) | {"layers": 1, "facing_x": 1, "facing_y": 0}
    columns |= {"acceleration": np.inf, "turn_rate": np.inf, "is_obstacle": pack(unpack(old["mode"], "u1") == 2, "u1")}
    return record | {
        "agents": old | columns,
        "worlds": worlds,
        "itineraries": {},
        "news": record["news"] | _EDITED * any("turn" in each for each in worlds),
    }


def _without_heights(record: Record) -> Record:
    """The agents' format 5 gives a height to each agent, point and order."""
    itineraries = {
        key: ([((*order, 0.0), number) for order, number in legs], tuple((*point, 0.0) for point in circuit), *rest)
        for key, (legs, circuit, *rest) in record["itineraries"].items()
    }
    columns = dict.fromkeys(("z", "goal_z", "place_z", "post_z", "aim_z", "height"), 0)
    return record | {"agents": record["agents"] | columns, "itineraries": itineraries}


def _with_old_names(record: Record) -> Record:
    """The agents' format 6 renames some columns, and the key of a world's size classes."""
    agents = {_RENAMED_IN_6.get(name, name): column for name, column in record["agents"].items()}
    worlds = [{"classes" if key == "squads" else key: each for key, each in old.items()} for old in record["worlds"]]
    return record | {"agents": agents, "worlds": worlds}


AGENTS_FORMAT = Format((_with_unseen_edits, _without_turns, _without_traits, _without_heights, _with_old_names))
