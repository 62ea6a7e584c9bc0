"""What every mode has in common: units that a player selects and sends, and the time that they take."""

import abc
import time
from collections import deque
from collections.abc import Callable

import numpy as np

from ..common.layout import Cell
from ..common.world import World


class Forces(abc.ABC):
    """The base of `Battle` and `Campaign`, which keeps the selection and times the orders and updates."""

    def __init__(self, world: World, units: int) -> None:
        self.world = world
        self.selected = np.zeros(units, bool)
        self.order_ms = 0.0
        self._update_ms: deque[float] = deque([0.0], maxlen=60)

    @abc.abstractmethod
    def positions(self) -> np.ndarray:
        """The position of each unit, in world coordinates."""

    @abc.abstractmethod
    def send_selected(self, cell: Cell) -> Cell | None:
        """Order the selected units to a cell. Returns where they are going, if that is a place."""

    @abc.abstractmethod
    def resume_march(self) -> None: ...

    @abc.abstractmethod
    def update(self, seconds: float) -> None: ...

    @abc.abstractmethod
    def summary(self) -> str: ...

    def select(self, corner: np.ndarray, opposite: np.ndarray, *, add: bool = False) -> None:
        """Select the units that touch a box in the world."""
        away = np.abs(self.positions() - (corner + opposite) / 2)
        inside = (away <= np.abs(corner - opposite) / 2 + 0.5).all(axis=1)
        self.selected = inside | self.selected if add else inside

    def _order(self, order: Callable[[], object]) -> None:
        began = time.perf_counter()
        order()
        self.order_ms = (time.perf_counter() - began) * 1000

    def _advance(self, update: Callable[[float], None], seconds: float) -> None:
        began = time.perf_counter()
        update(seconds)
        self._update_ms.append((time.perf_counter() - began) * 1000)

    def _timings(self) -> str:
        update = f"update {np.mean(self._update_ms):.1f} ms (worst {max(self._update_ms):.1f})"
        return f"last order {self.order_ms:.1f} ms   ·   {update}"
