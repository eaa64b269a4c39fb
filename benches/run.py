#!/usr/bin/env python3
"""Times `iwe check` beside its peers on two workloads, whole process, and prints Markdown.

It installs and builds what it needs under target/bench. Programs take turns, so that a machine
whose speed drifts slows them alike, and their findings are compared before anything is timed.
"""

from __future__ import annotations

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ICT = ROOT / "benches/ict"
FREIGHT = ROOT / "benches/freight"
WORK = Path(os.environ.get("IWE_BENCH_DIR", ROOT / "target/bench"))
PYTHON = WORK / "venv/bin/python"
PEERS = WORK / "target/release/examples"
IWE = ROOT / "target/release/iwe"
CONCISE = re.compile(r"^\S+ (?:error|review)\[(?!quality\])(\w+)\] ([^ :]+)", re.MULTILINE)

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Case:
    records: int
    peers: tuple[str, ...]
    rounds: int
    skew: float = 0
    workload: Path = ICT


CASES = (
    Case(100, ("regorus", "regorus, bytecode", "hand-written Rust"), 300),
    Case(10_000, ("DuckDB", "hand-written Rust"), 21),
    Case(100_000, ("DuckDB", "hand-written Rust"), 15),
    Case(1_000_000, ("DuckDB", "hand-written Rust"), 5),
    Case(100_000, ("DuckDB",), 15, skew=0.5),
    Case(1_000_000, ("DuckDB",), 5, skew=0.5),
    Case(1_000, ("DuckDB",), 15, workload=FREIGHT),
    Case(10_000, ("DuckDB",), 9, workload=FREIGHT),
    Case(100_000, ("DuckDB",), 3, workload=FREIGHT),
)


@dataclass(frozen=True)
class Sample:
    seconds: float
    mebibytes: float


def call(*command: str | Path) -> None:
    subprocess.run(command, check=True, cwd=ROOT, stdout=sys.stderr)


def set_up() -> None:
    if not PYTHON.exists():
        call(sys.executable, "-m", "venv", WORK / "venv")
    call(PYTHON, "-m", "pip", "install", "--quiet", "--requirement", ICT / "requirements.txt")
    manifest = ICT / "peers/rust/Cargo.toml"
    places = ("--manifest-path", manifest, "--target-dir", WORK / "target")
    call("cargo", "build", "--release", "--examples", *places)
    call("cargo", "build", "--release")


def workspace(projects: int, skew: float = 0) -> Path:
    folder = WORK / f"data/{projects}-{skew:g}"
    # The generator writes this file last.
    if not (folder / "materials/tickets.json").exists():
        options = (f"--projects={projects}", f"--skew={skew}", f"--out={folder}")
        call(sys.executable, ICT / "generate.py", *options)
    return folder


def freight_workspace(invoices: int) -> Path:
    folder = WORK / f"data/freight-{invoices}"
    # The generator writes this file last.
    if not (folder / "materials/payments.jsonl").exists():
        shutil.rmtree(folder, ignore_errors=True)
        call(sys.executable, FREIGHT / "invoices.py", f"--records={invoices}", f"--out={folder}")
    return folder


def commands(case: Case) -> dict[str, Command]:
    is_ict = case.workload == ICT
    folder = workspace(case.records, case.skew) if is_ict else freight_workspace(case.records)
    regorus = (PEERS / "rego", folder, ICT / "peers/ict.rego")
    return {
        "iwe": (IWE, "check", folder, "--format", "concise"),
        "DuckDB": (PYTHON, ROOT / "benches/duckdb_peer.py", case.workload.name, folder),
        "regorus": regorus,
        "regorus, bytecode": (*regorus, "--vm"),
        "hand-written Rust": (PEERS / "native", folder),
    }


def findings(name: str, command: Command) -> list[str]:
    """Sorted `rule<TAB>key` lines. The peers have no rubric, so its findings are left out."""
    output = subprocess.run(command, capture_output=True, encoding="utf-8", check=False).stdout
    if name == "iwe":
        return sorted("\t".join(found) for found in CONCISE.findall(output))
    return sorted(output.splitlines())


def measure(command: Command) -> Sample:
    discard = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    process = os.posix_spawn(command[0], tuple(command), os.environ, file_actions=discard)
    _, status, usage = os.wait4(process, 0)
    seconds = time.perf_counter() - start
    if os.waitstatus_to_exitcode(status) not in (0, 1, 3):
        sys.exit(f"{command[0]} failed")
    return Sample(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def agree(case: Case) -> None:
    programs = commands(case)
    ours = findings("iwe", programs["iwe"])
    for peer in case.peers:
        if not ours or findings(peer, programs[peer]) != ours:
            sys.exit(f"iwe and {peer} disagree on {case.records} records of {case.workload.name}")


def report(case: Case) -> None:
    # In a process of its own, since a child's peak memory starts from its parent's.
    call(sys.executable, __file__, "--agree", str(CASES.index(case)))
    programs = commands(case)
    names = ("iwe", *case.peers)
    rounds = [{name: measure(programs[name]) for name in names} for _ in range(case.rounds)]
    size = f"{case.records:,} {'projects' if case.workload == ICT else 'invoices'}"
    size += ", half with one client" if case.skew else ""
    ours = statistics.median(samples["iwe"].seconds for samples in rounds)
    for name in names:
        seconds = statistics.median(samples[name].seconds for samples in rounds)
        peak = max(samples[name].mebibytes for samples in rounds)
        memory = f"{peak:,.0f}" if case.records > 100 else ""
        print(f"| {size} | {name} | {seconds * 1000:,.1f} | {seconds / ours:.2f} | {memory} |")
        size = ""
    sys.stdout.flush()


def main() -> None:
    parser = argparse.ArgumentParser(description="Time iwe check beside its peers.")
    parser.add_argument("--most", type=int, default=1_000_000, help="skip larger sizes")
    parser.add_argument("--workload", choices=(ICT.name, FREIGHT.name), help="skip the other")
    parser.add_argument("--agree", type=int, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.agree is not None:
        agree(CASES[args.agree])
        return
    set_up()
    print("| Records | Program | Median ms | Times iwe's | Peak MiB |")
    print("| --- | --- | ---: | ---: | ---: |", flush=True)
    for case in CASES:
        if case.records <= args.most and args.workload in (None, case.workload.name):
            report(case)


if __name__ == "__main__":
    main()
