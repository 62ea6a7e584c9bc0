"""A level made of polygons: the cheapest path follows the mouse, by roads, a door, a ladder and a drawbridge."""

from importlib.util import find_spec

from ..common.runner import has_display, load_kernels, make_parser, refuse, run_unseen
from .garden import Garden


def main() -> None:
    args = make_parser("mesh", __doc__).parse_args()
    if find_spec("shapely") is None:
        refuse("this demo needs Shapely; pip install shapely")
    load_kernels("mesh", "agents")
    garden = Garden(args.seed)
    if has_display():
        from .view import GardenWindow  # Importing a window's module needs OpenGL.

        GardenWindow(garden).play(args.frames, args.screenshot)
    else:
        garden.is_idle = True
        run_unseen(garden, args.frames, args.screenshot)
    print(garden.summary())


if __name__ == "__main__":
    main()
