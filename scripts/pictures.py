"""Draw the manual's diagrams into docs/images. Every path, fringe and separator in them is the library's own output.

Run it from the root of a clone, as `python -m scripts.pictures`.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import chdir
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pygame

from engine.pathing import Grid, Pathfinder

IMAGES = Path(__file__).parent.parent / "docs" / "images"
PAPER, GROUND, RULE, WALL, INK = "#f6f7f9", "#ffffff", "#d5d9e0", "#454c59", "#1d222b"
BLUE, ORANGE, RED, PURPLE, GREEN = "#1667c7", "#f0a030", "#d1453b", "#9a6bd0", "#2a9d76"
PALE_BLUE, PALE_ORANGE, PALE_GREY = "#d3e4fa", "#fde7c4", "#dfe2e8"

Point = Sequence[float]


class Picture:
    """An SVG drawing. It has a background of its own, so that it reads alike on light and dark pages."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self.shapes: list[str] = []
        self.box(0.5, 0.5, width - 1, height - 1, PAPER, stroke=RULE, rx=8)

    def add(self, tag: str, content: str = "", **attributes: float | str) -> None:
        values = {name: value if isinstance(value, str) else f"{value:g}" for name, value in attributes.items()}
        listed = " ".join(f'{name.replace("_", "-")}="{value}"' for name, value in values.items())
        self.shapes.append(f"<{tag} {listed}>{escape(content)}</{tag}>" if content else f"<{tag} {listed}/>")

    def box(self, x: float, y: float, width: float, height: float, fill: str, **style: float | str) -> None:
        self.add("rect", "", x=x, y=y, width=width, height=height, fill=fill, **style)

    def line(self, points: Iterable[Point], colour: str, width: float) -> None:
        listed = " ".join(f"{x:g},{y:g}" for x, y in points)
        self.add("polyline", points=listed, fill="none", stroke=colour, stroke_width=width, stroke_linejoin="round")

    def dot(self, centre: Point, radius: float, fill: str, stroke: str = INK) -> None:
        self.add("circle", cx=centre[0], cy=centre[1], r=radius, fill=fill, stroke=stroke, stroke_width=2)

    def text(self, x: float, y: float, words: str, anchor: str = "start") -> None:
        self.add("text", words, x=x, y=y, text_anchor=anchor)

    def code(self, x: float, y: float, words: str) -> None:
        self.add("text", words, x=x, y=y, font_family="Menlo, Consolas, DejaVu Sans Mono, monospace", font_weight=700)

    def key(self, x: float, y: float, colour: str, words: str) -> None:
        self.box(x, y - 12, 14, 14, colour, stroke=WALL, stroke_width=0.5)
        self.text(x + 20, y, words)

    def save(self, name: str) -> None:
        size = f'width="{self.width}" height="{self.height}" viewBox="0 0 {self.width} {self.height}"'
        style = f'font-family="Helvetica, Arial, DejaVu Sans, sans-serif" font-size="13" fill="{INK}"'
        lines = [f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>', *self.shapes, "</svg>\n"]
        (IMAGES / name).write_text("\n".join(lines), "utf-8")


class Board:
    """A grid that is drawn in a picture, with its top-left corner at (x, y)."""

    def __init__(self, picture: Picture, grid: Grid, x: float, y: float, tile: float) -> None:
        self.picture, self.x, self.y, self.tile = picture, x, y, tile
        picture.box(x, y, grid.width * tile, grid.height * tile, GROUND, stroke=RULE)
        if tile > 12:
            rules = [f"M{x + tile * column:g} {y:g}v{grid.height * tile:g}" for column in range(1, grid.width)]
            rules += [f"M{x:g} {y + tile * row:g}h{grid.width * tile:g}" for row in range(1, grid.height)]
            picture.add("path", d="".join(rules), stroke=RULE)
        self.paint(cells_of(np.isinf(grid.costs)), WALL)

    def centre(self, cell: Point) -> Point:
        return self.x + (cell[0] + 0.5) * self.tile, self.y + (cell[1] + 0.5) * self.tile

    def paint(self, cells: Iterable[Point], colour: str) -> None:
        side = self.tile
        if squares := [f"M{self.x + x * side:g} {self.y + y * side:g}h{side}v{side}h-{side}z" for x, y in cells]:
            self.picture.add("path", d="".join(squares), fill=colour)

    def trip(self, start: Point, goal: Point, path: Iterable[Point] = ()) -> None:
        """Draw a path, with a dot on the start and a ring on the goal."""
        if points := [self.centre(cell) for cell in path]:
            self.picture.line(points, BLUE, 3)
        self.picture.dot(self.centre(start), 5, INK)
        self.picture.dot(self.centre(goal), 5, GROUND)


def cells_of(mask: Any) -> Any:
    return np.argwhere(mask)[:, ::-1]


def sketch(rows: str, **options: Any) -> Grid:
    """A grid from rows of characters with spaces between them, in which `#` is a wall."""
    return Grid([[mark != "#" for mark in row] for row in rows.split()], **options)


def draw_diagonals() -> None:
    picture = Picture(760, 250)
    for index, rule in enumerate(("never", "no_cut", "cut", "always")):
        grid = sketch("...... ...... ..#... ....#. ...#.. ......", diagonal=rule)
        path, x = Pathfinder(grid).find((0, 0), (5, 5)), 20 + 184 * index
        picture.code(x, 28, f'diagonal="{rule}"')
        Board(picture, grid, x, 40, 28).trip((0, 0), (5, 5), path)
        picture.text(x, 232, f"The path costs {path.cost:.3g}.")
    picture.save("diagonals.svg")


def draw_options() -> None:
    picture = Picture(760, 400)
    grid, start, goal = sketch("...#... ....... ...#... ...#... .......", diagonal="never"), (1, 1), (5, 1)
    door = (3, 1)
    panels: list[tuple[str, dict[str, Any], str]] = [
        ("No options", {}, GROUND),
        ("blocked=[door]", {"blocked": [door]}, RED),
        ("extra={door: 2}", {"extra": {door: 2}}, ORANGE),
        ("extra={door: 9}", {"extra": {door: 9}}, ORANGE),
        ("stop_at=[door]", {"stop_at": [door]}, PURPLE),
        ("within=1", {"within": 1}, GROUND),
        ("max_cost=2", {"max_cost": 2}, GROUND),
        ("… and partial=True", {"max_cost": 2, "partial": True}, GROUND),
    ]
    for index, (title, options, colour) in enumerate(panels):
        x, y = 20 + 184 * (index % 4), 28 + 192 * (index // 4)
        path = Pathfinder(grid).find(start, goal, **options)
        picture.code(x, y, title)
        board = Board(picture, grid, x, y + 12, 24)
        if colour != GROUND:
            board.paint([door], colour)
        board.trip(start, goal, path)
        picture.text(x, y + 154, path.status.name + (f", cost {path.cost:g}" if path else ""))
    picture.save("options.svg")


def draw_fringe() -> None:
    """Show the published search in the middle of one pass, at its end, and early in the next."""
    grid = sketch("........... " * 2 + "......#.... " * 5 + "........... " * 2, diagonal="never")
    start, goal = (3, 4), (9, 4)
    trace = Pathfinder(grid, method="classic").trace(start, goal)
    passes: dict[float, list[tuple[Any, Any, Any]]] = {}
    while not trace.step():
        passes.setdefault(trace.limit, []).append((trace.explored, trace.now, trace.later))
    _, limit, raised, *_ = passes
    panels = [
        (f"1. A pass with limit {limit:g}", passes[limit][len(passes[limit]) // 3]),
        ("2. The last cell of that pass", passes[limit][-1]),
        (f"3. The limit rises to {raised:g}", passes[raised][0]),
    ]
    picture = Picture(760, 300)
    for index, (title, lists) in enumerate(panels):
        x = 20 + 245 * index
        picture.text(x, 28, title)
        board = Board(picture, grid, x, 40, 21)
        for cells, colour in zip(lists, (PALE_GREY, BLUE, ORANGE), strict=True):
            board.paint(cells, colour)
        board.trip(start, goal)
    picture.key(20, 258, BLUE, "now: to be visited in this pass")
    picture.key(265, 258, ORANGE, "later: f is above the limit")
    picture.key(510, 258, PALE_GREY, "expanded")
    picture.text(
        20, 284, "The dot is the start and the ring is the goal. f is the cost so far plus the estimate to go."
    )
    picture.save("fringe.svg")


def draw_hierarchy() -> None:
    """Show a map's separators beside its tree, and the branches that one query climbs."""
    costs = np.ones((22, 32))
    costs[:, 15] = costs[10, :15] = costs[12, 16:] = 0
    costs[3:6, 15] = costs[16:19, 15] = costs[10, 3:7] = costs[12, 24:28] = 1
    costs[3:6, 6:9] = costs[15:18, 21:23] = 0
    grid, start, goal = Grid(costs), (2, 2), (29, 19)
    grid.prepare(hierarchy=True)
    table = grid._search_space.tables.preparation.hierarchy  # No public call shows the tree.
    assert table is not None
    branches, home = table._shape.branches, table._shape.home.reshape(costs.shape)

    picture = Picture(760, 350)
    picture.text(20, 28, "Separators cut the map into leaves.")
    picture.text(400, 28, "A query climbs from both ends until they meet.")
    board = Board(picture, grid, 20, 40, 11)
    ends = {int(home[y, x]): name for (x, y), name in ((start, "start"), (goal, "goal"))}
    climbed = set()
    for branch in ends:
        while branch >= 0:
            climbed.add(branch)
            branch = int(branches["parent"][branch])

    def draw_branch(branch: int, x: float, y: float, spread: float) -> None:
        children = [int(child) for child in branches["children"][branch] if child >= 0]
        for child, child_x in zip(children, (x + spread, x - spread), strict=False):
            picture.line([(x, y), (child_x, y + 62)], *((BLUE, 3) if child in climbed else (WALL, 1)))
            draw_branch(child, child_x, y + 62, spread / 2)
        leaf_colour = PALE_BLUE if branch in ends else GROUND
        colour = (RED, ORANGE, GREEN, PURPLE)[branches["depth"][branch]] if children else leaf_colour
        board.paint(cells_of(home == branch), colour)
        picture.box(x - 15, y - 12, 30, 24, colour, stroke=WALL, rx=4)
        picture.text(x, y + 5, str((home == branch).sum()), "middle")
        if branch in ends:
            picture.text(x, y + 30, ends[branch], "middle")

    draw_branch(0, 570, 62, 86)
    board.trip(start, goal, Pathfinder(grid).find(start, goal))
    for x, colour, words in ((20, RED, "first cut"), (130, ORANGE, "second cuts"), (260, GREEN, "third cuts")):
        picture.key(x, 310, colour, words)
    picture.key(400, 310, PALE_BLUE, "the only leaves that are searched")
    picture.text(20, 334, "Each number counts a branch's cells. The costs between separators are stored in tables.")
    picture.save("hierarchy.svg")


def draw_layers() -> None:
    layers = [
        ("_cli, _shipping", "The fringe command, and packing for wheels and frozen games"),
        ("formats, jit.py", "Readers of map files, and calls for compiled code"),
        ("_movers", "Crowd and Agents, and the planning that they share"),
        ("_queries", "Pathfinder, PathQueue and FlowField"),
        ("_maps", "Grid, HexGrid, Floors, NavMesh, Graph and VoxelGrid"),
        ("_search", "A map's tables, their repair, and the router"),
        ("_core", "Checks of arguments, results, types and saving"),
        ("kernels", "Functions that Numba compiles: arrays in, arrays out"),
    ]
    picture = Picture(760, 370)
    picture.text(20, 28, "A layer imports only from the layers beneath it. Blue is Python, and orange is compiled.")
    for index, (name, job) in enumerate(layers):
        y = 42 + 39 * index
        picture.box(50, y, 690, 34, PALE_ORANGE if name == "kernels" else PALE_BLUE, rx=5)
        picture.code(64, y + 22, name)
        picture.text(230, y + 22, job)
    picture.line([(28, 44), (28, 346)], WALL, 2)
    picture.line([(21, 336), (28, 347), (35, 336)], WALL, 2)
    picture.save("layers.svg")


def draw_tutorial() -> None:
    """Play the tutorial's game for a few seconds, and save a frame."""
    page = (IMAGES.parent / "tutorial.md").read_text("utf-8")
    level, code = ("".join(re.findall(f"```{kind}(.*?)```", page, re.DOTALL)) for kind in ("xml", "python"))
    game: dict[str, Any] = {"__name__": "game"}
    exec(code, game)
    with TemporaryDirectory() as folder, chdir(folder):
        Path("level.tmx").write_text(level, "utf-8")
        grid, agents = game["make_world"]()
    for _ in range(190):
        agents.step(1 / 60)
    screen = pygame.Surface((grid.width * game["TILE"], grid.height * game["TILE"]))
    game["draw"](screen, grid, agents)
    pygame.image.save(screen, IMAGES / "tutorial.png")


if __name__ == "__main__":
    for draw in (draw_diagonals, draw_options, draw_fringe, draw_hierarchy, draw_layers, draw_tutorial):
        draw()
