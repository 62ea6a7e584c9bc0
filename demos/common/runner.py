"""The flags that every demo takes, and running one with or without a window."""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NoReturn, Protocol

from tqdm import tqdm

from engine.pathing import warm_up

FRAME = 1 / 60
FRAMES_WITHOUT_WINDOW = 600


class Simulation(Protocol):
    """A game that knows nothing of drawing."""

    def update(self, seconds: float) -> None: ...

    def summary(self) -> str: ...


def refuse(reason: object) -> NoReturn:
    """End the program over bad input, with one line and no traceback."""
    print(f"error: {reason}", file=sys.stderr)
    raise SystemExit(2)


def whole_number(least: int) -> Callable[[str], int]:
    """An argparse type for integers from `least` up."""

    def parse(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"wanted a whole number from {least} up, not {text!r}")
        return int(text)

    return parse


def _picture_file(text: str) -> Path:
    file = Path(text)
    if file.suffix.lower() != ".png" or file.is_dir():
        raise argparse.ArgumentTypeError(f"wanted the name of a .png file, not {text!r}")
    if not file.parent.is_dir():
        raise argparse.ArgumentTypeError(f"the folder {str(file.parent)!r} does not exist")
    return file


def make_parser(name: str, description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=f"python -m demos.{name}", description=description)
    parser.add_argument("--frames", type=whole_number(1), metavar="N", help="stop after N frames of 1/60 s")
    parser.add_argument("--seed", type=whole_number(0), default=0, metavar="N", help="pick another map and game")
    parser.add_argument("--screenshot", type=_picture_file, metavar="FILE", help="save the last frame as a PNG")
    return parser


def load_kernels(*parts: Literal["grid", "crowd", "mesh", "agents", "voxels"]) -> None:
    """Do now what would otherwise stall the first frames. The bar appears only if that takes a while."""
    with tqdm(desc="Loading the pathfinder", unit="step", delay=2) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        warm_up(*parts, progress=show)


def why_no_window() -> str | None:
    """Try an empty window first, so that a mistake in a demo's own window is never taken for a missing display."""
    try:
        import pyglet
    except ModuleNotFoundError:
        return 'pyglet is not installed; pip install "pyglet>=2.1,<3"'
    try:
        pyglet.window.Window(1, 1, visible=False).close()
    except Exception as error:  # Each platform has its own errors for no screen, no OpenGL, or too old an OpenGL.
        return f"{type(error).__name__}: {error}"
    return None


def has_display() -> bool:
    """Whether a window can be opened. If not, says why."""
    reason = why_no_window()
    if reason is not None:
        print(f"No display ({reason}), so the simulation runs without a window.", flush=True)
    return reason is None


def run_unseen(simulation: Simulation, frames: int | None, screenshot: Path | None) -> None:
    if screenshot:
        print(f"{screenshot} is not saved, because a screenshot needs a window.")
    frames = frames or FRAMES_WITHOUT_WINDOW
    began = time.perf_counter()
    for _ in range(frames):
        simulation.update(FRAME)
    print(f"Simulated {frames * FRAME:.1f} s of play in {time.perf_counter() - began:.2f} s.")
