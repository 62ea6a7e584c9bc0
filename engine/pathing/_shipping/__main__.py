"""Compile kernels on every core: into the cache, or with --pack into a folder for each level of processor."""

import argparse
import os
from pathlib import Path

from .._queries.threads import cores
from .._warm import STEPS
from .build import compile_parts, pack

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(STEPS)} (default: all)")
    parser.add_argument("--pack", type=Path, metavar="FOLDER", help="it is replaced")
    parser.add_argument("--levels", choices=["all", "best"], help="which to pack (default: $FRINGE_LEVELS, or all)")
    parser.add_argument("--export", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--workers", type=int, default=cores(), help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.pack:
        pack(args.pack, all_levels=(args.levels or os.environ.get("FRINGE_LEVELS")) != "best")
    else:
        compile_parts(args.parts or list(STEPS), args.workers, args.export)
