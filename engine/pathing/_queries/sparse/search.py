"""One query of the router between keys, which is run again if it comes to more cells than were numbered."""

from typing import Any

from ..._core.results import Moves
from ..._core.types import NOWHERE, Keys, Nodes
from ..._search.router import Binding
from ..._search.searcher import Outcome
from ..._search.snapshot import Snapshot
from ..._search.sparse import SparseRouter
from ...kernels.routing.arrays import LISTED_GOALS
from ...kernels.search.plan import RUNNING
from ..options import Options

_UNDER_WAY = Outcome(RUNNING)


def set_keyed_options(router: SparseRouter, view: Snapshot, method: str, options: Options, goals: Nodes) -> Binding:
    """Give a router options whose places are keys, and some goals, and bind it to a view."""
    walls = router.nodes_of(options.blocked) if len(options.blocked) else NOWHERE
    stops = router.nodes_of(options.stops) if len(options.stops) else NOWHERE
    router.set_options(walls, stops, goals, 0, len(goals))
    return router.bind(view, method, router.extra_at(options.extra_nodes, options.extra))


class KeyedSearch:
    """A search from the last of some `ends` to any of the others. It does nothing until it is given `work`."""

    binding: Binding

    def __init__(
        self,
        router: Any,
        snapshot: Snapshot,
        method: str,
        mode: int,
        ends: Keys,
        options: Options,
        *,
        keeps: bool = False,
    ) -> None:
        self.router, self.snapshot, self.outcome = router, snapshot, _UNDER_WAY
        self._method, self._mode, self._ends, self._options, self._keeps = method, mode, ends, options, keeps
        self._is_begun = self._is_refused = False

    @property
    def expanded(self) -> int:
        """The expansions made in the router's last stage, which has no limit; 0 until that stage begins."""
        return int(self.router.ws.run["expanded"][0]) if self._is_begun and self.router.is_in_last_search else 0

    @property
    def lower_bound(self) -> float:
        """A lower bound on the cost of any route."""
        return float(self.router.ws.run["limit"][0])

    def refuse(self) -> None:
        """Begin again, knowing that no goal can be reached, so that the router says why."""
        self._is_begun, self._is_refused, self.outcome = False, True, _UNDER_WAY

    def work(self, budget: int) -> int:
        """Search for about so many expansions, and return how many that took."""
        router, used = self.router, 0
        while True:
            if self._is_begun:
                used -= router.spent
                self.outcome = router.work(self.binding, min(budget, self.binding.slice))
            else:
                self.outcome = self._begin(budget)
            used += router.spent
            if not router.make_numbers():
                return used
            self._is_begun, budget = False, 0

    def route(self, outcome: Outcome) -> tuple[Nodes, Moves]:
        """The cells and the moves of the path that its router holds."""
        route: tuple[Nodes, Moves] = self.router.read_route(self.binding.source, self.router.out, outcome.length)
        return route

    def _begin(self, budget: int) -> Outcome:
        router, options = self.router, self._options
        view = router.view(self.snapshot, keeps=self._keeps)
        nodes = router.nodes_of(self._ends)
        self.binding, start = set_keyed_options(router, view, self._method, options, nodes[:-1]), int(nodes[-1])
        if self._is_refused:
            router.cut_off(start)
        self._is_begun, budget = True, min(budget, self.binding.slice)
        outcome: Outcome = router.work(self.binding, budget, self._mode, start, LISTED_GOALS, options.bound)
        return outcome
