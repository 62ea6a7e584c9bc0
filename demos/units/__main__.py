"""Two armies cross a river in opposite directions. Select units and send them, or paint walls in their way."""

import numpy as np

from ..common.map_file import MapFile
from ..common.runner import has_display, load_kernels, make_parser, refuse, run_unseen, whole_number
from ..common.world import World
from .battle import MODES, Battle
from .valley import make_valley

DEFAULT_UNITS = 800


def make_battle(world: World | None, units: int | None, mode: str, seed: int, *, hexes: bool = False) -> Battle:
    """A battle in a loaded world, or in a generated valley if there is none."""
    rng = np.random.default_rng(seed)
    camps = None
    if world is None:
        world, camps = make_valley(rng, units or DEFAULT_UNITS, hexes=hexes)
    land = world.mainland(rng)
    units = units or min(DEFAULT_UNITS, len(land) // 12 + 1)
    return Battle(world, land, camps or world.far_apart(land), units, mode, seed)


def main() -> None:
    parser = make_parser("units", __doc__)
    parser.add_argument("--units", type=whole_number(1), metavar="N", help=f"how many (default: up to {DEFAULT_UNITS})")
    parser.add_argument("--mode", choices=MODES, default="crowd", help="move as a Crowd, or each on its own path")
    parser.add_argument("--hex", action="store_true", help="generate a map of hexes")
    map_file = MapFile(parser)
    args = parser.parse_args()
    if args.hex and args.map:
        parser.error("--hex is for the generated map; to read a file as hexes, use --layout")
    world = map_file.load(args)
    load_kernels("grid", "crowd")
    try:
        battle = make_battle(world, args.units, args.mode, args.seed, hexes=args.hex)
    except ValueError as error:
        refuse(error)
    if has_display():
        from .view import BattleWindow  # Importing a window's module needs OpenGL.

        BattleWindow(battle).play(args.frames, args.screenshot)
    else:
        run_unseen(battle, args.frames, args.screenshot)
    print(battle.summary())


if __name__ == "__main__":
    main()
