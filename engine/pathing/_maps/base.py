"""What users see of every kind of map."""

import abc
from typing import Any, ClassVar, Generic, Self

from .._core import checks
from .._core.checks import show
from .._core.saving import Record
from .._core.types import Integer, Node, NodeLike, one_node
from .._search.hierarchy.table import DEFAULT_MAX_BYTES
from .._search.searcher import SearchSpec
from ..kernels.search.plan import FOUND
from .space import SearchSpace


class Map(abc.ABC, Generic[Node, NodeLike]):
    """A map checks its users' arguments, and leaves the work to others.

    Games subclass maps and add attributes to them, so a map has few of its own, which each class lists in `_OWN`.
    """

    _OWN: ClassVar[tuple[str, ...]]

    def __getstate__(self) -> Any:
        """Only the attributes that a game or its subclass has added."""
        state: Any = super().__getstate__()
        attributes, slots = state if isinstance(state, tuple) else (state, None)
        own = {name for kind in type(self).__mro__ for name in vars(kind).get("_OWN", ())}
        added = {name: value for name, value in attributes.items() if name not in own}
        return (added, slots) if slots else added

    @classmethod
    def _from_record(cls, record: Record) -> Self:
        """Saved games name this method, so it keeps its name."""
        restored = object.__new__(cls)
        restored._restore(record)
        return restored

    @abc.abstractmethod
    def _restore(self, record: Record) -> None:
        """Stands in for the constructor, which a subclass may have replaced."""


class NodeMap(Map[Node, NodeLike]):
    """A map whose places are nodes, with a `SearchSpace`."""

    _OWN: ClassVar[tuple[str, ...]] = ("_search_space",)
    _search_space: SearchSpace

    def prepare(self, *, hierarchy: bool = False, max_bytes: Integer = DEFAULT_MAX_BYTES) -> None:
        """Compute tables that speed up later queries. The map can still be edited.

        By default the tables are landmarks, which guide searches and take 64 bytes for each cell or node. A query may
        then give another of several cheapest paths, but never a dearer one. Maps that are derived from this one are
        prepared with it.

        Calling it again renews all the map's tables if there have been edits, and otherwise does nothing.

        Args:
            hierarchy: Build a hierarchy, which answers in microseconds whatever the costs. Landmarks are then computed
                only if `max_bytes` leaves room. A `VoxelGrid` has no hierarchy, but its `WalkerMap` does.
            max_bytes: The most memory that the tables may take.

        Raises:
            ValueError: The tables would take more than `max_bytes`. This is raised before they are allocated.

        Limits:
            Hierarchy: A hierarchy cuts the map into parts, and allows 16,383 nodes in and round one cut. That rules out
                big graphs with no geography.
        """
        self._prepare(checks.flag(hierarchy, "hierarchy"), checks.integer(max_bytes, "max_bytes", 0))

    def _prepare(self, hierarchy: bool, max_bytes: int) -> None:
        self._search_space.tables.prepare(hierarchy, max_bytes)

    def connected(self, a: NodeLike, b: NodeLike) -> bool:
        """Return whether there is a route from `a` to `b`. On a directed graph, this may need a search."""
        space = self._search_space
        start, goal = space.node(a, "a"), space.node(b, "b")
        with space.tables.lock:
            snapshot = space.tables.plain()
            if not snapshot.pieces[start] or snapshot.region_of(goal) not in snapshot.regions_from(start):
                return False
        if not space.one_way:
            return True
        lease = space.shared_lease()
        with lease.hold() as snapshot:
            spec = SearchSpec(snapshot.plan("cells"), one_node(start), one_node(goal))
            return lease.searcher().run(spec).status == FOUND

    def __reduce__(self) -> tuple[object, ...]:
        """The map is rebuilt before the game's own attributes are, because they may refer back to it."""
        with self._search_space.tables.lock:
            record = self._record()
        return self._from_record, (record,), self.__getstate__()

    def _record(self) -> Record:
        return self._search_space.record()


def space_of(value: object) -> SearchSpace:
    if isinstance(value, NodeMap):
        return value._search_space
    advice = "this does not work on a NavMesh" if isinstance(value, Map) else "wrap an array as Grid(array)"
    raise TypeError(f"expected a map, such as a Grid or a Graph, not {show(value)}; {advice}")
