import pytest

from engine.pathing._search.hierarchy import shape, table


@pytest.fixture
def always_the_tree(monkeypatch):
    """Small maps get deep trees, and even their shortest queries go by them."""
    monkeypatch.setattr(shape, "_LEAF_SIZE", 6)
    monkeypatch.setattr(table, "calibrate", lambda snapshot, hierarchy: (-1, 0))


@pytest.fixture(params=["tree", "either"])
def either_way(request):
    if request.param == "tree":
        request.getfixturevalue("always_the_tree")
