import pytest


@pytest.fixture
def landmarks_on_small_levels(monkeypatch):
    monkeypatch.setattr("engine.pathing._maps.mesh.landmarks._SMALLEST_REGION", 2)
