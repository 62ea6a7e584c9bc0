import json
from pathlib import Path

from tests.formats.samples import int_grid, ldtk, level, tile_layer, tmx


def test_it_reports_size_walls_costs_and_regions(fringe):
    assert fringe("info level.txt --diagonal never").out.splitlines() == [
        "size     5x2, 10 cells",
        "moves    4-way",
        "tiles    1x1 from origin (0, 0)",
        "walls    3 (30.0%)",
        "rule     the characters # and 0",
        "costs    1 (6 cells), 3 (1 cell)",
        "regions  2 (cells: 5, 2)",
    ]


def test_many_costs_are_given_as_a_range(fringe):
    Path("ramp.txt").write_text("23456789\n")
    assert "from 2 to 9" in fringe("info ramp.txt").out


def test_a_map_of_walls_has_no_costs_or_regions(fringe):
    Path("rock.txt").write_text("##\n")
    assert fringe("info rock.txt").out.splitlines()[-2:] == ["costs    none", "regions  0"]


def test_a_negative_value_can_be_given_a_cost(fringe):
    Path("tiles.csv").write_text("-1,-1,4\n-1,4,4\n")
    assert json.loads(fringe("info --json tiles.csv --cost -1=2 --cost 4=0").out)["cost_counts"] == [[2, 3]]


def test_kinds_are_listed_if_the_map_has_any(fringe):
    Path("a.ldtk").write_text(ldtk(level("One", int_grid([[0, 2, 2]]))))
    assert "kinds    0 (1 cell), 2 (2 cells)" in fringe("info a.ldtk").out.splitlines()
    assert json.loads(fringe("info --json a.ldtk").out)["kind_counts"] == [[0, 1], [2, 2]]


def test_flags_reach_the_readers(fringe):
    Path("a.tmx").write_text(tmx(tile_layer([[1, 0, 0], [0, 0, 0]], "A") + tile_layer([[0, 1, 0], [0, 0, 0]], "B")))
    Path("a.ldtk").write_text(ldtk(level("One", int_grid([[0]])), level("Two", int_grid([[1, 2]]))))

    def walls(words):
        return json.loads(fringe(f"info --json {words}").out)["walls"]

    assert walls("a.tmx --wall-layer A --wall-layer B") == 2
    assert walls("a.tmx --no-walls") == 0
    assert walls("a.ldtk --level Two --cost water=2") == 1
    assert "--level: 'One', 'Two'" in fringe("info a.ldtk").err


def test_it_names_the_rule_and_warns_in_one_line(fringe):
    Path("a.tmx").write_text(tmx(tile_layer([[1, 0, 0]] * 2, "Walls") + tile_layer([[0, 1, 0]] * 2, "Wall tops")))
    for words in ("info a.tmx", "info a.tmx --mesh"):
        said = fringe(words)
        assert "rule     the layer 'Walls'" in said.out.splitlines()
        (line,) = said.err.splitlines()
        assert line.startswith("fringe: warning: a.tmx: ") and line.endswith("with --wall-layer")
    Path("tiles.csv").write_text("-1,-1,4\n")
    assert json.loads(fringe("info --json tiles.csv --empty -1").out)["rule"] == "every value but '-1'"


def test_costs_that_were_not_asked_for_are_pointed_out(fringe):
    mud = tile_layer([[0, 1, 1], [0, 0, 0]], "Mud")
    mud = mud.replace("<data", '<properties><property name="MoveCost" value="2"/></properties><data')
    Path("a.tmx").write_text(tmx(tile_layer([[1, 0, 0], [0, 0, 0]], "Walls") + mud))
    assert "costs    1 (5 cells); to read those in 'movecost', pass --cost-property" in fringe("info a.tmx").out
    assert "costs    1 (3 cells), 2 (2 cells)\n" in fringe("info a.tmx --cost-property MoveCost").out
