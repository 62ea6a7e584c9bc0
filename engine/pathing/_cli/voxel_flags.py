"""Reading a map as a world of voxels, for fliers or for walkers."""

import argparse
import re
from typing import Any

import numpy as np

from .._core.types import Cell3, Mask
from .._maps.surface.walker_map import WalkerMap
from .._maps.voxels.frame import AXES
from .._maps.voxels.voxel_grid import VoxelGrid
from ..formats._flags import options_in
from ..formats._voxels import is_voxel_file, load_voxels

_READING = {"origin": "--origin", "margin": "--margin", "hidden": "--with-hidden", "model": "--model"}
_BAKING = {"cell_size": "--cell-size", "cell_height": "--cell-height", "max_slope": "--max-slope", "up": "--up"}
_READING |= _BAKING
_WALKING = {"height": "--height", "climb": "--climb", "drop": "--drop", "climb_cost": "--climb-cost"}
_SHARED = {"radius": "--radius", "costs": "--cost", "diagonal": "--diagonal"}  # Walkers take these as flat maps do.
_FLAT = {"mesh": "--mesh", "picture": "--picture"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = "Paths are a flier's without --walk. Walkers also take --radius, --diagonal and --cost KIND=COST."
    add = parser.add_argument_group("voxels", about).add_argument
    add("--walk", action="store_true", default=None, help="walk on top of the blocks")
    add("--height", type=float, metavar="N", help="the air that a walker needs (2)")
    add("--climb", type=float, metavar="N", help="how far up a step may lead (1)")
    add("--drop", type=float, metavar="N", help="how far down a step may lead (3)")
    add("--climb-cost", type=float, metavar="N", help="what each unit of height gained adds (0.5)")
    add("--margin", type=_margin, metavar="N", help="cells of air to add on each side, or X,Y,Z (.vox: 8; others: 0)")
    add("--origin", metavar="X,Y,Z", help="the cell for the lowest corner of what the file holds")
    add("--with-hidden", dest="hidden", action="store_true", default=None, help=".vox: read what is hidden too")
    add("--model", type=int, metavar="N", help=".vox: read only this model, counted from 0")
    add("--cell-size", type=float, metavar="N", help="models: the width of a voxel, in the model's units")
    add("--cell-height", type=float, metavar="N", help="models: the height of a voxel (its width)")
    add("--max-slope", type=float, metavar="DEGREES", help="models: the steepest face that can be stood on (45)")
    add("--up", choices=list(AXES), help="models: the axis that points up (y)")


def is_wanted(args: argparse.Namespace) -> bool:
    """Does the map's file hold voxels? If not, the flags for them are refused."""
    if is_voxel_file(args.map):
        return True
    for flag in _given(args, {"walk": "--walk"} | _WALKING | _READING):
        raise ValueError(f"{flag} applies only to voxels, which are read from models, .vox, .3dmap and 3-D .npy")
    return False


def load(args: argparse.Namespace) -> tuple[VoxelGrid, VoxelGrid | WalkerMap]:
    """The world, and the map of it that the flags ask for."""
    for flag in (*_given(args, _FLAT), *args.map_flags.given(args)):
        if flag not in _SHARED.values():
            raise ValueError(f"{flag} does not apply to voxels")
    for flag in () if args.walk else _given(args, _WALKING | _SHARED | {"hierarchy": "--hierarchy"}):
        raise ValueError(f"{flag} does not apply to fliers; add --walk")
    reading = {name: getattr(args, name) for name in _READING}
    reading["origin"] = None if args.origin is None else cell_in(args.origin, "--origin")
    world = load_voxels(args.map, **reading)
    if not args.walk:
        return world, world
    walking = {name: getattr(args, name) for name in _WALKING | _SHARED}
    walking["costs"] = _block_costs(args)
    return world, world.for_walkers(**{name: value for name, value in walking.items() if value is not None})


def in_flags(line: str) -> str:
    """Reword an error or a warning, with flags in place of the options of `load_voxels`."""
    line = re.sub(rf"\b({'|'.join(_BAKING)})='?([\w.+-]+)'?", lambda match: f"{_BAKING[match[1]]} {match[2]}", line)
    return re.sub(r"`(\w+)(=True)?`", lambda match: _READING.get(match[1], match[0]), line)


def cell_in(text: str, role: str = "a voxel's cell") -> Cell3:
    if not (match := re.fullmatch(r"[\s(\[]*(-?\d+)\s*,\s*(-?\d+)\s*,\s*(-?\d+)[\s)\]]*", text)):
        raise ValueError(f"{role} is three whole numbers, such as 3,7,2, not {text.strip()!r}")
    return int(match[1]), int(match[2]), int(match[3])


def are_outside(world: VoxelGrid, cells: Any) -> Mask:
    places = np.asarray(cells)
    return np.asarray(((places < world.origin) | (places >= np.add(world.origin, world.size))).any(axis=-1))


def extent_of(world: VoxelGrid) -> str:
    """Where a world's cells are, for an error or a summary."""
    return f"from {world.origin} to {tuple((np.add(world.origin, world.size) - 1).tolist())}"


def _given(args: argparse.Namespace, flags: dict[str, str]) -> list[str]:
    """List which of these flags were used. Not every subcommand has them all."""
    return [flag for name, flag in flags.items() if (value := vars(args).get(name)) is not None and value is not False]


def _margin(text: str) -> int | list[int]:
    if not re.fullmatch(r"\d+(,\d+,\d+)?", text := text.replace(" ", "")):
        raise argparse.ArgumentTypeError(f"expected a whole number from 0 up, or three such as 0,0,8, not {text!r}")
    return int(text) if text.isdecimal() else list(map(int, text.split(",")))


def _block_costs(args: argparse.Namespace) -> dict[int, float]:
    costs = options_in(args)["costs"] or {}
    for kind in costs:
        if not kind.isdecimal() or not 1 <= int(kind) <= 255:
            raise ValueError(f"--cost needs a kind of block from 1 to 255, as in 3=2.5, not {kind!r}")
    return {int(kind): cost for kind, cost in costs.items()}
