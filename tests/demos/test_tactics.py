import pytest

from demos.tactics.skirmish import BLUE, HEALTH, RED, Skirmish, Soldier, make_skirmish

from .sketches import play, world_of


def duel(sketch, red_cell):
    blue, red = Soldier(BLUE, (0, 0)), Soldier(RED, red_cell)
    return Skirmish(world_of(sketch), [blue, red]), blue, red


def test_dear_ground_shortens_a_move_and_a_soldier_moves_once():
    game, blue, _ = duel(".ff......", (8, 0))
    assert not game.move(blue, (4, 0))
    assert game.move(blue, (3, 0))
    assert not game.move(blue, (4, 0))


def test_another_soldier_blocks_a_corridor():
    game, blue, _ = duel("......", (2, 0))
    assert sorted(game.move_range(blue).cells.tolist()) == [[0, 0], [1, 0]]


def test_a_soldier_must_stop_beside_an_enemy():
    game, blue, _ = duel("...... ......", (2, 1))
    assert (1, 0) in game.move_range(blue) and (2, 0) not in game.move_range(blue)


@pytest.mark.parametrize("two_way", [False, True], ids=["ledge", "fence"])
def test_a_fence_hides_an_enemy_and_a_ledge_does_not(two_way):
    world, blue, red = world_of("....."), Soldier(BLUE, (0, 0)), Soldier(RED, (4, 0))
    world.grid.set_edge((1, 0), (2, 0), float("inf"), two_way=two_way)
    game = Skirmish(world, [blue, red])
    assert len(game.move_range(blue)) == 2
    assert game.in_view(BLUE)[0, 4] == game.shoot(blue, red) == (not two_way)


@pytest.mark.parametrize(("sketch", "hits"), [("..~..", True), ("..#..", False), (".......", False)])
def test_shots_cross_water_but_not_walls_or_long_distances(sketch, hits):
    game, blue, red = duel(sketch, (len(sketch) - 1, 0))
    assert game.shoot(blue, red) == hits
    assert red.health == HEALTH - hits


@pytest.mark.parametrize("hexes", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_the_computer_plays_a_game_to_its_end(seed, hexes):
    game = make_skirmish(seed, hexes=hexes)
    game.computer_sides.add(BLUE)
    assert play(game, 200, until=lambda: game.winner)
