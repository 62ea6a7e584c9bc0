"""Libraries that only some features need."""

import importlib
from types import ModuleType


def require(module: str, package: str, purpose: str, extra: str = "maps") -> ModuleType:
    """Import an optional library, or say how to get it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(f"{purpose} needs {package}, from the {extra} extra: pip install {package}") from error
