"""The options of `load_map`, as flags."""

from __future__ import annotations

import argparse
import inspect
import math
import os
import re
from typing import Any, get_args

from .._core.types import Diagonal, Layout, Wrap
from .._maps.grid.grid import Grid
from .._maps.grid.hexgrid import HexGrid
from ._load import load_map

_, *_KEYWORDS = inspect.signature(load_map).parameters
_FLAGS = {keyword: "--" + keyword.replace("_", "-") for keyword in _KEYWORDS} | {
    "costs": "--cost",
    "wall_layers": "--wall-layer",
    "wall_layers=[]": "--no-walls",
    "wall_shapes=True": "--wall-shapes",
    "wall_shapes=False": "--no-wall-shapes",
    "fences=False": "--no-fences",
    "header=True": "--header",
    "header=False": "--no-header",
}


class MapFlags:
    """A set of `argparse` flags for the options of `load_map`, like those of the `fringe` command.

    Args:
        parser: The parser to add the flags to.
    """

    def __init__(self, parser: argparse.ArgumentParser) -> None:
        switch = argparse.BooleanOptionalAction
        add = parser.add_argument_group("movement").add_argument
        add("--diagonal", choices=get_args(Diagonal), help="when a diagonal step is allowed (no_cut)")
        add("--diagonal-cost", type=float, metavar="N", help="the length of a diagonal step, from 1 to 2 (sqrt 2)")
        add("--wrap", choices=get_args(Wrap), help="join opposite edges of the map")
        add("--layout", choices=get_args(Layout), help="treat the cells as hexagons")

        add = parser.add_argument_group(
            "reading the map", "Repeat --cost, --wall-layer or --wall-class for several."
        ).add_argument
        about = "the cost of a letter, value, name or colour; 0 is a wall"
        add("--cost", dest="costs", action="append", type=_cost_entry, metavar="KEY=COST", help=about)
        add("--wall-property", metavar="NAME", help="Tiled: the property that marks a wall")
        add("--wall-layer", dest="wall_layers", action="append", metavar="NAME", help="Tiled: a layer of walls")
        about = "Tiled: the class of tiles, or the class or name of objects, that are walls"
        add("--wall-class", action="append", metavar="NAME", help=about)
        add("--walkable-property", metavar="NAME", help="Tiled: the property that is false on a wall")
        add("--fences", action=switch, help="Tiled: whether a line between cells is a fence, or else blocks cells")
        add("--wall-shapes", action=switch, help="Tiled: whether tiles' collision shapes are walls")
        add("--no-walls", dest="wall_layers", action="store_const", const=[], help="Tiled: accept a map with no walls")
        add("--cost-property", metavar="NAME", help="Tiled: the property that holds a cost")
        add("--kind-property", metavar="NAME", help="Tiled: the property that holds a kind of ground")
        add("--world", metavar="NAME", help="LDtk: the world")
        add("--level", metavar="NAME", help="LDtk: the level, or all")
        add("--depth", type=int, metavar="N", help="LDtk: the depth of the levels")
        add("--layer", metavar="NAME", help="LDtk: the IntGrid layer")
        add("--threshold", type=float, metavar="N", help="images: darker than this, out of 255, is a wall (128)")
        add("--header", action=switch, help="CSV maps: whether the first row labels the columns")
        add("--empty", metavar="VALUE", help="CSV maps: the value of an open cell; any other is a wall")

    def given(self, args: argparse.Namespace) -> list[str]:
        """Return a list of the map flags that were used in the parsed arguments."""
        return [_FLAGS[keyword] for keyword in _KEYWORDS if getattr(args, keyword) is not None]

    def load(self, file: str | os.PathLike[str], args: argparse.Namespace) -> Grid | HexGrid:
        """Call `load_map` on a file, with the options that the parsed flags ask for."""
        return load_map(file, **options_in(args))

    def describe(self, error: Exception) -> str:
        """Return an error or a warning from `load` as one line, which names flags in place of options."""
        if isinstance(error, OSError) and error.filename:
            return f"{error.filename}: {error.strerror}"
        line = " ".join(str(error).splitlines())
        return re.sub(r"`([^`]+)`", lambda match: _FLAGS.get(match[1], match[0]), line)


def options_in(args: argparse.Namespace) -> dict[str, Any]:
    return {keyword: getattr(args, keyword) for keyword in _KEYWORDS} | {"costs": args.costs and dict(args.costs)}


def _cost_entry(text: str) -> tuple[str, float]:
    key, equals, cost = text.rpartition("=")
    try:
        value = float(cost)
    except ValueError:
        value = math.nan
    if not equals or math.isnan(value):
        raise argparse.ArgumentTypeError(f"expected KEY=COST, such as W=3, not {text!r}")
    return re.sub(r"^ (?=-)", "", key), value  # The `fringe` command puts that space there.
