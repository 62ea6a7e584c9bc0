import os
import subprocess
import sys
from pathlib import Path

import pytest

QUICK_SEEDS = 3


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session):
    """Compile the kernels before any workers start, or each worker would compile them all."""
    if session.config.getoption("numprocesses", None):
        subprocess.run([sys.executable, "-m", "engine.pathing._shipping"], cwd=session.config.rootpath, check=True)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A property test's first seeds are a quick sample, and the rest are a soak."""
    for item in items:
        if hasattr(item, "callspec") and item.callspec.params.get("seed", 0) >= QUICK_SEEDS:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def data_dir():
    """The folder of real maps, which is not part of the repository."""
    folder = os.environ.get("FRINGE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("set FRINGE_DATA to the folder of real maps")
    return Path(folder).resolve()
