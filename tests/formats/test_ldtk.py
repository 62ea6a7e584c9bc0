import json

import pytest

from engine.pathing import MapFormatError, load_map

from .samples import int_grid, ldtk, level, sketch

CAVE = level("Cave", {"__identifier": "Things", "__type": "Entities"}, int_grid([[0, 1, 2], [3, 0, 0]]))
TOWN = level("Town", int_grid([[1, 0]]), int_grid([[0, 1]], "Roofs"))


@pytest.mark.parametrize("name", ["a.ldtk", "a.json"])
def test_the_only_int_grid_needs_no_options(save, name):
    assert sketch(load_map(save(name, "\ufeff" + ldtk(CAVE)))) == ".##/#.."


def test_a_table_gives_costs_by_value_or_name(save):
    assert sketch(load_map(save("a.ldtk", ldtk(CAVE)), costs={"water": 4, 3: 1, "0": 2})) == "2#4/.22"


def test_values_are_kinds_whether_or_not_they_are_walls(save):
    grid = load_map(save("a.ldtk", ldtk(CAVE)), costs={"water": 1})
    assert grid.kinds.tolist() == [[0, 1, 2], [3, 0, 0]]
    assert (sketch(grid), sketch(grid.for_costs({0: 0, 1: 2}))) == (".#./#..", "##./###")
    assert load_map(save("a.ldtk", ldtk(CAVE)), costs={}, layout="odd-r").kinds.tolist() == grid.kinds.tolist()


def test_a_value_that_no_kind_can_hold_is_the_last_kind(save):
    grid = load_map(save("a.ldtk", ldtk(level("A", int_grid([[254, 256, 1000]])))), costs={256: 2})
    assert (grid.kinds.tolist(), sketch(grid)) == ([[254, 255, 255]], "#2#")


def test_a_whole_world_has_the_kinds_of_its_levels(save):
    levels = level("A", int_grid([[2, 0]])) | {"worldX": 0}, level("B", int_grid([[3]])) | {"worldX": 24}
    assert load_map(save("a.ldtk", ldtk(*levels)), level="all", costs={}).kinds.tolist() == [[2, 0, 0, 3]]


@pytest.mark.parametrize("choice", ["Town", "town", 1])
def test_level_and_layer_choose(save, choice):
    assert sketch(load_map(save("a.ldtk", ldtk(CAVE, TOWN)), level=choice, layer="Roofs")) == ".#"


def test_a_world_is_needed_only_where_level_names_repeat(save):
    worlds = [
        {"identifier": "Day", "levels": [CAVE, TOWN]},
        {"identifier": "Night", "levels": [level("Cave", int_grid([[1]]))]},
    ]
    file = save("a.ldtk", ldtk(worlds=worlds))
    assert sketch(load_map(file, level="Town", layer="Ground")) == "#."
    assert sketch(load_map(file, world="Night")) == "#"
    with pytest.raises(MapFormatError, match="choose its world"):
        load_map(file, level="Cave")


def test_a_level_may_be_in_its_own_file(save):
    project = save("a.ldtk", ldtk(CAVE | {"layerInstances": None, "externalRelPath": "a/Cave.ldtkl"}))
    with pytest.raises(MapFormatError, match=r"'a/Cave\.ldtkl' is missing"):
        load_map(project)
    own_file = save("a/Cave.ldtkl", json.dumps(CAVE))
    assert sketch(load_map(project)) == sketch(load_map(own_file)) == ".##/#.."


def test_old_projects_list_only_painted_cells(save):
    layer = int_grid([[0, 0, 0]], intGrid=[{"coordId": 2, "v": 0}])
    del layer["intGridCsv"]
    assert sketch(load_map(save("a.ldtk", ldtk(level("Old", layer))))) == "..#"


def test_positions_are_the_levels_pixels(save):
    grid = load_map(save("a.ldtk", ldtk(level("A", int_grid([[0], [1]], __pxTotalOffsetX=3, __pxTotalOffsetY=1)))))
    assert grid.to_world((0, 0)).tolist() == [7, 5]
    assert grid.to_world((0, 0), y_up=True).tolist() == [7, 11]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (ldtk(CAVE, TOWN), {}, "`level`: 'Cave', 'Town'"),
        (ldtk(TOWN), {}, "`layer`: 'Ground', 'Roofs'"),
        (ldtk(CAVE), {"level": "Moon"}, "no level 'Moon'; found 'Cave'"),
        (ldtk(CAVE), {"costs": {"lava": 0}}, "'lava'; its names are 'Rock', 'Water'"),
        (ldtk(level("Bare")), {}, "no IntGrid layer"),
        (ldtk(level("Short", int_grid([[0, 1]], __cHei=2))), {}, "2 values for 2x2"),
        (ldtk(level("Huge", int_grid([[0]], __cWid=30_000, __cHei=30_000))), {}, "30,?000"),
        (ldtk(CAVE)[:200], {}, r"line \d+: broken JSON"),
    ],
    ids=range(8),
)
def test_errors_say_what_is_there(save, text, options, cause):
    with pytest.raises(MapFormatError, match=cause):
        load_map(save("a.ldtk", text), **options)


@pytest.mark.parametrize(
    ("name", "choice", "size"),
    [
        ("Typical_TopDown_example.ldtk", "World_Level_0", (32, 16)),
        ("SeparateLevelFiles.ldtk", "World_Level_2", (15, 15)),
        ("multiWorldsTest.ldtk", "Free2D_Level_0", (16, 32)),
        ("v0.9.3/AutoLayers_1_basic.ldtk", None, (37, 22)),
    ],
)
def test_real_projects_load(data_dir, name, choice, size):
    grid = load_map(data_dir / "ldtk" / name, level=choice)
    assert (grid.width, grid.height) == size
