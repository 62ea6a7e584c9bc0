"""The base classes of all public maps."""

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
    """The base of every public map. It checks its users' arguments, and leaves the work to other objects.

    Games subclass maps and add attributes to them, so a map has few of its own, which each class lists in `_OWN`. Those
    are not pickled: a map is saved as a record, from which `_restore` makes them again.
    """

    _OWN: ClassVar[tuple[str, ...]]

    def __getstate__(self) -> Any:
        """Return only the attributes that a game or its subclass has added."""
        state: Any = super().__getstate__()
        attributes, slots = state if isinstance(state, tuple) else (state, None)
        own = {name for kind in type(self).__mro__ for name in vars(kind).get("_OWN", ())}
        added = {name: value for name, value in attributes.items() if name not in own}
        return (added, slots) if slots else added

    @classmethod
    def _from_record(cls, record: Record) -> Self:
        """Make a map from its saved record. Saved games refer to this method by name, so it must not be renamed."""
        restored = object.__new__(cls)
        restored._restore(record)
        return restored

    @abc.abstractmethod
    def _restore(self, record: Record) -> None:
        """Set up a blank instance from a saved record, giving it the attributes that the constructor would.

        It must not call the constructor, which a game's subclass may have replaced.
        """


class NodeMap(Map[Node, NodeLike]):
    """A map whose places are nodes: any map but a mesh.

    A subclass must set `_search_space` to its `SearchSpace`, both in its constructor and in `_restore`. It then has
    `prepare`, `connected` and pickling from here.
    """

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
        """Pickle the map as its record. It is rebuilt before the game's own attributes, which may refer back to it."""
        with self._search_space.tables.lock:
            record = self._record()
        return self._from_record, (record,), self.__getstate__()

    def _record(self) -> Record:
        return self._search_space.record()


def space_of(value: object) -> SearchSpace:
    """Return the `SearchSpace` of a user's map, or raise `TypeError` if the value has none."""
    if isinstance(value, NodeMap):
        return value._search_space
    advice = (
        f"this does not work on a {type(value).__name__}" if isinstance(value, Map) else "wrap an array as Grid(array)"
    )
    raise TypeError(f"expected a map, such as a Grid or a Graph, not {show(value)}; {advice}")
