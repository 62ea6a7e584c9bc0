import numpy as np
import pytest
import shapely

from demos.common import palette
from demos.mesh.garden import LAWN, RADII, WALLS, Garden

from ..mesh.oracle import ground_of


@pytest.mark.parametrize("radius", RADII[::3])
def test_the_walker_keeps_clear_while_rocks_move(radius):
    garden, places = Garden(1), set()
    garden.is_idle = True
    garden.set_radius(radius)
    for _ in range(60):
        garden.update(0.1)
        ground, route = ground_of([LAWN], [*WALLS, *(rock.outline for rock in garden.rocks)]), garden.route
        walk = shapely.LineString([garden.walker, *route])
        assert ground.buffer(1e-9).covers(walk) and ground.boundary.distance(walk) >= radius - 1e-9
        places.add(tuple(garden.walker))
    assert len(places) > 10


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
    narrow = garden.length
    player.press("plus")
    player.press("m")
    assert garden.length > narrow and player.window.shows_mesh
    player.click((3.5, 16), "right")
    player.wait(2)
    assert garden.walker == pytest.approx((3.5, 16), abs=0.05)
