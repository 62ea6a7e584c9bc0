"""The bookkeeping that crowds and agents have in common: ids, and the values that users give for each."""

from collections.abc import Collection, Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._core import checks
from .._core.types import Floats, Integer

Ids: TypeAlias = Integer | Iterable[Integer]
Rows = NDArray[np.intp]

LEAST_AMOUNT, MOST_AMOUNT = 1e-9, 1e9  # For a speed, a radius or a mass


def repeated(values: NDArray[Any]) -> int | None:
    """One of the values that occur more than once, or None if they are all distinct."""
    ordered = np.sort(values)
    repeats = ordered[1:][ordered[1:] == ordered[:-1]]
    return int(repeats[0]) if len(repeats) else None


def rows_of(known: NDArray[np.int64], ids: Any, role: str, member: str, owner: str, *, repeats: bool = False) -> Rows:
    """The positions of some ids among the ascending `known` ones. `repeats` allows an id to be given twice."""
    wanted = f"an id from add(), or a list of them (for a mask, pass {owner}.ids[mask])"
    given = checks.integers_of(checks.listed(ids), role, wanted)
    if given.ndim > 1:
        raise ValueError(f"{role} must be {wanted}, but its shape is {given.shape}")
    numbers = given.reshape(-1).astype(np.int64)
    rows = np.searchsorted(known, numbers)
    is_missing = known.take(rows, mode="clip") != numbers if len(known) else rows == 0
    if is_missing.any():
        raise ValueError(f"there is no {member} with id {given.reshape(-1)[is_missing][0]}")
    if not repeats and (twice := repeated(numbers)) is not None:
        raise ValueError(f"id {twice} is given more than once")
    return rows


def check_pairing(rows: Rows, others: NDArray[Any], kind: str) -> None:
    if len(others) not in (1, len(rows)):
        raise ValueError(f"there are {len(rows)} ids and {len(others)} {kind}s; give one {kind}, or one for each id")


def chase_rows(known: NDArray[np.int64], ids: Any, targets: Any, member: str, owner: str) -> tuple[Rows, Rows]:
    """The rows of some followers, and those of their leaders: one leader for all, or one for each."""
    rows = rows_of(known, ids, "ids", member, owner)
    leaders = rows_of(known, targets, "targets", member, owner, repeats=True)
    check_pairing(rows, leaders, "target")
    if len(own_leaders := rows[rows == leaders]):
        raise ValueError(f"{member} {known[own_leaders[0]]} cannot follow itself")
    return rows, leaders


def amounts_of(
    values: ArrayLike, name: str, count: int, members: str, least: float = LEAST_AMOUNT, most: float = MOST_AMOUNT
) -> Floats:
    """Check a user's amounts, such as speeds: one number for all the members, or one for each."""
    wanted = f"a number, or one for each of the {count} {members}"
    amounts = checks.array_of(values, name, wanted)
    if amounts.shape not in ((), (count,)):
        raise ValueError(f"{name} must be {wanted}, but its shape is {amounts.shape}")
    amounts = checks.numbers_of(amounts.reshape(-1), name)
    for extreme in (amounts.min(initial=1), amounts.max(initial=1)):
        checks.number(extreme, name, least, most)
    return amounts


def added_to(state: Any, own: Collection[str]) -> dict[str, Any]:
    """The attributes that a game or its subclass has added, out of an object's whole state."""
    attributes, slots = state if isinstance(state, tuple) else (state, {})
    return {name: value for name, value in (attributes | slots).items() if name not in own}


def restore_added(owner: object, added: dict[str, Any]) -> None:
    """Put back the attributes from `added_to`. One whose name is now a property is left in `vars(owner)`."""
    for name, value in added.items():
        if isinstance(getattr(type(owner), name, None), property):
            vars(owner)[name] = value
        else:
            object.__setattr__(owner, name, value)
