import importlib
import os

import pytest


def require(module):
    """Skip a test that needs the `bench` extra, except where that was to be installed."""
    return importlib.import_module(module) if os.environ.get("FRINGE_REQUIRE_PEERS") else pytest.importorskip(module)
