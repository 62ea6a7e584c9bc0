"""Time the library against its peers and its targets, and print the figures as Markdown."""

import argparse
import functools
import sys
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from time import perf_counter

from engine.pathing import warm_up

from . import against, older, packed
from .catalog import Catalog
from .chart import draw_chart
from .harness import Bench, repeat_seconds
from .machine import describe_machine
from .report import Report, targets_table
from .suites import SUITES

METHOD = (
    "Contenders run in one process on the same queries and movement rule, called from Python, path included, with "
    "their inputs built beforehand. After a warm-up each repeats its queries for at least {:g} s, and its median "
    "pass counts. Figures over several maps are geometric means. Memory is measured with `tracemalloc`."
)
QUICK = "**A quick run only shows that the benchmark works: its sizes and timings are too small to judge a target.**"


def _suite_names(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",")]
    if unknown := [name for name in names if name not in SUITES]:
        raise argparse.ArgumentTypeError(f"there is no suite {unknown[0]!r}; choose from {', '.join(SUITES)}")
    return list(dict.fromkeys(names))


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _output(text: str) -> Path:
    file = Path(text)
    if file.is_dir() or not file.parent.is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a file in an existing folder")
    return file


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m scripts.bench", description=__doc__)
    add = parser.add_argument
    add("folder", nargs="?", type=Path, metavar="MAP_FOLDER", help="Moving AI maps, at any depth (default: generate)")
    add("--only", type=_suite_names, metavar="NAME[,NAME]", help=f"of {', '.join(SUITES)}")
    add("--queries", type=_count, metavar="N", help="queries a map (default: 100); slow peers get a share of them")
    add("--against", metavar="COMMIT", help="race the library as it was then; only --only adds other suites")
    add("--packed", action="store_true", help="time the kernels that a wheel would hold; likewise")
    add("--quick", action="store_true", help="tiny sizes, to check that everything runs")
    add("--out", type=_output, metavar="FILE.md", help="also write the Markdown here when the run ends")
    add("--chart", type=_output, metavar="FILE.png", help="draw the auto suite's times")
    return parser


def _run_suite(name: str, run: Callable[[Bench], None], bench: Bench) -> bool:
    """Run one suite. If it fails, it says so and keeps what it measured, and the others still run."""
    began = perf_counter()
    try:
        run(bench)
    except ModuleNotFoundError as error:
        bench.report.blocks.append(f"**Not finished:** {error}. The `bench` extra installs the peers.")
    except Exception as error:
        traceback.print_exc()
        bench.report.blocks.append(f"**Not finished:** `{error!r}`")
    else:
        print(f"[{name}: {perf_counter() - began:.0f} s]", file=sys.stderr)
        return True
    return False


def _summary(reports: list[Report]) -> str:
    targets = [target for report in reports for target in report.targets]
    missed = [target for target in targets if not target.met]
    tally = f"## Summary\n\n{len(targets) - len(missed)} of {len(targets)} targets met."
    return f"{tally}\n\n{targets_table(missed)}" if missed else tally


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the benchmark. Returns 1 if a suite could not finish. A missed target is a result, not a failure."""
    parser = _parser()
    options = parser.parse_args(arguments)
    options.only = options.only or ([] if options.against or options.packed else list(SUITES))
    if options.chart and "auto" not in options.only:
        parser.error("--chart draws the auto suite; add it to --only")
    try:
        maps = Catalog(options.folder, shrink=4 if options.quick else 1)
        archive = options.against and older.archive_of(options.against)
    except ValueError as error:
        parser.error(str(error))
    queries = options.queries or (4 if options.quick else 100)
    sections: list[str] = []

    def show(section: str) -> None:
        sections.append(section)
        print(section, end="\n\n", flush=True)

    method = QUICK if options.quick else METHOD.format(repeat_seconds(queries))
    show(f"## Machine and method\n\n{describe_machine()}\n\n{method}")
    warm_up()
    reports = {name: Report(SUITES[name].TITLE) for name in options.only}
    runs = {name: SUITES[name].run for name in options.only}
    if options.against:
        reports["against"] = Report(f"Against {options.against}")
        runs["against"] = functools.partial(against.run, commit=options.against, archive=archive)
    if options.packed:
        reports["packed"], runs["packed"] = Report("Packed kernels"), packed.run
    finished = []
    for name, report in reports.items():
        finished.append(_run_suite(name, runs[name], Bench(maps, queries, options.quick, report)))
        show(report.markdown())
    show(_summary(list(reports.values())))
    if options.out:
        options.out.write_text("\n\n".join(sections) + "\n", encoding="utf-8")
    if options.chart and reports["auto"].chart:
        draw_chart(reports["auto"].chart, options.chart)
    return 0 if all(finished) else 1


if __name__ == "__main__":
    sys.exit(main())
