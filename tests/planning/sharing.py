"""Helpers for the tests of planners that share their memory."""


def take_turns(monkeypatch):
    """Have the planners of two or more worlds take turns at jobs, however small those are."""
    for limit, value in (("_FEW_WORLDS", 1), ("_FEW_CELLS", 0)):
        monkeypatch.setattr(f"engine.pathing._movers.planning.memory.{limit}", value)
