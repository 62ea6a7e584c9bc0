"""What a suite measured, and its Markdown."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

Cell = str | int | float
TOLERANCE = 1e-6


def figure(value: Cell) -> str:
    """Format a value: text as it is, and numbers to three significant digits, or whole from 100 up."""
    if isinstance(value, str):
        return value.replace("|", r"\|")
    if isinstance(value, int) or not 0 < abs(value) < 99.95:
        return f"{value:,.0f}"
    return f"{value:.{2 - math.floor(math.log10(abs(value)))}f}"


def times(ratio: float) -> str:
    return f"{figure(ratio)}×"


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> str:
    """Format rows as a Markdown table. Columns of numbers and ratios are aligned right."""
    right = [not isinstance(cell, str) or cell.endswith("×") for cell in rows[0]]
    lines = ["| " + " | ".join(map(figure, row)) + " |" for row in (header, *rows)]
    lines.insert(1, "|" + "|".join("--:" if flag else "---" for flag in right) + "|")
    return "\n".join(lines)


@dataclass(frozen=True)
class Target:
    """A measured figure, and the bound that it should meet.

    `unit` is printed straight after each number, as in `× nano-astar` or ` bytes a cell`.
    """

    work: str
    measured: float
    bound: float
    unit: str
    at_least: bool

    @property
    def met(self) -> bool:
        return self.measured >= self.bound if self.at_least else self.measured <= self.bound

    def row(self) -> list[Cell]:
        wanted = f"{'at least' if self.at_least else 'at most'} {self.bound:,g}{self.unit}"
        measured = figure(self.measured)
        if not self.met and measured == figure(float(self.bound)):
            measured = f"{self.measured:,.6g}"  # Rounding would hide the miss.
        return [self.work, measured + self.unit, wanted, "met" if self.met else "**missed**"]


def targets_table(targets: Iterable[Target]) -> str:
    return markdown_table(["Work", "Measured", "Target", "Result"], [target.row() for target in targets])


@dataclass
class Report:
    """The tables, targets and disagreements over costs that one suite has recorded.

    `chart` holds microseconds a query, by map and then by contender.
    """

    title: str
    blocks: list[str] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)
    disagreements: list[str] = field(default_factory=list)
    checked: int = 0
    chart: dict[str, dict[str, float]] = field(default_factory=dict)

    def table(self, caption: str, header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> None:
        if rows:
            self.blocks += [caption, markdown_table(header, rows)]

    def at_least(self, work: str, measured: float, bound: float, unit: str) -> None:
        self.targets.append(Target(work, measured, bound, unit, at_least=True))

    def at_most(self, work: str, measured: float, bound: float, unit: str) -> None:
        self.targets.append(Target(work, measured, bound, unit, at_least=False))

    def check(self, who: str, where: str, costs: ArrayLike, expected: ArrayLike) -> None:
        """Record any costs that differ from the expected ones. `NaN` marks a search that was capped."""
        found, wanted = np.asarray(costs, float).ravel(), np.asarray(expected, float).ravel()
        found, wanted = found[~np.isnan(found)], wanted[~np.isnan(found)]
        self.checked += len(found)
        wrong = ~np.isclose(found, wanted, rtol=TOLERANCE, atol=0)
        if wrong.any():
            with np.errstate(divide="ignore"):
                excess = 100 * (found[wrong] / wanted[wrong] - 1)
            self.disagreements.append(
                f"{who} on {where}: {wrong.sum():,} of {len(found):,} costs differ, "
                f"by {excess.min():+.3g}% to {excess.max():+.3g}%"
            )

    def markdown(self) -> str:
        blocks = [f"## {self.title}", *self.blocks]
        if self.targets:
            blocks.append(targets_table(self.targets))
        if self.disagreements:
            blocks.append(f"Of {self.checked:,} costs compared with the library's, all agree within 1e-6 except:")
            blocks.append("\n".join(f"- {line}" for line in self.disagreements))
        elif self.checked:
            blocks.append(f"All {self.checked:,} costs compared with the library's agree within 1e-6.")
        return "\n\n".join(blocks)
