"""A world of blocks: dig and build while walkers and fliers find their way."""

from ..common.runner import has_display, load_kernels, make_parser, run_unseen
from .colony import Colony
from .island import make_island


def main() -> None:
    parser = make_parser("blocks", __doc__)
    parser.add_argument("--auto", action="store_true", help="let the computer dig and build")
    args = parser.parse_args()
    load_kernels("voxels")
    colony = Colony(*make_island(args.seed), seed=args.seed)
    if has_display():
        from .view import ColonyWindow  # Importing a window's module needs OpenGL.

        colony.is_auto = args.auto
        ColonyWindow(colony).play(args.frames, args.screenshot)
    else:
        colony.is_auto = True
        run_unseen(colony, args.frames, args.screenshot)
    print(colony.summary())


if __name__ == "__main__":
    main()
