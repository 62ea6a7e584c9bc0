"""Watch one search slowly: the `now` and `later` lists, the cells explored and the rising limit."""

import numpy as np

from ..common.landscape import countryside
from ..common.layout import as_cell
from ..common.map_file import MapFile
from ..common.runner import has_display, load_kernels, make_parser, run_unseen
from ..common.world import Terrain, World
from .replay import METHODS, Method, Replay

WIDTH, HEIGHT = 72, 52


def make_replay(world: World | None, method: Method | None, seed: int, *, weighted: bool = False) -> Replay:
    """A search across a loaded world, or across generated caves if there is none."""
    rng = np.random.default_rng(seed)
    if world is None:
        terrain = countryside(rng, WIDTH, HEIGHT, feature=10, rock=0.3)
        if not weighted:
            terrain[terrain != Terrain.WALL] = Terrain.GRASS
        world = World.from_terrain(terrain)
    land = world.mainland(rng)
    a, b = np.array(world.far_apart(land))
    start, goal = (as_cell(world.nearest(land, a + (b - a) * share, 1)[0]) for share in (0.1, 0.9))
    return Replay(world, start, goal, method)


def main() -> None:
    parser = make_parser("search", __doc__)
    parser.add_argument("--method", choices=METHODS, help="play only this one (default: each in turn)")
    parser.add_argument("--terrain", action="store_true", help="put forest and marsh on the generated map")
    map_file = MapFile(parser)
    args = parser.parse_args()
    if args.terrain and args.map:
        parser.error("--terrain is for the generated map; to give a file's cells costs, use --cost")
    world = map_file.load(args)
    load_kernels("grid")
    replay = make_replay(world, args.method, args.seed, weighted=args.terrain)
    if has_display():
        from .view import ReplayWindow  # Importing a window's module needs OpenGL.

        ReplayWindow(replay).play(args.frames, args.screenshot)
    else:
        run_unseen(replay, args.frames, args.screenshot)
    print(replay.summary())


if __name__ == "__main__":
    main()
