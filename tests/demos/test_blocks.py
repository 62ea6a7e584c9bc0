import numpy as np
import pytest

from demos.blocks.colony import Colony
from demos.blocks.island import make_island
from demos.blocks.land import Block, Land, as_cell
from demos.blocks.orbit import Orbit
from demos.blocks.shapes import COLOURS, chunk_faces


def lawn(walkers=2, fliers=1):
    """A strip of 20 by 3 columns, three blocks deep, with a camp at each end."""
    blocks = np.zeros((9, 3, 20), np.uint8)
    blocks[:3] = Block.GRASS
    return Colony(Land(blocks), [(1, 1, 3), (18, 1, 3)], walkers=walkers, fliers=fliers)


def play(colony, seconds):
    for _ in range(round(seconds * 20)):
        colony.update(0.05)


@pytest.mark.parametrize("seed", range(8))
def test_on_the_island_everyone_gets_about_and_keeps_out_of_the_blocks(seed):
    colony = Colony(*make_island(seed), seed=seed)
    colony.is_auto, blocks = True, colony.land.blocks
    for _ in range(600):
        colony.update(0.05)
        x, y, z = colony.walkers.crowd.cells.T
        assert not blocks[z, y, x].any() and not blocks[z + 1, y, x].any()
        assert not np.isin(blocks[z - 1, y, x], [Block.AIR, Block.WATER, Block.LEAVES]).any()
        assert not blocks[tuple(colony.fliers.centres().astype(int).T[::-1])].any()
    assert colony.walkers.arrivals > 30 and colony.edits > 40 and colony.fliers.replans > 0
    assert (colony.land.world.blocks_at(np.argwhere(np.ones(blocks.shape))[:, ::-1]) == blocks.ravel()).all()


def test_a_wall_stops_walkers_until_a_step_is_dug_in_it():
    colony = lawn(fliers=0)
    walkers = colony.walkers
    walkers.crowd.place(walkers.ids, [(3, 0, 3), (3, 2, 3)])
    for y, z in np.ndindex(3, 2):
        colony.build((10, y, 3 + z))
    play(colony, 10)
    assert walkers.crowd.stuck.all() and (walkers.crowd.cells[:, 0] < 10).all()
    assert "2 with no way" in colony.summary()
    before = walkers.arrivals
    colony.dig((10, 1, 4))
    play(colony, 8)
    assert walkers.arrivals >= before + 2


def test_a_walker_and_a_camp_sink_when_their_ground_is_dug_and_no_one_is_built_over():
    colony = lawn(walkers=1, fliers=0)
    walkers = colony.walkers
    walkers.crowd.place(walkers.ids, (8, 1, 3))
    assert [colony.can_build((8, 1, z)) for z in range(2, 7)] == [False, False, False, True, True]
    for cell in ((8, 1, 2), (1, 1, 2), (5, 1, 0)):
        colony.dig(cell)
    assert (walkers.crowd.cells.tolist(), colony.edits) == ([[8, 1, 2]], 2)
    assert walkers.map.is_open(walkers.camps).all()
    play(colony, 4)
    assert walkers.arrivals == 1


def test_a_flier_finds_another_way_only_when_its_route_is_built_over():
    colony = lawn()
    (flier,) = colony.fliers.flock
    flier.position, flier.route = np.array([0.0, 1, 6]), np.array([(0, 1, 6)])
    colony.fliers.send(flier, (19, 1, 6))
    play(colony, 0.5)
    assert not colony.can_build(as_cell(flier.route[0]))
    colony.build((12, 1, 8))
    assert colony.fliers.replans == 0
    colony.build((12, 1, 6))
    play(colony, 0.1)
    assert colony.fliers.replans == 1
    assert flier.route[-1].tolist() == [19, 1, 6] and [12, 1, 6] not in flier.route.tolist()


@pytest.mark.parametrize(("cell", "count"), [((20, 20, 5), 1), ((0, 0, 4), 1), ((31, 20, 5), 2), ((16, 16, 5), 4)])
def test_an_edit_marks_the_chunks_whose_faces_change_and_no_others(cell, count):
    land = Land(np.pad(np.ones((cell[2] + 1, 48, 48), np.uint8), [(0, 20), (0, 0), (0, 0)]))
    before = {corner: chunk_faces(land.blocks, corner) for corner in land.stale}
    land.stale.clear()
    land.set_block(as_cell(np.add(cell, (0, 0, 1))), Block.BRICK)
    assert land.stale == {at for at, old in before.items() if not np.array_equal(old, chunk_faces(land.blocks, at))}
    assert len(land.stale) == count


def test_faces_look_outward_and_enclose_the_blocks():
    blocks = (np.random.default_rng(0).random((5, 6, 7)) < 0.5).astype(np.uint8)
    triangles = chunk_faces(blocks, (0, 0, 0))[:, :3].reshape(-1, 3, 3)
    assert np.linalg.det(triangles).sum() / 6 == pytest.approx(blocks.sum(), abs=1e-3)


def test_the_ray_through_a_faces_pixel_hits_that_face():
    land, orbit = lawn().land, Orbit(window_size=(800, 500))
    orbit.show(land.size)
    assert land.first_hit(orbit.eye, orbit.ray(orbit.to_pixels((7.5, 1.5, 3)))) == ((7, 1, 2), (7, 1, 3))
    assert land.first_hit(orbit.eye, orbit.ray(orbit.to_pixels((7.5, 0, 1.5)))) == ((7, 0, 1), (7, -1, 1))
    assert land.first_hit(orbit.eye, orbit.ray((400, 0))) is None


def test_the_mouse_builds_digs_and_turns_the_camera(sit_at):
    from demos.blocks.view import ColonyWindow

    colony = lawn(walkers=1, fliers=0)
    colony.walkers.crowd.place(colony.walkers.ids, (2, 2, 3))
    player = sit_at(ColonyWindow(colony))
    player.click((9.5, 1.5, 3), "right")
    player.point((5, 5))
    assert colony.land.block_at((9, 1, 3)) == Block.BRICK
    assert player.colour_at((9.5, 1.5, 4)) == pytest.approx(COLOURS[Block.BRICK], rel=0.06)
    player.click((9.5, 1.5, 4))
    assert colony.land.block_at((9, 1, 3)) == Block.AIR
    eye = player.window.orbit.eye
    player.drag((9, 1, 3), (14, 1, 3), "middle")
    assert player.window.orbit.eye[0] < eye[0] - 1
