"""Measures each row, and holds it against the goals."""

from __future__ import annotations

import itertools
import statistics
import sys
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from typing import NamedTuple

from .features import Row
from .interfaces import INTERFACES, Call, Rust, Session

# The goals: for ten times the input; for a flat row, over all sizes; and beside the library.
GROWTH, FLAT, OVERHEAD = 12, 2, 2
# Less of the library's time is no large work: starting a process or a round trip outweighs it.
LARGE_SECONDS = 0.02
# In each round a cell is called for this long, and at least once. A slow row has fewer rounds.
TURN_SECONDS, ROW_SECONDS, ROUNDS = 0.02, 5, range(3, 10)
WIDTH = 130
LEGEND = f"""\
Times are median ms{{clock}}, at {{sizes}} times the size. Peak MiB spans the interfaces' processes
at the largest. Time × and Memory × are the worst growth for ten times the input (goal: {GROWTH}).
A row with † should not slow at all, so its Time × is over all sizes (goal: {FLAT}). × Rust is the
slowest interface beside the library, where that takes {LARGE_SECONDS * 1000:g} ms or more at the
largest size (goal: {OVERHEAD}). A miss is in bold.
"""


class Race(NamedTuple):
    """Seconds beside a peer's or a floor's, and how many times as fast they should be."""

    job: str
    ours: float
    peer: str
    theirs: float
    goal: float = 0


@dataclass
class Cell:
    session: Session
    calls: Iterator[Call]
    samples: list[float] = field(default_factory=list)

    def take_turn(self, counts_cpu: bool) -> float:
        spent = 0.0
        for call in itertools.islice(self.calls, 20):
            before = self.session.cpu_seconds()
            spent += (seconds := self.session.time(call))
            self.samples.append(self.session.cpu_seconds() - before if counts_cpu else seconds)
            if spent > TURN_SECONDS:
                break
        return spent


@dataclass
class Column:
    """One interface's figures, from the smallest size up."""

    seconds: list[float]
    kibibytes: list[int]


def measure(row: Row, multiples: list[int], counts_cpu: bool) -> dict[str, Column]:
    """All cells take turns, so that a machine whose speed drifts slows them alike."""
    cells: dict[str, list[Cell]] = {kind.name: [] for kind in row.interfaces}
    with ExitStack() as sessions:
        for size in (row.size.usual * multiple for multiple in multiples):
            folder = row.size.workspace(size)
            for kind in row.interfaces:
                session = sessions.enter_context(closing(kind(folder)))
                cells[kind.name].append(Cell(session, row.script(session)))
            agree(row, [own[-1] for own in cells.values()])
        spent = 0.0
        for done in range(ROUNDS.stop):
            if done in ROUNDS and spent > ROW_SECONDS:
                break
            spent += sum(cell.take_turn(counts_cpu) for own in cells.values() for cell in own)
        return {
            name: Column(
                [statistics.median(cell.samples) / row.batch for cell in own],
                [cell.session.peak_kibibytes() for cell in own],
            )
            for name, own in cells.items()
        }


def agree(row: Row, cells: list[Cell]) -> None:
    """This first call also loads what a session keeps."""
    results = [(cell.session.result(next(cell.calls)), cell.session) for cell in cells]
    (first, one), *others = results
    expected = row.gist(first, one) if others else None
    for result, other in others:
        if not expected or row.gist(result, other) != expected:
            sys.exit(f"{one.name} and {other.name} disagree on `{row.name}` in {one.folder}")


def growth(figures: Sequence[float]) -> float:
    return max(large / small for small, large in itertools.pairwise(figures))


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 9.95 else f"{value:#.2g}"


def marked(text: str, is_missed: bool) -> str:
    return f"**{text}**" if is_missed else text


def show(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def line(row: Row, columns: dict[str, Column], size: int, misses: list[str]) -> list[str]:
    def worst(what: str, ratios: dict[str, float], goal: float) -> str:
        missed = [f"{name} {ratio:.1f}" for name, ratio in ratios.items() if ratio > goal]
        if missed:
            misses.append(f"{row.name}: {what} is over {goal} ({', '.join(missed)})")
        return marked(f"{max(ratios.values()):.1f}", bool(missed))

    def times(name: str) -> str:
        own = columns[name].seconds if name in columns else []
        return " / ".join(figure(seconds * 1000) for seconds in own)

    def slowing(seconds: list[float]) -> float:
        return max(seconds) / seconds[0] if row.flat else growth(seconds)

    largest = {name: own.seconds[-1] for name, own in columns.items()}
    library, overhead = largest.pop(Rust.name, 0), ""
    if library >= LARGE_SECONDS:
        ratios = {name: seconds / library for name, seconds in largest.items()}
        overhead = worst("the ratio to Rust", ratios, OVERHEAD)
        overhead += " " + max(ratios, key=ratios.__getitem__)
    peaks = [own.kibibytes[-1] / 1024 for own in columns.values()]
    slower = {name: slowing(own.seconds) for name, own in columns.items()}
    larger = {name: growth(own.kibibytes) for name, own in columns.items()}
    return [
        row.name + " †" * row.flat,
        f"{size:,} {row.size.unit}",
        *(times(kind.name) for kind in INTERFACES),
        "–".join(dict.fromkeys(f"{peak:,.0f}" for peak in (min(peaks), max(peaks)))),
        worst("the growth in time", slower, FLAT if row.flat else GROWTH),
        worst("the growth in memory", larger, GROWTH),
        overhead,
    ]


def report(rows: Sequence[Row], multiples: list[int], counts_cpu: bool) -> int:
    names = [kind.name for kind in INTERFACES]
    show(["Feature", "Size", *names, "Peak MiB", "Time ×", "Memory ×", "× Rust"])
    show(["---", "---", *["---:"] * (len(names) + 4)])
    misses: list[str] = []
    for row in rows:
        columns = measure(row, multiples, counts_cpu)
        show(line(row, columns, row.size.usual * multiples[0], misses))
    sizes = " / ".join(str(each // multiples[0]) for each in multiples)
    print(f"\n{textwrap.fill(LEGEND.format(clock=' of CPU' * counts_cpu, sizes=sizes), WIDTH)}\n")
    print("\n".join(f"- Missed: {miss}." for miss in misses) or "Every goal is met.")
    return int(bool(misses))
