"""The labels that a mesh's triangles have for the doors that lie on them."""

from collections.abc import Mapping, Set

import numpy as np
from numpy.typing import NDArray


class DoorLabels:
    """A label for each set of doors that lie on one triangle. The empty set has 0."""

    def __init__(self, sets: Mapping[int, frozenset[int]] | None = None) -> None:
        self.sets: dict[int, frozenset[int]] = {0: frozenset()}
        self.is_shut: NDArray[np.uint8] = np.zeros(8, np.uint8)  # By label
        self._labels, self._unused = {frozenset[int](): 0}, list[int]()
        self._by_door: dict[int, list[int]] = {}
        self.unsettled: set[int] = set()  # The doors of the labels that have not been switched since they were made
        for label, doors in (sets or {}).items():
            self._put(label, doors)
        self._unused = [label for label in range(max(self.sets)) if label not in self.sets]

    @property
    def doors(self) -> list[int]:
        return list(self._by_door)

    def copy(self) -> "DoorLabels":
        copy = DoorLabels(self.sets)
        copy.is_shut, copy.unsettled = self.is_shut.copy(), self.unsettled.copy()
        return copy

    def with_door(self, label: int, door: int) -> int:
        """The label for the doors of `label` together with one more. A new label starts shut."""
        if (doors := self.sets[label] | {door}) not in self._labels:
            self._put(self._unused.pop() if self._unused else len(self.sets), doors)
        return self._labels[doors]

    def forget(self, door: int) -> None:
        """Free the labels of a door that is on no triangle any more."""
        for label in self._by_door.pop(door, ()):
            for other in (doors := self.sets.pop(label)) - {door}:
                self._by_door[other].remove(label)
            del self._labels[doors]
            self._unused.append(label)

    def switch(self, door: int, open_doors: Set[int]) -> None:
        """Bring `is_shut` up to date for the sets that have a door in them."""
        for label in self._by_door.get(door, ()):
            self.is_shut[label] = not self.sets[label] <= open_doors
        self.unsettled.discard(door)

    def _put(self, label: int, doors: frozenset[int]) -> None:
        if label >= len(self.is_shut):
            self.is_shut = np.concatenate([self.is_shut, np.zeros(label + 1, np.uint8)])
        self.sets[label], self._labels[doors], self.is_shut[label] = doors, label, len(doors) > 0
        self.unsettled |= doors
        for door in doors:
            self._by_door.setdefault(door, []).append(label)
