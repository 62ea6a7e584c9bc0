"""Merging the regions that links join both ways. The links that are left lead from a higher region to a lower."""

from typing import Any

from ..runtime.compiler import i64, inline, ix, kernel

FIRST, CURSOR, FOUND_AT, LOWEST, PATH, OPEN, NAME, FINISHED = range(8)  # The rows of the scratch table


@inline
def _sort_by_tail(chunks: Any, links: Any, table: Any, heads: Any) -> None:
    """Sort the links between regions by the region that they leave.

    The regions that region r has links to are then `heads[table[FIRST, r] : table[FIRST, r + 1]]`.
    """
    for turn in range(2):
        for link in links:
            tail, head = chunks.regions[chunks.pieces[ix(link.tail)]], chunks.regions[chunks.pieces[ix(link.head)]]
            if tail and head and tail != head:
                if turn:
                    table[FIRST, ix(tail)] -= 1
                    heads[ix(table[FIRST, ix(tail)])] = head
                else:
                    table[FIRST, ix(tail)] += 1
        for region in range(1, 0 if turn else table.shape[1]):
            table[FIRST, region] += table[FIRST, region - 1]


@kernel
def condense(chunks: Any, links: Any, table: Any, heads: Any, exits: Any) -> int:
    """Find the strongly connected components of the regions and their links, by Tarjan's algorithm.

    `chunks` is anything with `pieces` and `regions`. `table` starts as zeros, with two more columns than there are
    regions. `heads` and `exits` have a row for each link.

    Each region's new number is left in row NAME. The pairs of new numbers that a link joins are listed in `exits`, by
    rising tail, and their count is returned.
    """
    _sort_by_tail(chunks, links, table, heads)
    found = opened = named = finished = 0
    for root in range(1, table.shape[1] - 1):
        depth, table[PATH, 0] = -1 if table[FOUND_AT, root] else 0, root
        while depth >= 0:
            region = i64(table[PATH, depth])
            if not table[FOUND_AT, region]:
                found, table[OPEN, opened] = found + 1, region
                table[FOUND_AT, region] = table[LOWEST, region] = found
                table[CURSOR, region], opened = table[FIRST, region], opened + 1
            if table[CURSOR, region] < table[FIRST, region + 1]:
                head = heads[table[CURSOR, region]]
                if not table[FOUND_AT, head]:  # This link is looked at again on the way back.
                    depth += 1
                    table[PATH, depth] = head
                    continue
                if not table[NAME, head]:
                    table[LOWEST, region] = min(table[LOWEST, region], table[LOWEST, head])
                table[CURSOR, region] += 1
                continue
            depth -= 1
            if table[LOWEST, region] == table[FOUND_AT, region]:
                named += 1
                while not table[NAME, region]:
                    opened -= 1
                    table[NAME, table[OPEN, opened]], table[FINISHED, finished] = named, table[OPEN, opened]
                    finished += 1
    count = 0
    for at in range(finished):
        region = i64(table[FINISHED, at])
        for head in heads[table[FIRST, region] : table[FIRST, region + 1]]:
            if table[NAME, head] != table[NAME, region]:
                exits[count, 0], exits[count, 1] = table[NAME, region], table[NAME, head]
                count += 1
    return count


@inline
def spread_marks(exits: Any, marks: Any, mark: int) -> None:
    """Give this mark to every region that one with the mark leads to."""
    for index in range(len(exits) - 1, -1, -1):
        if marks[ix(exits[index, 0])] == mark:
            marks[ix(exits[index, 1])] = mark


@kernel
def mark_reached(exits: Any, marks: Any) -> None:
    spread_marks(exits, marks, 1)
