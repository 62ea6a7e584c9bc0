"""The separator tree as an accelerator of a map."""

import itertools
import math
import warnings
from typing import Any

import numpy as np

from ...kernels.hierarchy.tree import MOST_VERTICES, NO_BRANCH
from ..accelerator import INDIVISIBLE, Accelerator, Allowance, Backlog, Changes, Chores, finish
from ..searcher import Searcher, SearchSpec
from ..snapshot import Hierarchy, Snapshot
from .calibration import calibrate
from .shape import TreeShape
from .weighting import FLOATS, Weighting, choose_weighting
from .weights import TreeWeights

DEFAULT_MAX_BYTES = 2**31
_MOST_SETBACKS, _LULL = 16, 8


class TooBig(ValueError):
    """A map's tables would pass a limit of size."""


def check_bytes(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise TooBig(f"the tables would take {size:,} bytes, but max_bytes is {max_bytes:,}")


def _weighting_for(snapshot: Snapshot) -> Weighting:
    searcher, components = Searcher(len(snapshot.pieces), snapshot), snapshot.components()
    labels, firsts = np.unique(components, return_index=True)
    searcher.run(SearchSpec(snapshot.flood(), firsts[labels != 0].astype(np.int32)))
    reached = searcher.ws.nodes["g"]  # A node that was missed still has 0.
    return choose_weighting(*snapshot.move_costs(), float(reached.max()))


def _rivals(snapshot: Snapshot) -> tuple[bool, bool]:
    return snapshot.jumps is not None, snapshot.landmarks.live != 0


class _Tree:
    """A tree that is filled, from when `finish` ends until `shape` next changes."""

    def __init__(self, snapshot: Snapshot, max_bytes: int, outline: Any = None, weighting: Any = None) -> None:
        self.max_bytes = max_bytes
        self.shape, self.searcher = TreeShape(len(snapshot.pieces)), Searcher(0, snapshot)
        if outline is None:
            self.shape.plant(snapshot, self.searcher.ws)
        else:
            self.shape.restore(snapshot, self.searcher.ws, outline)
        self.weights = TreeWeights(self.shape, weighting or _weighting_for(snapshot))
        self.is_misweighted = False
        self.widest = np.zeros(1, np.int32)  # At each depth, the most vertices that a branch has had
        self.choices: dict[tuple[bool, bool], tuple[int, int]] = {}  # From `calibrate`, by the other accelerators

    def finish(self, snapshot: Snapshot, other_bytes: int = 0) -> Chores:
        shape = self.shape
        branches = shape.branches[shape.pending]
        vertices = branches["k"] + branches["b"]
        check_bytes(other_bytes + shape.nbytes + self.weights.bytes_wanted() * 33 // 32, self.max_bytes)
        if vertices.max(initial=0) > MOST_VERTICES:
            raise TooBig(
                f"this map has no small separators: a hierarchy would need a table over {vertices.max():,} nodes, and "
                f"the limit is {MOST_VERTICES:,}; use prepare() without one"
            )
        if (deeper := branches["depth"].max(initial=0) + 1 - len(self.widest)) > 0:
            self.widest = np.pad(self.widest, (0, deeper))
        np.maximum.at(self.widest, branches["depth"], vertices)
        if not (yield from self.weights.fill(snapshot, self.searcher.ws)):
            self.is_misweighted = True
        if self.is_misweighted:
            yield INDIVISIBLE
            self.is_misweighted = False
            weighting = _weighting_for(snapshot)
            self.weights = TreeWeights(shape, FLOATS if weighting == self.weights.weighting else weighting)
            shape.restore(snapshot, self.searcher.ws, shape.outline())
            yield from self.finish(snapshot, other_bytes)


class _Pursuit:
    """Edits may come faster than a budget repairs them. The repair then waits for a lull, and leaves it to searches."""

    def __init__(self) -> None:
        self._least = math.inf  # Of the branches that were pending when an edit came
        self._setbacks = self._calm = 0

    def note_edit(self, pending: int) -> None:
        self._setbacks = 0 if pending < self._least else self._setbacks + 1
        self._least, self._calm = min(self._least, pending), 0

    def is_worth_a_turn(self) -> bool:
        self._calm += 1
        return self._setbacks < _MOST_SETBACKS or self._calm > _LULL


class HierarchyTable(Accelerator[Hierarchy]):
    def __init__(self) -> None:
        self.max_bytes: int | None = None  # None while the map is not to have a hierarchy
        self.built_at: int | None = None  # The version for which the whole map was dissected
        self.inherited: Any = None  # The `history` of a tree of which the next to be built is to be a copy
        self._tree: _Tree | None = None
        self._backlog = Backlog(2, 2)
        self._chores: Chores | None = None
        self._is_held_up = False  # The next of the chores is indivisible.
        self._pursuit = _Pursuit()

    def build(self, snapshot: Snapshot) -> None:
        """As the map had it before. Edits may have made it too big, and the map then does without."""
        try:
            if self.max_bytes is not None:
                self.build_within(snapshot, self.max_bytes, 0)
        except TooBig as error:
            self._give_up(error)

    def _give_up(self, error: TooBig) -> None:
        self.max_bytes = self.built_at = self._tree = self._chores = None
        self._is_held_up = False
        warnings.warn(f"after edits, this map does without its hierarchy: {error}", RuntimeWarning, stacklevel=1)

    def build_within(self, snapshot: Snapshot, max_bytes: int, other_bytes: int) -> None:
        """Raises `ValueError`, and changes nothing, if it and `other_bytes` would pass `max_bytes`."""
        outline, weighting, choices = self.inherited or (None, None, {})
        tree = _Tree(snapshot, max_bytes, outline, weighting)
        finish(tree.finish(snapshot, other_bytes))
        tree.choices.update(choices)
        self._tree, self.max_bytes, self.built_at, self.inherited = tree, max_bytes, snapshot.version, None
        self._chores, self._is_held_up, self._pursuit = None, False, _Pursuit()
        self._backlog.clear()

    def note(self, snapshot: Snapshot, changes: Changes) -> None:
        if self.built_at is None:
            return
        if changes.boxes is None or self._backlog.is_longer_than(len(snapshot.pieces)):
            self._backlog.clear()
            self._backlog.add(np.array([[0, 0, snapshot.width, len(snapshot.pieces) // snapshot.width]]))
        else:
            self._backlog.add(changes.boxes)
        if self._tree and (pending := len(self._tree.shape.pending)):
            self._pursuit.note_edit(pending)
        self._chores = None

    def repair(self, snapshot: Snapshot, allowance: Allowance) -> bool:
        if self.built_at is None:
            return True
        if allowance.left < INDIVISIBLE and (
            self._is_held_up or self._tree is None or not self._pursuit.is_worth_a_turn()
        ):
            return False
        if (tree := self._tree) is None:
            self.build(snapshot)
            return True
        tree.searcher.fit(snapshot)
        while self._backlog:
            if allowance.left <= 0:
                return False
            tree.shape.absorb(snapshot, tree.searcher.ws, self._backlog.take(allowance))
        if self._chores is None and (len(tree.shape.pending) or tree.is_misweighted):
            self._chores = itertools.chain(tree.shape.mend(snapshot, tree.searcher.ws), tree.finish(snapshot))
        try:
            for work in self._chores or ():
                if allowance.left < INDIVISIBLE:
                    self._is_held_up = work == INDIVISIBLE
                    allowance.left -= 0 if self._is_held_up else work
                    if self._is_held_up or allowance.left <= 0:
                        return False
        except TooBig as error:
            self._give_up(error)
        self._chores, self._is_held_up, self._pursuit = None, False, _Pursuit()
        if self._tree and allowance.left < INDIVISIBLE and _rivals(snapshot) not in tree.choices:
            self._is_held_up = tree.shape.branches["children"][0, 0] != NO_BRANCH
        return not self._is_held_up

    def recover(self) -> None:
        self._tree = None

    def usable(self, snapshot: Snapshot) -> Hierarchy | None:
        """A tree of one leaf has no tables, so nothing has checked that its weighting suits the map's costs."""
        if (tree := self._tree) is None or tree.shape.branches["children"][0, 0] == NO_BRANCH:
            return None
        hierarchy = Hierarchy(tree.weights.tree(snapshot), len(tree.widest), int(tree.widest.sum()))
        if (rivals := _rivals(snapshot)) not in tree.choices:
            tree.choices[rivals] = calibrate(snapshot, hierarchy)
        near, probe = tree.choices[rivals]
        return hierarchy._replace(near=near, probe=probe)

    def history(self, version: int) -> Any:
        """A map is dissected the same way everywhere, so the tree's shape counts only once edits have changed it."""
        tree = self._tree
        if tree is None or self.built_at == version:
            return None
        return tree.shape.outline(), tree.weights.weighting, tree.choices
