"""Compiling kernels ahead of time: for a wheel, for a frozen game, or into the cache on every core."""

from pathlib import Path


def hook_folders() -> list[str]:
    """Tell PyInstaller where the library's hook is. It calls this through an entry point."""
    return [str(Path(__file__).with_name("hooks"))]
