#!/usr/bin/env python3
"""Times one live edit beside a Pydantic loop, and a recorded step beside a bare commit."""

from __future__ import annotations

import subprocess
import sys

from run import ICT, PYTHON, ROOT, call, set_up, workspace

LIVE = ROOT / "target/release/examples/live_bench"


def edit_microseconds(output: str) -> float:
    return next(float(line.split()[1]) for line in output.splitlines() if line.startswith("edit"))


def main() -> None:
    set_up()
    call("cargo", "build", "--release", "--example", "live_bench")
    runs = (
        ("iwe", 10_000, [LIVE]),
        ("iwe", 1_000_000, [LIVE]),
        ("Pydantic", 10_000, [PYTHON, ICT / "edit_loop.py"]),
    )
    print("| Projects | Program | Median µs for one edit |\n| --- | --- | ---: |")
    for name, projects, command in runs:
        output = subprocess.check_output([*command, workspace(projects)], encoding="utf-8")
        print(f"| {projects:,} | {name} | {edit_microseconds(output):,.1f} |")
    sys.stdout.flush()
    subprocess.run([LIVE, "--steps"], check=True)
    subprocess.run([LIVE, "--episodes", workspace(100_000)], check=True)


if __name__ == "__main__":
    main()
