"""Two armies meet at a river. Select units and send them, or paint walls in their way."""

import numpy as np

from engine.pathing import Grid

from ..common.map_file import MapFile
from ..common.runner import has_display, load_kernels, make_parser, refuse, run_unseen, whole_number
from ..common.world import World
from .battle import MODES, Battle
from .campaign import Campaign
from .realm import make_realm, realm_of
from .valley import make_valley

DEFAULT_UNITS, DEFAULT_AGENTS = 800, 240


def make_battle(world: World | None, units: int | None, mode: str, seed: int, *, hexes: bool = False) -> Battle:
    """A battle in a loaded world, or in a generated valley if there is none."""
    rng = np.random.default_rng(seed)
    camps = None
    if world is None:
        world, camps = make_valley(rng, units or DEFAULT_UNITS, hexes=hexes)
    land = world.mainland(rng)
    units = units or min(DEFAULT_UNITS, len(land) // 12 + 1)
    return Battle(world, land, camps or world.far_apart(land), units, mode, seed)


def make_campaign(world: World | None, units: int | None, seed: int) -> Campaign:
    """A campaign of agents in a loaded world, or on a generated map if there is none. Only the latter has a gate."""
    rng = np.random.default_rng(seed)
    realm = make_realm(rng, units or DEFAULT_AGENTS) if world is None else realm_of(rng, world)
    return Campaign(realm, units or min(DEFAULT_AGENTS, len(realm.land) // 12 + 1), seed)


def main() -> None:
    parser = make_parser("units", __doc__)
    parser.add_argument("--units", type=whole_number(1), metavar="N", help="how many (default: some hundreds)")
    parser.add_argument(
        "--mode", choices=("agents", *MODES), help="as Agents (the default on squares), a Crowd, or on lone paths"
    )
    parser.add_argument("--hex", action="store_true", help="generate a map of hexes")
    map_file = MapFile(parser)
    args = parser.parse_args()
    if args.hex and args.map:
        parser.error("--hex is for the generated map; to read a file as hexes, use --layout")
    world = map_file.load(args)
    is_plain = not args.hex and (world is None or (isinstance(world.grid, Grid) and not world.grid.wrap))
    mode = args.mode or ("agents" if is_plain else "crowd")
    if mode == "agents" and not is_plain:
        parser.error("--mode agents needs a map of squares that does not wrap")
    load_kernels("grid", "agents" if mode == "agents" else "crowd")
    game: Campaign | Battle
    try:
        if mode == "agents":
            game = make_campaign(world, args.units, args.seed)
        else:
            game = make_battle(world, args.units, mode, args.seed, hexes=args.hex)
    except ValueError as error:
        refuse(error)
    if has_display():
        from .campaign_view import CampaignWindow  # Importing a window's module needs OpenGL.
        from .view import BattleWindow

        (CampaignWindow(game) if isinstance(game, Campaign) else BattleWindow(game)).play(args.frames, args.screenshot)
    else:
        run_unseen(game, args.frames, args.screenshot)
    print(game.summary())


if __name__ == "__main__":
    main()
