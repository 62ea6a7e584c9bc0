"""Tower defence: creeps follow a flow field, and a tower that would seal their route is refused."""

from ..common.runner import has_display, load_kernels, make_parser, run_unseen
from .siege import make_siege


def main() -> None:
    parser = make_parser("tower_defence", __doc__)
    parser.add_argument("--auto", action="store_true", help="let the computer build towers")
    args = parser.parse_args()
    load_kernels("grid")
    game = make_siege(args.seed)
    game.auto_build = args.auto
    if has_display():
        from .view import SiegeWindow  # Importing a window's module needs OpenGL.

        SiegeWindow(game).play(args.frames, args.screenshot)
    else:
        game.auto_build = True
        run_unseen(game, args.frames, args.screenshot)
    print(game.summary())


if __name__ == "__main__":
    main()
