"""A turn-based skirmish: move ranges over terrain, fences and ledges, zones of control, and fog."""

from ..common.runner import has_display, load_kernels, make_parser, run_unseen
from .skirmish import BLUE, make_skirmish


def main() -> None:
    parser = make_parser("tactics", __doc__)
    parser.add_argument("--hex", action="store_true", help="play on hexes")
    parser.add_argument("--auto", action="store_true", help="let the computer play both sides")
    args = parser.parse_args()
    load_kernels("grid")
    game = make_skirmish(args.seed, hexes=args.hex)
    if args.auto:
        game.computer_sides.add(BLUE)
    if has_display():
        from .view import SkirmishWindow  # Importing a window's module needs OpenGL.

        SkirmishWindow(game).play(args.frames, args.screenshot)
    else:
        game.computer_sides.add(BLUE)
        run_unseen(game, args.frames, args.screenshot)
    print(game.summary())


if __name__ == "__main__":
    main()
