import numpy as np
import pytest
import shapely

from demos.common import palette
from demos.mesh.garden import RADII, Garden
from demos.mesh.grounds import BRIDGE, DOOR, LADDER, LAWN, MIRE, WALLS

from ..mesh.oracle import ground_of


@pytest.mark.parametrize("radius", RADII[::3])
def test_the_walker_keeps_clear_while_rocks_move(radius):
    garden, places = Garden(1), set()
    garden.is_idle = True
    garden.set_radius(radius)
    for _ in range(90):
        garden.update(0.1)
        grounds, rocks = garden.grounds, [rock.outline for rock in garden.rocks]
        ground = ground_of(
            [LAWN, *[BRIDGE] * grounds.is_bridge_down], WALLS + rocks + [DOOR] * (not grounds.is_door_open)
        )
        path = garden.finder.find(garden.walker, garden.target, partial=True)
        legs = np.stack([path.points[:-1], path.points[1:]], axis=1)[~path.links]
        walk = shapely.GeometryCollection([shapely.Point(garden.walker), *shapely.linestrings(legs)])
        assert ground.buffer(1e-9).covers(walk) and ground.boundary.distance(walk) >= radius - 1e-9
        places.add(tuple(garden.walker))
    assert len(places) > 10


def test_keys_work_the_door_and_the_bridge_and_the_walker_climbs(sit_at):
    from demos.mesh.view import WATER, GardenWindow

    player = sit_at(GardenWindow(garden := Garden(0)))
    garden.walker = np.array([8.0, 13.0])
    player.hover((31, 19))

    def crossed():
        route = shapely.LineString(garden.route)
        parts = shapely.Polygon(DOOR), shapely.Point(LADDER[0]), shapely.Polygon(BRIDGE), shapely.Polygon(MIRE)
        return shapely.intersects(route, parts).tolist()

    assert crossed() == [True, False, True, False]
    player.press("o")
    assert crossed() == [False, True, True, False]
    player.press("b")
    assert crossed() == [False, True, False, True] and player.colour_at((24, 9)) == WATER[:3]
    player.click((17.5, 5), "right")
    player.wait(3)
    assert garden.walker == pytest.approx((17.5, 5), abs=0.05)


def test_the_pack_climbs_and_wades_when_the_door_is_shut_and_the_bridge_is_up():
    garden = Garden(0)
    garden.grounds.switch_door()
    garden.grounds.switch_bridge()
    agents = garden.chase.agents
    assert (agents.positions[:, 0] < 13).sum() >= 5
    for _ in range(60 * 30):
        agents.step(1 / 30)
    assert (agents.positions[:, 0] > 29).all()


def test_the_pack_follows_a_player_who_runs(sit_at):
    from pyglet.window import key

    from demos.mesh.view import GardenWindow

    player = sit_at(GardenWindow(garden := Garden(0)))
    player.window.held_keys.on_key_press(key.W, 0)
    player.window.advance(0.5)
    player.window.held_keys.on_key_release(key.W, 0)
    player.window.advance(0)
    player.wait(20)
    x, y = garden.chase.agents.positions[0]
    assert y < 10 and len(garden.chase.agents.near((x, y), 6)) == 51
    assert player.colour_at((x, y)) == palette.WHITE[:3]


def test_a_player_points_drags_walks_and_resizes(sit_at):
    from demos.mesh.view import STONE, GardenWindow

    player = sit_at(GardenWindow(garden := Garden(0)))
    player.hover((3.5, 16))
    assert garden.route == pytest.approx(np.array([(3.5, 6), (3.5, 16)]), abs=0.05)
    assert player.colour_at((3.5, 11)) == pytest.approx(palette.GOLD[:3], abs=20)
    player.drag(garden.rocks[-1].outline.mean(axis=0), (3.5, 11))
    player.hover((3.5, 16))
    assert player.colour_at((3.5, 11)) == STONE[:3] and len(garden.route) > 2
    narrow = garden.cost
    player.press("plus")
    player.press("m")
    assert garden.cost > narrow and player.window.shows_mesh
    player.click((3.5, 16), "right")
    player.wait(2)
    assert garden.walker == pytest.approx((3.5, 16), abs=0.05)
