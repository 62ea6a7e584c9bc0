"""An optional map file on the command line."""

import argparse

import numpy as np

from engine.pathing import MapFlags

from .runner import refuse
from .world import World


class MapFile:
    """Adds the map file and the library's map flags to a parser, and loads what they ask for."""

    def __init__(self, parser: argparse.ArgumentParser) -> None:
        self._parser = parser
        parser.add_argument("map", nargs="?", help="any file that load_map reads (default: a generated map)")
        self._flags = MapFlags(parser)

    def load(self, args: argparse.Namespace) -> World | None:
        """The world in the map file, or None if none was named. Bad input ends the program with one line."""
        if args.map is None:
            if given := self._flags.given(args):
                self._parser.error(f"a map file is needed for {', '.join(given)}")
            return None
        try:
            grid = self._flags.load(args.map, args)
        except (ValueError, OSError, ImportError) as error:
            refuse(self._flags.describe(error))
        if np.isinf(grid.costs).all():
            refuse(f"{args.map} has no walkable cell")
        return World.from_grid(grid)
