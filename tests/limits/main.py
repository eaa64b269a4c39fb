"""Tries each limit of docs/limits.md just below and far above, with generated input."""

import argparse
import re
import sys
import tempfile
from pathlib import Path

import agents  # noqa: F401
import documents  # noqa: F401
import history  # noqa: F401
import records  # noqa: F401
import rendering  # noqa: F401
from harness import MIB, TRIALS, Bench, Trial

PAGE = Path(__file__).resolve().parents[2] / "docs/limits.md"


def mismatches() -> list[str]:
    """Each trial has its row, and each row that refuses has a trial or is said to have none."""
    page, _, untried = PAGE.read_text().partition("## Trials")
    rows = re.findall(r"^\| (.+?) \|", page, re.MULTILINE)
    tables = "".join(re.findall(r"^\| What \| Limit \|\n.*\n((?:\|.*\n)+)", page, re.MULTILINE))
    due = re.findall(r"^\| (.+?) \|", tables, re.MULTILINE)
    starts = tuple(trial.row for trial in TRIALS)
    return [
        f"no row starts `{start}`"
        for start in starts
        if not any(row.startswith(start) for row in rows)
    ] + [
        f"`{row}` has no trial"
        for row in due
        if not row.startswith(starts) and f"| {row} |" not in untried
    ]


def passes(command: str, trial: Trial) -> bool:
    line, faults = f"{trial.attempt.__name__:28}", []
    for size in [trial.below, trial.above]:
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(command, Path(folder))
            result = trial.attempt(bench, size)
        line += f"{bench.seconds:8.1f} s{bench.peak_bytes // MIB:6} MiB"
        is_refused = result.code in (1, 2) and trial.says in result.text
        if not (result.code == 0 if size == trial.below else is_refused):
            faults.append(f"  FAILED at {size:,} with {result.code}: {result.text[:400].strip()}")
    print(line, *faults, sep="\n", flush=True)
    return not faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", type=Path, help="the iwe to try")
    parser.add_argument("names", nargs="*", help="only these trials")
    parser.add_argument("--quick", action="store_true", help="leave out the slow ones")
    given = parser.parse_args()
    wanted = [trial for trial in TRIALS if trial.attempt.__name__ in given.names or not given.names]
    chosen = [trial for trial in wanted if not (given.quick and trial.is_slow)]
    print(f"{'CPU time and peak memory':28}{'just below':>20}{'far above':>20}")
    failures = sum(not passes(str(given.command.resolve()), trial) for trial in chosen)
    problems = mismatches()
    print(*problems, f"{len(chosen) - failures} of {len(chosen)} trials passed", sep="\n")
    return 1 if failures or problems or not chosen else 0


if __name__ == "__main__":
    sys.exit(main())
