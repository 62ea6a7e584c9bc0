"""Wrong calls on meshes and agents."""

import copy

import numpy as np

from engine.pathing import Agents, NavMesh, Pathfinder, PathQueue

from .misuse import NEVER_RIGHT, ODD, WRONG

POINT, POINTS, AMOUNT, TRIANGLE = ("points", (1, 1)), ("points", [(2, 2)]), ("amount", 1), [(1, 1), (2, 1), (1, 2)]


def mesh_calls(mesh):
    finder, ends = Pathfinder(mesh), {"a": POINT, "b": POINTS}
    options = {"partial": ("flag", True), "max_cost": AMOUNT}
    return [
        (NavMesh, {"walkable": ("other", TRIANGLE), "obstacles": ("other", []), "radius": ("amount", 0.1)}),
        *((call, {"polygon": ("other", TRIANGLE)}) for call in (mesh.add_obstacle, mesh.add_door, mesh.add_ground)),
        (mesh.add_area, {"polygon": ("other", TRIANGLE), "cost": ("price", 2), "kind": ("kind", 1)}),
        *((getattr(mesh, f"remove_{role}"), {"id": ("ids", [])}) for role in ("obstacle", "door", "ground", "area")),
        (mesh.set_open, {"id": ("ids", []), "is_open": ("flag", True)}),
        (mesh.add_link, {**ends, "cost": ("other", 1), "two_way": ("flag", True), "kind": ("kind", 1)}),
        (mesh.remove_link, ends),
        (mesh.for_costs, {"factors": ("factors", {1: 2})}),
        (mesh.random_points, {"n": ("count", 1), "seed": ("count", 1)}),
        (mesh.for_radius, {"r": AMOUNT}),
        (mesh.prepare, {"max_bytes": ("count", 10**9)}),
        (mesh.contains, {"points": POINTS}),
        (mesh.nearest_open, {"points": POINTS}),
        *((call, ends) for call in (mesh.connected, mesh.line_of_sight, mesh.raycast)),
        (finder.find, {"start": POINT, "goal": POINT, **options}),
        (finder.find_nearest, {"start": POINT, "goals": POINTS, **options}),
        (finder.find_many, {"starts": POINTS, "goals": POINTS, **options}),
        (finder.distances, {"sources": POINTS, "targets": POINTS}),
        (PathQueue(mesh).request, {"start": POINT, "goal": POINT, **options}),
    ]


def agent_calls(agents):
    ids, trait = ("ids", agents.ids[:1]), ("amount", 0.5)
    return [
        (Agents, {"world": ("other", NavMesh(TRIANGLE)), "seed": ("count", 1)}),
        (agents.add, {"points": POINTS, "radius": ("other", 0.4), "speed": ("other", 1), "mass": ("other", 1)}),
        (agents.move_to, {"ids": ids, "goals": POINT, "within": trait, "formation": ("flag", True)}),
        (agents.follow, {"ids": ids, "targets": ("ids", agents.ids[1:2]), "within": trait}),
        (agents.steer, {"ids": ids, "velocities": POINT}),
        (agents.place, {"ids": ids, "points": POINT}),
        (agents.set_speed, {"ids": ids, "speed": ("other", 1)}),
        (agents.near, {"point": POINT, "distance": AMOUNT}),
        (agents.path, {"id": ids}),
        (agents.step, {"dt": ("amount", 0.1)}),
        *((call, {"ids": ids}) for call in (agents.hold, agents.stop, agents.remove)),
    ]


def spoil(calls, rng, values_for):
    """Make each call with one argument replaced. Yields those that are taken."""
    for function, arguments in calls:
        values = values_for(arguments[name := rng.choice(list(arguments))][0])
        value = values[rng.integers(len(values))]
        try:
            function(**{key: right for key, (_, right) in arguments.items()} | {name: value})
        except (ValueError, TypeError) as error:
            assert 0 < len(str(error)) < 1000, (function, name, value)
        except Exception as error:
            error.add_note(f"from {function} with {name}={value!r:.200}")
            raise
        else:
            yield function, name, value


def misuse(subject, calls_of, rng):
    """Wrong values are refused. Odd ones may be taken, so they go to a copy, which is returned."""
    taken = list(spoil(calls_of(subject), rng, lambda kind: NEVER_RIGHT + WRONG[kind]))
    assert not taken, taken
    list(spoil(calls_of(twin := copy.deepcopy(subject)), rng, lambda _: ODD))
    return twin


def misuse_mesh(mesh, rng):
    Pathfinder(misuse(mesh, mesh_calls, rng)).find((1, 1), (9, 9), partial=True)


def misuse_agents(agents, rng):
    (twin := misuse(agents, agent_calls, rng)).step(0.1)
    assert np.isfinite(twin.positions).all()
