"""Compiling kernels ahead of time: for a wheel, for a frozen game, or into the cache on every core."""

from pathlib import Path


def hook_folders() -> list[str]:
    """PyInstaller's entry point."""
    return [str(Path(__file__).with_name("hooks"))]
