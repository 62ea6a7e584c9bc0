"""The `fringe` command. Each subcommand is a module with `add_arguments(parser)` and `run(args)`."""

from __future__ import annotations

import argparse
import io
import os
import re
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from .._core.version import VERSION
from ..formats import MapFlags, MapWarning
from . import batch, info, path, voxel_flags

_BAD_INPUT = 2
_INTERRUPTED = 130
_PIPE_CLOSED = 141


class _Parser(argparse.ArgumentParser):
    """An argument parser that reports a mistake in one line, without the usage text."""

    def error(self, message: str) -> NoReturn:
        self.exit(_BAD_INPUT, f"fringe: {message} (see {self.prog} --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    # The space keeps a cell such as -1,0, or a cost such as -1=0, from being taken for a flag.
    words = [
        f" {word}" if re.match(r"-[\d.][\d.eE+-]*[,=]", word) else word
        for word in (sys.argv[1:] if argv is None else argv)
    ]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A layer's name may have letters that the console lacks.
    args = _parser().parse_args(words)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", MapWarning)
            warnings.showwarning = lambda warning, *_: _say(f"warning: {args.map_flags.describe(warning)}")
            status = args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes again on exit.
        return _PIPE_CLOSED
    except (ValueError, OSError, ImportError) as error:
        _say(args.map_flags.describe(error))
        return _BAD_INPUT
    except KeyboardInterrupt:
        _say("interrupted")
        return _INTERRUPTED
    return status


def _say(line: str) -> None:
    print(f"fringe: {voxel_flags.in_flags(line)}", file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="fringe", description="Exact shortest paths on game maps.")
    parser.add_argument("--version", action="version", version=f"fringe {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="{path,batch,info}")
    for name, module in {"path": path, "batch": batch, "info": info}.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        about = "a Moving AI, Tiled, LDtk, ROS, image, .npy, CSV or text map; or voxels, in a .vox, .3dmap or .npy"
        about += "; or a model of a level, in a .obj, .gltf, .glb or .stl"
        command.add_argument("map", metavar="MAP", help=about)
        module.add_arguments(command)
        voxel_flags.add_arguments(command)
        command.set_defaults(run=module.run, map_flags=MapFlags(command))
    return parser
